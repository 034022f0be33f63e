"""`railyard estimate` on a pinned spec and on a saved design."""

import functools
import json
import re

import pytest

PINNED = """\
model: llama3-70b
training: {tokens: 1T, sequence_length: 8192, global_batch_seqs: 512}
cluster: {gpu: h100-sxm, hosting: oci, nodes: 32}
layout: {tp: 8, pp: 4, vp: 5, cp: 1, zero: 1, shard_degree: 8, micro_batch: 1,
         recompute: none, sequence_parallel: true}
"""


@pytest.fixture
def pinned(railyard):
    return railyard.write("pinned.yaml", PINNED)


@pytest.fixture
def design(railyard, pinned):
    return railyard.json("plan", pinned)


def test_it_prices_a_layout_as_plan_does(railyard, pinned, design):
    estimate = railyard.json("estimate", pinned)
    assert estimate["kind"] == "estimate"
    assert (estimate["layout"], estimate["step"]) == (design["layout"], design["step"])


def test_the_step_agrees_with_the_usual_count_of_flops(railyard, pinned):
    step = railyard.json("estimate", pinned)["step"]
    # 6 FLOPs a parameter and token, on 256 GPUs of 989 TFLOPS; attention adds up to a fifth.
    at_peak = 6 * 69.5e9 * 8192 * 512 / (256 * 989e12)
    assert at_peak < step["mfu"] * step["time_s"] < 1.2 * at_peak


def test_the_shares_on_the_screen_add_up(railyard, pinned):
    text = railyard.run("estimate", pinned).stdout
    assert max(map(len, text.splitlines())) <= 100
    for title in ["One step takes", "The run takes", "It costs"]:
        rows = text.split(title)[1].split("\n\n")[0].splitlines()[1:]
        shares = [float(share) for row in rows for share in re.findall(r"  <?([\d.]+)%", row)]
        assert sum(shares) == pytest.approx(100, abs=3)
    assert "activations" in text


def test_a_layout_that_overflows_is_priced_with_a_warning(railyard, pinned):
    arguments = ["estimate", pinned, "--set", "layout.micro_batch=8"]
    estimate = railyard.json(*arguments)
    assert estimate["step"]["memory_gib"]["device"] > estimate["step"]["memory_gib"]["capacity"]
    assert [finding["severity"] for finding in estimate["findings"]] == ["warning"]
    assert "does not fit" in railyard.run(*arguments).stdout


def test_without_tokens_it_says_nothing_of_the_run(railyard, design):
    estimate = railyard.json("estimate", "-", stdin=PINNED.replace("tokens: 1T, ", ""))
    assert estimate["step"] == design["step"]
    assert not {"run", "cost"} & set(estimate) and "tokens" not in estimate["training"]


def test_it_needs_a_size(railyard):
    errors = railyard.json("estimate", "-", stdin=PINNED.replace(", nodes: 32", ""), code=2)
    assert [error["subject"] for error in errors["findings"]] == ["cluster.nodes"]


def test_a_saved_design_is_shown_as_it_was_saved(railyard, design):
    design["resolved"]["gpu"]["name"] = "A GPU since dropped from the catalog"
    text = json.dumps(design)
    for key in "gpu", "offer", "hosting":
        text = text.replace(json.dumps(design["cluster"][key]), f'"gone-{key}"')
    assert "A GPU since dropped" in railyard.run("estimate", railyard.write("d", text)).stdout


def test_a_newer_minor_version_is_read_and_a_newer_major_refused(railyard, design):
    design["step"]["added_later"] = 1
    railyard.run("estimate", railyard.write("d", {**design, "format_version": "1.10"}))
    path = railyard.write("d", {**design, "format_version": "2.0"})
    [error] = railyard.json("estimate", path, code=2)["findings"]
    assert error["code"] == "format-version" and "newer railyard" in error["remedy"]


@pytest.mark.parametrize("section, key, value", [
    ("cluster", "nodes", 64), ("cluster", "spare_nodes", 9), ("cluster", "gpu", "b200"),
    ("cluster", "hosting", "owned"), ("cluster", "pricing", "free"), ("layout", "dp", 3),
    ("layout", "micro_batch", 4096), ("layout", "shard_degree", 7), ("layout", "vp", 1000),
    ("layout", "ep", 2), ("training", "global_batch_seqs", 1),
])
def test_a_design_edited_in_one_place_is_refused(railyard, design, section, key, value):
    design[section][key] = value
    [error] = railyard.json("estimate", railyard.write("d", design), code=2)["findings"]
    assert error["line"] > 1 and error["code"] == "design-inconsistent"


@pytest.mark.parametrize("section, key, value", [
    ("cluster", "nodes", 0), ("cluster", "spare_nodes", -1), ("step", "time_s", 1e300),
    ("run", "days_p50", float("nan")), ("resolved", "calibration", None),
])
def test_a_figure_that_no_plan_gives_is_refused(railyard, design, section, key, value):
    design[section][key] = value
    [error] = railyard.json("show", railyard.write("d", design), code=2)["findings"]
    assert error["subject"] == f"{section}.{key}"


def test_a_budget_does_not_stand_in_for_the_tokens_of_an_estimate(railyard):
    spec = PINNED.replace("tokens: 1T, ", "")
    [error] = railyard.json("estimate", "-", "--budget", "1M", stdin=spec, code=2)["findings"]
    assert error["subject"] == "training.tokens"


@pytest.mark.parametrize("path", [
    "resolved.equipment.inband", "resolved.equipment.file_systems",
    "resolved.equipment.node.compute", "storage.tiers", "facility.rack_plan",
])
def test_an_owned_design_that_lacks_a_part_is_refused(railyard, path):
    design = railyard.json("plan", "--gpu", "h200", "--hosting", "owned", "--nodes", "4")
    *sections, key = path.split(".")
    del functools.reduce(dict.get, sections, design)[key]
    [error] = railyard.json("show", railyard.write("d", design), code=2)["findings"]
    assert error["code"] == "design-inconsistent"
