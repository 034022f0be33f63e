"""`railyard fabric`."""

import csv
import re

import pytest

KEYS = ["leaf", "spine", "core", "node_leaf_cables", "leaf_spine_cables", "spine_core_cables"]


def flags(nodes, rails=8, ports=64):
    return ["fabric", "--nodes", nodes, "--rails", rails, "--switch-ports", ports]


def reference_rows(shared, prefix):
    with open(shared / "facts" / "reference_designs.csv", newline="") as file:
        return [row for row in csv.DictReader(file) if row["design"].startswith(prefix)]


def test_reproduces_nvidias_single_plane_reference_designs(railyard, shared):
    rows = reference_rows(shared, ("DGX H100", "DGX B200", "DGX B300 XDR"))
    assert len(rows) == 20
    for row in rows:
        extra = ["--extra-links", 4] if "UFM" in row["design"] else []
        counts = railyard.json(*flags(row["nodes"], row["rails"], row["switch_ports"]), *extra)
        assert [counts[key] for key in KEYS] == [int(row[key]) for key in KEYS], row["design"]


def test_prints_the_answer_first(railyard):
    first_line = railyard.run(*flags(128)).stdout.splitlines()[0]
    assert first_line == "48 switches and 2,048 cables join 128 nodes on 8 rails at 1:1"


@pytest.mark.parametrize("ratio", ["3", "3:1", "6:2"])
def test_reads_a_ratio_as_people_write_it(railyard, ratio):
    counts = railyard.json(*flags(96), "--oversubscription", ratio)
    assert [counts[key] for key in KEYS] == [16, 4, 0, 768, 256, 0]


def test_reports_every_bad_flag_at_once(railyard):
    answer = railyard.json(*flags(0, "eight", 1.5), "--oversubscription", "1:2", code=2)
    assert [finding["subject"] for finding in answer["findings"]] == [
        "--nodes", "--rails", "--switch-ports", "--oversubscription"]


def test_growth_is_to_a_size_and_not_by_one(railyard):
    (finding,) = railyard.json(*flags(128), "--grow-to", 64, code=2)["findings"]
    assert finding["subject"] == "--grow-to"


def test_a_cluster_beyond_three_tiers_is_infeasible(railyard):
    (finding,) = railyard.json(*flags(16384), code=3)["findings"]
    assert "8,192 nodes" in finding["message"]


def test_reproduces_the_two_plane_designs(railyard, shared):
    rows = reference_rows(shared, "DGX B300 SuperPOD")
    assert len(rows) == 5
    for row in rows:
        counts = railyard.json(*flags(row["nodes"]), "--planes", 2)
        assert [counts[key] for key in KEYS] == [int(row[key]) for key in KEYS], row["design"]
        assert counts["node_leaf_links"] == 2 * counts["node_leaf_cables"]


def test_the_manuals_flags_reproduce_junipers_designs(railyard, shared, root):
    manual = dict(re.findall(r"^\| (Juniper.*?) \| `(.*)` \|$",
                             (root / "docs" / "networks.md").read_text(), re.MULTILINE))
    rows = reference_rows(shared, "Juniper")
    assert len(rows) == 9
    for row in rows:
        counts = railyard.json("fabric", *manual[row["design"]].split())
        assert [counts[key] for key in KEYS] == [int(row[key]) for key in KEYS], row["design"]


def test_reports_hops_and_bisection(railyard):
    counts = railyard.json(*flags(1792), "--spine-oversubscription", "7:1")
    assert (counts["hops"], counts["pods"]) == (5, 8)
    assert counts["bisection_share"] == pytest.approx(1 / 7)


def test_names_the_flag_that_cannot_be_met(railyard):
    (finding,) = railyard.json(*flags(64), "--unit-nodes", 40, code=3)["findings"]
    assert finding["subject"] == "--unit-nodes"
