"""`railyard plan`, as a user runs it."""

import json
import shlex
from pathlib import Path

import pytest

EXAMPLES = sorted((Path(__file__).parent.parent / "examples").glob("*.yaml"))
SMALL = ["--model", "llama3-8b", "--tokens", "50B", "--gpu", "h100-sxm", "--deadline", "10d"]
TINY_CONFIG = {
    "model_type": "llama", "num_hidden_layers": 8, "hidden_size": 1024, "num_attention_heads": 8,
    "intermediate_size": 4096, "vocab_size": 32000,
}


def check_work(design):
    layout, step, run = design["layout"], design["step"], design["run"]
    assert layout["tp"] * layout["pp"] * layout["cp"] * layout["dp"] == design["cluster"]["gpus"]
    assert sum(step["breakdown_s"].values()) == pytest.approx(step["time_s"])
    assert step["time_low_s"] < step["time_s"] < step["time_high_s"]
    memory = step["memory_gib"]
    assert memory["allocated"] <= memory["reserved"] <= memory["device"] <= memory["capacity"]
    assert 0.05 < step["mfu"] < 0.75

    training = design["training"]
    steps = training["tokens"] / (training["sequence_length"] * training["global_batch_seqs"])
    assert steps * step["time_s"] / 86400 / run["goodput"] == pytest.approx(run["days_p50"], 0.05)
    assert run["days_p50"] < run["days_p90"]
    assert run["deadline_probability"] >= design["spec"]["goal"]["confidence"]
    assert design["search"]["layouts_evaluated"] > 0


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_gives_one_screen_and_a_design_that_adds_up(railyard, example):
    done = railyard.run("plan", example, "-o", "design.json")
    lines = done.stdout.splitlines()
    assert len(lines) <= 45 and max(map(len, lines)) <= 100

    design = json.loads((railyard.folder / "design.json").read_text())
    codes = [finding["code"] for finding in design["findings"]]
    if example.stem == "llama3-405b" and codes:
        # Its cheapest GPU has been measured only on clusters of a sixteenth of this size.
        assert codes == ["surer-choice"] and done.stderr.count("warning[") == 1
    elif example.stem == "owned-6mw-hall":
        # 256 nodes fill two tiers of 64-port switches exactly.
        assert codes == ["spares-enlarge-fabric"] and design["cluster"]["nodes"] == 256
    else:
        assert done.stderr == "" and codes == []
    assert (design["kind"], design["format_version"]) == ("design", "1.0")
    assert f"{design['cluster']['gpus']:,} ×" in lines[2]
    cost = design["cost"]
    assert sum(item["usd"] for item in cost["items"]) == pytest.approx(cost["total_usd"])
    if "headroom" in design:  # paid for
        assert cost["commitment_usd"] == 0
    else:
        assert cost["commitment_usd"] >= 0.999 * cost["total_usd"]
    assert set(design["networks"]) == {"compute", "storage", "inband", "oob"}
    assert design["facility"]["total_kw"] > design["facility"]["it_kw"] > 0
    assert ("racks" in design["facility"]) == (design["cluster"]["hosting"] == "owned")
    if "model" in design["spec"]:
        check_work(design)
    elif "jobs" not in design:
        assert not {"layout", "step", "run"} & set(design)

    next_command = shlex.split(lines[-1].split("`")[1])
    railyard.run(*next_command[1:])


def test_the_recommendation_is_rented_with_owning_beside_it(railyard):
    design = railyard.json("plan", *SMALL)
    assert design["cluster"]["hosting"] != "owned"
    capital = design["rent_or_own"]["own"]["outlay"]["capital"]
    assert capital["purchase_usd"] > 5 * design["cost"]["total_usd"]
    assert design["alternatives"] and all(each["why_lost"] for each in design["alternatives"])
    text = railyard.run("plan", *SMALL).stdout
    for words in ["list price", "Cheque", "Or own", "Alternatives", "(all by default)"]:
        assert words in text


def test_a_long_contract_is_in_the_headline_and_many_choices_fit_the_page(railyard):
    lines = railyard.run("plan", *SMALL, "--pricing", "1-year,3-year", "--precision", "bf16,fp8",
                         "--software", "fsdp,megatron-core").stdout.splitlines()
    assert "for 3 years, at $" in lines[2]
    assert max(map(len, lines)) <= 100 and any("bf16, fsdp@" in line for line in lines)


def test_the_saved_design_is_the_printed_json_on_any_number_of_threads(railyard):
    printed = railyard.run("plan", *SMALL, "--json", "--threads", 1, "-o", "design.json").stdout
    assert (railyard.folder / "design.json").read_text() == printed
    assert railyard.run("plan", *SMALL, "--threads", 4, "-o", "-").stdout == printed


