"""An owned design's cost, parts, cables and racks agree, and the saved file alone gives them."""

import collections
import csv
import io

import pytest

HALL = {"cluster": {"gpu": "h100-sxm", "hosting": "owned", "nodes": 40},
        "site": {"rack_power": "30 kW"}}


def cables_of(railyard, path):
    return list(csv.DictReader(io.StringIO(railyard.run("show", path, "cables").stdout)))


@pytest.mark.parametrize("cluster", [
    {}, {"fabric": {"kind": "roce", "oversubscription": 2}}, {"gpu": "b200", "nodes": 300}])
def test_the_cheque_is_the_parts_list_and_that_is_the_cable_list(railyard, cluster):
    spec = railyard.write("spec.json", {**HALL, "cluster": {**HALL["cluster"], **cluster}})
    design = railyard.json("plan", spec, "-o", "design.json")
    parts = [part for group in design["parts"]["groups"] for part in group["parts"]]
    assert sum(part["quantity"] * part["unit_price_usd"] for part in parts) == pytest.approx(
        design["cost"]["commitment_usd"], 1e-12)

    cables = cables_of(railyard, "design.json")
    ordered = collections.Counter()
    for part in parts:
        if part["name"].startswith("cables of"):
            ordered[part["product"], part["name"]] += part["quantity"]
    assert ordered == collections.Counter(
        (row["cable"], f"cables of {row['length_m']} m") for row in cables)
    for name, network in design["networks"].items():
        assert sum(row["network"] == name for row in cables) == sum(
            tier["cables"] for tier in network["tiers"])
    ports = [(row[end + "_device"], row[end + "_port"]) for row in cables for end in "ab"]
    assert len(set(ports)) == len(ports)


def test_estimate_prices_a_purchase_as_plan_does(railyard):
    job = ["--model", "llama3-8b", "--tokens", "50B", "--set", "cluster.spare_nodes=1"]
    spec = railyard.write("spec.json", HALL)
    design = railyard.json("plan", spec, *job, "--nodes", 16)
    layout = [word for key, value in design["layout"].items()
              for word in ["--set", f"layout.{key}={value}"]]
    estimate = railyard.json("estimate", spec, *job, "--nodes", 16, *layout)
    assert estimate["cost"] == design["cost"] and estimate["parts"] == design["parts"]


def test_a_saved_design_gives_its_cables_without_the_catalog(railyard):
    longer = {"cables": {"dac": {"reach_m": 20}}}
    spec = railyard.write("spec.json", {**HALL, "catalog": longer})
    design = railyard.json("plan", spec)
    del design["spec"]["catalog"]
    cables = cables_of(railyard, railyard.write("design.json", design))
    assert cables == cables_of(railyard, spec)
    assert cables != cables_of(railyard, railyard.write("usual.json", HALL))
    as_json = railyard.json("show", "design.json", "cables")["cables"]
    assert [row["b_port"] for row in as_json] == [row["b_port"] for row in cables]


def test_a_design_that_no_longer_gives_its_racks_is_refused(railyard):
    design = railyard.json("plan", railyard.write("spec.json", HALL))
    design["spec"]["site"]["racks_per_row"] = 5
    finding = railyard.json("show", railyard.write("design.json", design), code=2)["findings"][0]
    assert finding["code"] == "design-inconsistent"


def test_a_rented_cluster_has_no_cable_list(railyard, root):
    railyard.run("show", root / "examples" / "oci-16-nodes.yaml", "cables", code=5)


def test_a_section_that_the_design_lacks_does_not_apply(railyard):
    answer = railyard.json("show", railyard.write("spec.json", HALL), "quotes", code=5)
    assert answer["findings"][0]["code"] == "no-section"


def test_a_node_that_no_rack_can_power_is_infeasible(railyard):
    spec = railyard.write("spec.json", {**HALL, "site": {"rack_power": "8 kW"}})
    reason = railyard.json("plan", spec, code=3)["infeasible"]["reasons"][0]
    assert reason["limit"] == "site.rack_power" and "dgx-h100" in reason["message"]


def test_a_link_that_no_cable_can_span_is_infeasible(railyard):
    short = {"cables": {"mmf": {"reach_m": 4}, "smf": {"reach_m": 4}}}
    spec = railyard.write("spec.json", {**HALL, "catalog": short})
    assert " m" in railyard.json("plan", spec, code=3)["infeasible"]["reasons"][0]["message"]
