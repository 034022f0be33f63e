"""The parts list, the cost of ownership, and rent against own."""

import pytest
from pytest import approx

OWNED = {"cluster": {"gpu": "h100-sxm", "hosting": "owned", "gpus": 64}}


def plan(railyard, spec, **sections):
    return railyard.json("plan", railyard.write("spec.json", {**spec, **sections}))


def group(design, name):
    return next(each for each in design["parts"]["groups"] if each["name"] == name)


def rent(design, pricing):
    return next(each for each in design["rent_or_own"]["rents"] if each["pricing"] == pricing)


@pytest.mark.parametrize("gpus, nodes, switches, cabling, operations, total", [
    (1024, 39_680_000, 1_728_000, 2_621_440, 6_400_000, 50_429_440),
    (2048, 79_360_000, 3_456_000, 5_242_880, 12_800_000, 100_858_880),
])
def test_published_totals_come_out_from_their_inputs(
        railyard, root, gpus, nodes, switches, cabling, operations, total):
    design = railyard.json(
        "plan", root / "tests/data/freakonomics.yaml", "--set", f"cluster.gpus={gpus}")
    fabric = group(design, "compute network")["parts"]
    own = design["rent_or_own"]["own"]
    assert group(design, "GPU nodes")["usd"] == nodes
    assert sum(part["usd"] for part in fabric if part["unit"] == "switch") == switches
    assert sum(part["usd"] for part in fabric if part["unit"] != "switch") == cabling
    assert {item["name"]: round(item["usd"]) for item in own["items"]} == {
        "purchase": nodes + switches + cabling, "operations": operations}
    assert round(own["total_usd"]) == total
    assert "storage (left out)" in design["cost"]["unpriced"]


def test_rent_at_oci_list_prices(railyard):
    cluster = {"offer": "BM.GPU.H100.8", "spare_nodes": 0}
    month = plan(railyard, {"cluster": {**cluster, "gpus": 128}})
    assert group(month, "GPU nodes")["usd"] == approx(934_400)
    large = plan(railyard, {"cluster": {**cluster, "gpus": 1024}})
    assert 12 * group(large, "GPU nodes")["usd"] == approx(89.7e6, rel=1e-3)


def test_every_example_adds_up_and_is_weighed_like_for_like(railyard, root):
    for example in sorted((root / "examples").glob("*.yaml")):
        design = railyard.json("plan", example)
        if "headroom" in design:  # paid for, so there is no cheque to weigh
            continue
        parts = [part for each in design["parts"]["groups"] for part in each["parts"]]
        priced = [part for part in parts if "unit_price_usd" in part]
        assert sum(part["quantity"] * part["unit_price_usd"] for part in priced) == approx(
            design["cost"]["commitment_usd"]), example
        assert len(parts) - len(priced) == len(design["cost"]["unpriced"]), example

        own, rents = design["rent_or_own"]["own"], design["rent_or_own"]["rents"]
        gpus = design["cluster"]["gpus"]
        assert gpus <= own["gpus"] <= max(1.2 * gpus, gpus + 72), example
        assert sum(sum(item["by_year_usd"]) for item in own["items"]) == approx(own["total_usd"])
        assert sum(each["chosen"] for each in rents) == (design["cluster"]["hosting"] != "owned")
        for each in rents:
            ahead = [a <= b for a, b in zip(own["cumulative_usd"], each["cumulative_usd"])]
            month = each.get("break_even_month", len(ahead))
            assert all(ahead[month:]) and not ahead[month - 1], example


def test_at_the_break_even_utilisation_both_cost_the_same(railyard):
    even = rent(plan(railyard, OWNED), "on-demand")["break_even_utilisation"]
    assert 0.1 < even < 0.8
    design = plan(railyard, OWNED, prices={"utilisation": even})
    assert rent(design, "on-demand")["total_usd"] == approx(
        design["rent_or_own"]["own"]["total_usd"])


def test_cheap_rent_has_no_break_even(railyard):
    design = plan(railyard, OWNED, prices={"discount": "80%"})
    assert len(design["rent_or_own"]["rents"]) == 2
    for each in design["rent_or_own"]["rents"]:
        assert "break_even_month" not in each and "break_even_utilisation" not in each
    text = railyard.run("show", "spec.json", "money").stdout
    assert "less than owning" in text and "never" in text


def test_a_provider_that_the_spec_names_is_the_one_compared(railyard):
    cluster = {"gpu": "h100-sxm", "hosting": ["azure", "owned"], "gpus": 64}
    rents = plan(railyard, {"cluster": cluster})["rent_or_own"]["rents"]
    assert [each["hosting"] for each in rents] == ["azure", "azure"]


def test_a_part_without_a_price_is_listed_and_not_free(railyard):
    switch = {"kind": "infiniband", "ports": {"count": 64, "rate": "400G"}, "power_w": 700}
    cluster = {**OWNED["cluster"], "fabric": {"switch": "mine"}}
    design = plan(railyard, {"cluster": cluster}, catalog={"switches": {"mine": switch}})
    leaves = group(design, "compute network")["parts"][0]
    assert leaves["quantity"] == 1 and "usd" not in leaves and "unit_price_usd" not in leaves
    assert "leaf switches of the compute network" in design["cost"]["unpriced"]
    assert "unpriced" in railyard.run("show", "spec.json", "parts").stdout


@pytest.mark.parametrize("example", ["owned-64-h100", "owned-6mw-hall", "oci-16-nodes"])
def test_a_saved_design_shows_the_same_on_one_page_width(railyard, root, example):
    spec = root / "examples" / f"{example}.yaml"
    railyard.run("plan", spec, "-o", "design.json")
    for section in ("parts", "money"):
        text = railyard.run("show", "design.json", section).stdout
        assert text == railyard.run("show", spec, section).stdout
        assert max(map(len, text.splitlines())) <= 100


@pytest.mark.parametrize("prices, code", [
    ({"leave_out": ["racs"]}, "unknown-choice"),
    ({"leave_out": ["gpu nodes"]}, "out-of-range"),
    ({"resale": "120%"}, "out-of-range"),
    ({"operations_usd_per_node_year": 12500, "support_per_year": "5%"}, "conflicting-keys"),
])
def test_bad_prices_are_refused(railyard, prices, code):
    spec = railyard.write("spec.json", {**OWNED, "prices": prices})
    [finding] = railyard.json("plan", spec, code=2)["findings"]
    assert finding["code"] == code and finding["subject"].startswith("prices.")
