"""Racks, power, cooling and cables, from a spec to the design and its page."""

from collections import Counter

import pytest

H100 = {"gpu": "h100-sxm", "hosting": "owned"}
NVL72 = {"gpu": "gb200", "hosting": "owned", "nodes": 36, "spare_nodes": 0}
JOB = {"model": "llama3-8b", "training": {"tokens": "500B"}}


def plan(railyard, code=0, **spec):
    return railyard.json("plan", railyard.write("spec.json", spec), code=code)


def test_the_superpod_has_its_published_parts(railyard):
    """NVIDIA RA-11333-001, Tables 7 and 8."""
    design = plan(railyard, cluster={**H100, "nodes": 127, "spare_nodes": 0},
                  site={"all_optical": True})
    cabling = design["facility"]["cabling"]
    parts = Counter()
    for tally in cabling["cables"] + cabling["modules"]:
        if tally["network"] == "compute":
            parts[tally.get("cable") or (tally["optic"], tally["in_switch"])] += tally["count"]
    assert sum(tier["switches"] for tier in design["networks"]["compute"]["tiers"]) == 48
    assert parts == {"mmf": 2040, ("2x400g-mm", True): 1536, ("2x400g-mm", False): 508}
    assert design["facility"]["rack_plan"]["compute"] == 32


def test_every_link_of_every_network_has_a_cable(railyard):
    design = plan(railyard, cluster={**H100, "nodes": 300})
    for name in ("compute", "storage", "inband", "oob"):
        cables = design["facility"]["cabling"]["cables"]
        assert (sum(tally["count"] for tally in cables if tally["network"] == name)
                == sum(tier["cables"] for tier in design["networks"][name]["tiers"]))


@pytest.mark.parametrize("key, limit, used", [
    ("power", 500, lambda facility: facility["total_kw"]),
    ("racks", 9, lambda facility: facility["racks"]),
    ("floor_m2", 16, lambda facility: facility["rack_plan"]["floor"]["area_m2"]),
])
def test_the_site_constrains_the_search(railyard, key, limit, used):
    spec = {**JOB, "goal": {"minimize": "time"}, "cluster": {**H100, "max_gpus": 512}}
    free = plan(railyard, **spec)
    held = plan(railyard, **spec, site={key: f"{limit} kW" if key == "power" else limit})
    assert used(held["facility"]) <= limit < used(free["facility"])
    assert held["cluster"]["gpus"] >= 128


@pytest.mark.parametrize("key", ["racks", "floor_m2"])
def test_a_site_that_is_too_small_gets_a_value_that_works(railyard, key):
    spec = {**JOB, "goal": {"deadline": "4 days"}, "cluster": H100}
    reasons = plan(railyard, code=3, **spec, site={key: 4})["infeasible"]["reasons"]
    nearest = next(reason["nearest"] for reason in reasons if reason["limit"] == f"site.{key}")
    plan(railyard, **spec, site={key: nearest})


@pytest.mark.parametrize("cluster, site, words", [
    ({**H100, "nodes": 8}, {"rack_power": "8 kW"}, "needs 11 kW"),
    ({**H100, "nodes": 8}, {"rack_units": 6}, "needs 8U"),
    (NVL72, {"rack_weight_kg": 1000}, "needs 1472 kg"),
    (NVL72, {"cooling": "air"}, "needs coolant"),
])
def test_a_node_that_no_rack_can_take(railyard, cluster, site, words):
    reason = plan(railyard, code=3, cluster=cluster, site=site)["infeasible"]["reasons"][0]
    assert reason["limit"] == "site." + next(iter(site))
    assert words in reason["message"]


def test_a_link_beyond_every_reach(railyard):
    short = {"cables": {"mmf": {"reach_m": 5}, "smf": {"reach_m": 7}}}
    result = plan(railyard, code=3, cluster={**H100, "nodes": 127}, catalog=short)
    assert "no cable for it reaches past 7 m" in result["infeasible"]["reasons"][0]["message"]


def test_a_saved_design_shows_its_racks(railyard):
    spec = railyard.write("spec.json", {"cluster": NVL72, "site": {"water_scarce": True}})
    railyard.run("plan", spec, "-o", "design.json")
    page = railyard.run("show", "design.json", "racks").stdout
    assert page.count("18 × gb200-nvl72") == 2
    for words in ("direct-to-chip", "2 CDUs", "dry cooling", " 0 m³ of water"):
        assert words in " ".join(page.split())
    assert page == railyard.run("show", spec, "racks").stdout


def test_a_hall_says_what_limits_its_racks(railyard):
    spec = railyard.write("spec.json", {
        "cluster": {"gpu": "b200", "hosting": "owned", "nodes": 64, "spare_nodes": 0},
        "site": {"rack_power": "40 kW", "power": "2 MW"}})
    page = " ".join(railyard.run("show", spec, "racks").stdout.split())
    assert "A rack holds 2 nodes: one more would make it 42.9 kW, and the limit is 40 kW" in page
    assert "the site allows 2 MW" in page
    # The switches' racks draw more than the nodes', so 28.6 kW is no bound on every rack.
    assert "32 racks of 2 nodes at 28.6 kW" in " ".join(railyard.run("plan", spec).stdout.split())


def test_storage_past_the_limit_is_not_placed(railyard):
    result = plan(railyard, code=3, cluster={**H100, "nodes": 4},
                  data={"size": "1000 PB", "versions": 1000})
    assert "a design can have 100,000" in result["infeasible"]["reasons"][0]["message"]


def test_a_rented_cluster_has_power_but_no_racks(railyard):
    spec = railyard.write("spec.json", {"cluster": {**H100, "hosting": "oci", "nodes": 4}})
    assert "the provider's" in railyard.run("show", spec, "racks").stdout