def test_a_designs_own_spec_gives_the_same_design(railyard):
    design = railyard.json("plan", *SMALL)
    assert railyard.json("plan", "-", stdin=json.dumps(design["spec"])) == design


def test_flags_beat_the_spec(railyard):
    spec = railyard.write("spec.yaml", (
        "model: llama3-70b\ntraining: {tokens: 2T}\ngoal: {deadline_days: 1}\n"
        "cluster: {gpu: b200, gpus: 512}\n"))
    design = railyard.json("plan", spec, *SMALL, "--nodes", "[8,16]", "--set", "layout.tp=2")
    assert design["model"]["name"] == "llama3-8b" and design["training"]["tokens"] == 50e9
    assert design["cluster"]["gpu"] == "h100-sxm" and design["cluster"]["nodes"] in (8, 16)
    assert design["spec"]["goal"]["deadline_days"] == 10 and design["layout"]["tp"] == 2


def test_a_path_is_relative_to_where_it_is_written(railyard):
    (railyard.folder / "work" / "tiny").mkdir(parents=True)
    railyard.write("work/tiny/config.json", TINY_CONFIG)
    rest = "training: {tokens: 1B}\ncluster: {gpu: h200, nodes: 1}\n"
    railyard.write("work/spec.yaml", "model: tiny/config.json\n" + rest)
    from_spec = railyard.json("plan", "work/spec.yaml")
    from_flag = railyard.json("plan", "work/spec.yaml", "--model", "work/tiny")
    assert from_spec["resolved"]["model"]["hidden"] == 1024
    assert from_spec["step"] == from_flag["step"]


def test_a_spec_overrides_the_catalog(railyard):
    price = "catalog.offers={BM.GPU.H100.8: {rates: {on-demand: {usd_per_gpu_hour: 1}}}}"
    design = railyard.json("plan", *SMALL, "--set", price)
    assert design["cluster"]["offer"] == "BM.GPU.H100.8"


def test_measured_work_scales_by_data_parallelism(railyard):
    design = railyard.json("plan", "-", stdin=(
        "model: {gpu: h100-sxm, step_time: 0.8s, micro_batch: 8, gradient_size: 5 GB}\n"
        "training: {samples: 100M, global_batch_seqs: 512}\ncluster: {gpus: 32}\n"))
    assert design["layout"]["dp"] == 32 and design["cluster"]["gpu"] == "h100-sxm"
    assert 1.6 <= design["step"]["time_s"] < 2.2  # two micro-batches, and the gradients' exchange


def test_without_a_deadline_it_shows_time_against_cost(railyard):
    text = railyard.run("plan", *SMALL[:-2]).stdout
    assert "Time against cost" in text and text.count("<- recommended") == 1


@pytest.mark.parametrize("flag, value", [("--deadline", "10min"), ("--budget", "$100")])
def test_an_infeasible_goal_prints_a_flag_that_mends_it(railyard, flag, value):
    arguments = ["plan", *SMALL[:-2], flag, value]
    reason = railyard.json(*arguments, code=3)["infeasible"]["reasons"][0]
    assert reason["limit"] == "goal." + flag[2:]
    text = railyard.run(*arguments, code=3).stdout
    mend = shlex.split(text.split("works: add ")[1].splitlines()[0])
    railyard.run("plan", *SMALL[:-2], *mend)


def test_a_name_cannot_drive_the_terminal(railyard):
    spec = {"name": "x\u001b[2J\u0007", "cluster": {"gpu": "h200", "nodes": 2}}
    text = railyard.run("plan", railyard.write("spec.json", spec)).stdout
    assert text.startswith("x") and "\x1b" not in text and "\x07" not in text


def test_a_size_stands_for_a_model(railyard):
    design = railyard.json("plan", "--model", "30B", *SMALL[2:])
    assert design["model"]["total_params"] == pytest.approx(30e9, rel=0.01)
    assert [finding["code"] for finding in design["findings"]] == ["assumed-model-shape"]
    assert design["spec"]["model"] == "30B"


@pytest.mark.parametrize("goal", [[], ["--deadline", "3d"]])
def test_a_budget_without_tokens_buys_as_many_as_it_can(railyard, goal):
    flags = ["--model", "llama3-8b", "--gpu", "h100-sxm", "--budget", "50k", *goal]
    design = railyard.json("plan", *flags)
    tokens = design["training"]["tokens"]
    assert 0.98 * 50e3 < design["cost"]["total_at_confidence_usd"] <= 50e3
    assert design == railyard.json("plan", *flags, "--tokens", tokens)
    assert f"$50k buys {tokens / 1e9:g}B tokens" in railyard.run("plan", *flags).stdout
    if goal:
        railyard.run("plan", *flags, "--tokens", 1.02 * tokens, code=3)


