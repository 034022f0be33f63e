"""The `catalog` command."""

import csv
import re

import pytest

KINDS = ["gpus", "nodes", "switches", "adapters", "cables", "optics", "storage", "providers",
         "offers", "facilities", "models", "software"]


def test_lists_every_entry_as_text_and_as_json(railyard):
    listing = railyard.json("catalog")
    rows = {line.split()[0] for line in railyard.run("catalog").stdout.splitlines() if line}
    assert listing["kind"] == "catalog"
    for kind in KINDS:
        assert listing[kind]
        assert {entry["id"] for entry in listing[kind]} <= rows


@pytest.mark.parametrize("word, kind", [
    ("gpus", "gpus"), ("GPU", "gpus"), ("switch", "switches"), ("facility", "facilities")])
def test_lists_one_kind(railyard, word, kind):
    assert set(railyard.json("catalog", word)) & set(KINDS) == {kind}


def test_every_rent_shows_its_date_or_that_it_is_unsourced(railyard):
    text = railyard.run("catalog", "offers").stdout
    priced = [line for line in text.splitlines() if "$" in line]
    assert len(priced) == sum(len(o["rates"]) for o in railyard.json("catalog", "offers")["offers"])
    assert all(re.search(r"(\d{4}-\d\d(-\d\d)?|unsourced)$", line) for line in priced)
    assert "List prices" in text and max(map(len, text.splitlines())) <= 100


def test_one_entry_shows_the_source_of_each_figure(railyard):
    text = railyard.run("catalog", "offers", "bm.gpu.h100.8").stdout
    mark = re.search(r"rates.on-demand.usd_per_gpu_hour +10 +secondary (\[\d\])", text).group(1)
    assert re.search(re.escape(mark) + r" .*\(2026-10-04\)", text)
    [offer] = railyard.json("catalog", "offers", "BM.GPU.H100.8")["offers"]
    assert offer["compute"] == {"count": 16, "rate_gbps": 200}


@pytest.mark.parametrize("words, remedy", [
    (["gpuz"], "did you mean `gpus`?"),
    (["h200"], "run `railyard catalog gpus h200`"),
    (["nodes", "dgx-h1000"], "did you mean `dgx-h100`?"),
    (["models", "lama3-70b"], "did you mean `llama3-70b`?"),
])
def test_an_unknown_name_gets_a_suggestion(railyard, words, remedy):
    [finding] = railyard.json("catalog", *words, code=2)["findings"]
    assert finding["remedy"] == remedy


def test_the_manuals_overrides_apply(railyard, root):
    example = re.search(r"```yaml\n(.*?)```", (root / "docs/catalog.md").read_text(), re.S).group(1)
    spec = railyard.write("spec.yaml", example)
    text = railyard.run("catalog", "offers", "BM.GPU.H100.8", "--spec", spec).stdout
    assert re.search(r"rates.on-demand.usd_per_gpu_hour +6.5 +user", text)
    assert re.search(r"cores +112 +primary", text)


def test_a_bad_override_is_located(railyard):
    spec = railyard.write("spec.yaml", "catalog:\n  gpus:\n    h200: {memory: lots}\n")
    [finding] = railyard.json("catalog", "--spec", spec, code=2)["findings"]
    assert (finding["subject"], finding["line"]) == ("catalog.gpus.h200.memory", 3)


def test_knows_the_gpus_of_the_published_runs(railyard, shared):
    named = set()
    for table in (shared / "runs").glob("*.csv"):
        with table.open() as rows:
            named |= {row["gpu"].lower() for row in csv.DictReader(rows)}
    known = {name for gpu in railyard.json("catalog", "gpus")["gpus"]
             for name in [gpu["id"], *gpu.get("aliases", [])]}
    assert named - known == {"v100-sxm2-32gb"}