def test_a_budget_that_buys_nothing_is_infeasible(railyard):
    answer = railyard.json("plan", *SMALL[:2], *SMALL[4:], "--budget", "0.0001", code=3)
    assert answer["infeasible"]["reasons"][0]["limit"] == "goal.budget"


def test_a_run_over_its_budget_is_told_how_many_tokens_fit(railyard):
    reasons = railyard.json("plan", *SMALL, "--budget", "5k", code=3)["infeasible"]["reasons"]
    [tokens] = [reason["nearest"] for reason in reasons if reason["limit"] == "training.tokens"]
    design = railyard.json("plan", *SMALL[:2], *SMALL[4:], "--budget", "5k", "--tokens", tokens)
    assert 4900 < design["cost"]["total_at_confidence_usd"] <= 5000


@pytest.mark.parametrize("flags, is_refused", [
    (["--model", "nemotron-h-56b", "--nodes", "[8,16]", "--set", "layout.pp=[2,4,8]"],
     lambda layout: layout["vp"] > 1 or 118 % layout["pp"] > 0),
    (["--model", "qwen3-30b-a3b", "--nodes", "8", "--precision", "fp16"],
     lambda layout: layout["ep"] > 1),
    (["--model", "qwen3-235b", "--nodes", "32", "--sequence-length", "16k", "--set",
      "layout={tp: [4, 8], pp: 1, cp: 1, recompute: none}"], lambda layout: layout["tp"] > 4),
])
def test_the_search_passes_over_what_megatron_refuses(railyard, flags, is_refused):
    flags = ["plan", "--tokens", "100B", "--offer", "nebius-b200", *flags]
    design = railyard.json(*flags)
    assert not is_refused(design["layout"]) and design["findings"] == []
    fork = "catalog.software.fork={like: megatron-core}"
    assert is_refused(railyard.json(*flags, "--software", "fork", "--set", fork)["layout"])


def test_a_pinned_layout_that_megatron_refuses_is_planned_with_a_warning(railyard):
    design = railyard.json("plan", "--model", "qwen3-30b-a3b", *SMALL[2:], "--set", "layout.tp=8")
    assert [(finding["code"], finding["subject"]) for finding in design["findings"]] == [
        ("will-not-launch", "layout.tp")]


@pytest.mark.parametrize("name", ["lab-year", "owned-64-h100", "three-quotes"])
def test_a_spec_and_its_saved_design_give_the_same_figures(railyard, root, name):
    spec = root / "examples" / f"{name}.yaml"
    railyard.run("plan", spec, "-o", "design.json")
    planned, saved = railyard.json("compare", spec, "design.json")["designs"]
    assert planned["figures"] == saved["figures"]
    assert railyard.json("show", spec) == railyard.json("show", "design.json")


def test_a_nearest_design_that_takes_years_comes_with_a_usual_one(railyard):
    flags = ["plan", "--model", "llama3-8b", "--tokens", "1T", "--gpu", "h100-sxm"]
    reason = railyard.json(*flags, "--budget", "5k", code=3)["infeasible"]["reasons"][0]
    roomy = reason["remedy"].split()[1].rstrip(",")
    days = [railyard.json(*flags, "--budget", budget)["run"]["days_p50"]
            for budget in (roomy, reason["nearest"])]
    assert days[0] < 0.8 * days[1]


def test_spares_that_take_many_switches_are_pointed_out(railyard):
    flags = ["plan", "--gpu", "b200", "--hosting", "owned", "--nodes"]
    [warning] = railyard.json(*flags, "512")["findings"]
    assert warning["code"] == "spares-enlarge-fabric" and "tier" not in warning["message"]
    assert railyard.json(*flags, "500")["findings"] == []


def test_limits_that_are_raised_together_use_the_time_that_there_is(railyard):
    flags = ["plan", *SMALL[:-2], "--hosting", "owned", "--set", "goal.capital_budget=1000",
             "--set", "site.power=2kW"]
    answers = [railyard.json(*flags, *more, code=3) for more in ([], ["--deadline", "900d"])]
    without, within = [answer["infeasible"]["reasons"][0]["together"] for answer in answers]
    assert within == without and set(within) == {"goal.capital_budget", "site.power"}


def test_a_purchase_over_the_sites_power_is_told_its_it_power(railyard):
    answer = railyard.json("plan", "--gpu", "h200", "--hosting", "owned", "--nodes", "8",
                           "--set", "site.power=50kW", code=3)
    message = answer["infeasible"]["reasons"][0]["message"]
    assert "to buy" in message and "of IT at a PUE of" in message
