"""Vendors' quotes, acceptance floors and `emit rfq`."""

import copy
import json

import pytest

JOB = {
    "model": "llama3-8b",
    "training": {"tokens": "100B"},
    "goal": {"deadline": "30 days"},
    "cluster": {"max_gpus": 128},
}
HARDWARE = {"cluster": {"nodes": 4}}
MIX = {
    "jobs": [{"name": "tune", "gpus": 32, "hours": 20, "repeat": "3 a week"}],
    "goal": {"horizon": "60 days"},
    "cluster": {},
}


def quote(name, price=2, **terms):
    return {"name": name, "gpu": "h100-sxm", "per_gpu_hour": price, **terms}


def spec_of(base, *quotes, **sections):
    spec = copy.deepcopy(base)
    spec["quotes"] = list(quotes)
    spec["cluster"]["offer"] = [each["name"] for each in quotes]
    for key, section in sections.items():
        spec.setdefault(key, {}).update(section)
    return spec


def plan(railyard, spec, *args):
    return railyard.json("plan", railyard.write("spec.json", spec), *args)


def by_name(design):
    return {each["name"]: each for each in design["quotes"]}


def test_the_example_ranks_three_quotes_and_survives_saving(railyard, root):
    text = railyard.run("plan", root / "examples/three-quotes.yaml", "-o", "design.json").stdout
    design = json.loads((railyard.folder / "design.json").read_text())
    quotes = design["quotes"]
    assert sorted(each["name"] for each in quotes) == ["A", "B", "C"]
    assert quotes[0]["chosen"] and quotes[0]["total_usd"] == design["cost"]["total_usd"]
    for rank, figure in [("commitment", "commitment_usd"), ("gpu_hour", "per_useful_gpu_hour_usd"),
                         ("token", "per_million_tokens_usd")]:
        ordered = sorted(quotes, key=lambda each: each[figure])
        assert [each["rank_by_" + rank] for each in ordered] == [1, 2, 3]
    assert all(each["price_to_win_usd"] < each["per_gpu_hour_usd"] for each in quotes[1:])
    assert "Quotes" in text and max(map(len, text.splitlines())) <= 100
    assert railyard.json("show", "design.json", "quotes")["quotes"] == quotes
    railyard.run("estimate", "design.json")
    railyard.run("compare", "design.json", "design.json")
    assert plan(railyard, design["spec"])["quotes"] == quotes


def test_every_way_to_give_a_price_agrees(railyard):
    on_offer = {"offer": "BM.GPU.H100.8"}
    listed = plan(railyard, spec_of(HARDWARE, {"name": "A", "discount": 0, **on_offer}))
    price = 0.7 * listed["quotes"][0]["per_gpu_hour_usd"]
    month = listed["cost"]["period_days"] * 24
    design = plan(railyard, spec_of(
        HARDWARE, {"name": "A", "discount": "30%", **on_offer},
        {"name": "B", "per_gpu_hour": price, **on_offer},
        {"name": "C", "per_node_hour": 8 * price, **on_offer},
        {"name": "D", "per_node_month": 8 * price * month, **on_offer},
        prices={"discount": "50%"}))
    assert [each["per_gpu_hour_usd"] for each in design["quotes"]] == pytest.approx([price] * 4)
    rent = next(item for item in design["cost"]["items"] if item["name"] == "GPU nodes")
    assert rent["usd"] == pytest.approx(32 * month * price)


@pytest.mark.parametrize("base, goal", [(JOB, {}), (JOB, {"minimize": "time", "budget": "$30k"}),
                                        (HARDWARE, {}), (MIX, {})])
def test_a_loser_wins_just_under_its_price_and_not_just_over(railyard, base, goal):
    loser = quote("B", 3, term="10 days", min_nodes=4, credits="$4k", credits_expire="3 days",
                  prepayment="50%", lead_time="1 day", free_spares=1)
    spec = spec_of(base, quote("A", max_nodes=8), loser, goal=goal)
    price = by_name(plan(railyard, spec))["B"]["price_to_win_usd"]
    for factor, winner in [(0.999, "B"), (1.001, "A")]:
        loser["per_gpu_hour"] = factor * price
        assert plan(railyard, spec)["cluster"]["offer"] == winner


def test_a_late_start_counts_against_the_deadline(railyard):
    design = plan(railyard, spec_of(JOB, quote("A", start="2027-03-21"),
                                    quote("B", 1, lead_time="30 days"),
                                    goal={"start": "2027-03-01"}))
    assert design["cluster"]["start_days"] == 20
    assert design["run"]["days_p90"] <= 10
    late = by_name(design)["B"]
    assert "starts after 30 days" in late["why_excluded"] and "price_to_win_usd" not in late


def test_a_region_rule_excludes(railyard):
    design = plan(railyard, spec_of(HARDWARE, quote("A", region="EU"), quote("B", 1, region="us"),
                                    cluster={"region": "eu"}))
    assert design["cluster"]["offer"] == "A"
    assert "cluster.region" in by_name(design)["B"]["why_excluded"]


def test_the_commitment_pays_for_minimum_nodes_less_usable_credits(railyard):
    terms = {"term": "60 days", "min_nodes": 10}
    quotes = by_name(plan(railyard, spec_of(
        HARDWARE, quote("A", **terms), quote("B", **{**terms, "min_nodes": 11}),
        quote("C", credits="$1M", credits_expire="3 days", **terms),
        quote("D", free_spares=2, **terms), quote("E", included_storage="1 PB", **terms),
        quote("F", prepayment="100%", **terms))))
    node = 8 * 2 * 60 * 24
    commitment = {name: each["commitment_usd"] for name, each in quotes.items()}
    assert commitment["B"] - commitment["A"] == pytest.approx(node, rel=0.05)
    assert commitment["A"] - commitment["C"] == pytest.approx(10 * 8 * 2 * 72)
    assert quotes["D"]["spare_nodes"] == 8
    assert commitment["D"] == pytest.approx(commitment["A"], rel=0.02)
    assert commitment["E"] == pytest.approx(10 * node, rel=0.01)
    assert commitment["E"] < commitment["A"]
    assert commitment["F"] == commitment["A"]
    assert quotes["F"]["total_usd"] > quotes["A"]["total_usd"]


def test_credits_beyond_the_bill_do_not_inflate_the_cluster(railyard):
    plain, covered = (
        plan(railyard, spec_of(JOB, quote("A", credits=credits), cluster={"max_gpus": 4096}))
        for credits in ("$0", "$10M"))
    assert covered["cluster"] == plain["cluster"]
    assert covered["cost"]["total_usd"] < 0.01


def test_a_weak_promise_of_availability_costs_useful_hours(railyard):
    design = plan(railyard, spec_of(HARDWARE, quote("A", availability="99.9%"),
                                    quote("B", availability="97%")))
    assert [by_name(design)[name]["rank_by_gpu_hour"] for name in "AB"] == [1, 2]


@pytest.mark.parametrize("change, code", [
    ({"per_node_hour": 16}, "duplicate-key"), ({"per_gpu_hour": None}, "missing-key"),
    ({"per_gpu_hour": None, "discount": "30%"}, "missing-key"), ({"gpu": "h10"}, "unknown-gpu"),
    ({"start": "2027-03-01"}, "missing-key"), ({"name": "a"}, "duplicate-name"),
    ({"min_nodes": 8, "max_nodes": 4}, "out-of-range"),
])
def test_a_bad_quote_is_refused_at_its_place(railyard, change, code):
    spec = {**HARDWARE, "quotes": [quote("A"), {**quote("B"), **change}]}
    findings = railyard.json("plan", railyard.write("spec.json", spec), code=2)["findings"]
    assert [each["code"] for each in findings] == [code]
    assert findings[0]["subject"].startswith("quotes.1.")


def test_floors_are_derived_unless_the_contract_sets_them(railyard):
    design = plan(railyard, spec_of(HARDWARE, quote("A"), acceptance={
        "all_reduce": {"pair": "900 GB/s"}, "burn_in": "1 week"}))
    floors = {(each["collective"], each["span"]): each
              for each in design["acceptance"]["collectives"]}
    assert len(floors) == 6 and design["acceptance"]["burn_in_hours"] == 168
    assert floors["all_reduce", "pair"]["floor_gbytes_per_s"] == 900
    assert "floor-too-high" in [each["code"] for each in design["findings"]]
    # Healthy H100 nodes publish 442 to 470 GB/s at this size.
    assert 350 < floors["all_reduce", "node"]["floor_gbytes_per_s"] < 442


def rfq_of(railyard, spec):
    railyard.run("emit", "rfq", railyard.write("spec.json", spec), "-o", "out")
    return (railyard.folder / "out/rfq.md").read_text()


def test_the_request_gives_nothing_away(railyard):
    offer = {"name": "Acme", "offer": "BM.GPU.H100.8", "per_gpu_hour": 2.37}
    text = rfq_of(railyard, {**spec_of(JOB, offer, goal={"budget": "$777k"}), "name": "acme-run"})
    for secret in ["$", "2.37", "777", "acme", "oci", "oracle", "bm.gpu", "llama"]:
        assert secret not in text.lower()
    for heading in ["Nodes", "Fabric", "Storage", "Power", "Acceptance"]:
        assert f"\n## {heading}\n" in text


def test_a_name_stays_text(railyard):
    name = "a|b\n# <img src=x> [c](http://d)"
    text = rfq_of(railyard, {"name": name,
                             "cluster": {"gpu": "h200", "nodes": 2, "hosting": "owned"}})
    assert text.splitlines()[0].endswith(r": a\|b \# \<img src=x\> \[c\](http\://d)")


def test_an_edited_file_is_kept_until_forced(railyard):
    def emit(nodes, *args, code=0):
        plan(railyard, spec_of({"cluster": {"nodes": nodes}}, quote("A")), "-o", "design.json")
        return railyard.json("emit", "rfq", "design.json", "-o", "out/rfq", *args, code=code)

    def changes(result):
        return {each["path"]: each["change"] for each in result["files"]}

    assert changes(emit(2)) == {"out/rfq/rfq.md": "created", "out/rfq/README.md": "created"}
    assert set(changes(emit(2)).values()) == {"unchanged"}
    assert changes(emit(3))["out/rfq/rfq.md"] == "replaced"
    railyard.write("out/rfq/README.md", "mine")
    folder = railyard.folder / "out/rfq"
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert emit(4, code=2)["findings"][0]["code"] == "edited-file"
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert set(changes(emit(4, "--force")).values()) == {"replaced"}


def test_a_design_without_floors_has_no_request(railyard):
    design = plan(railyard, spec_of(HARDWARE, quote("A")))
    del design["acceptance"]
    railyard.run("emit", "rfq", railyard.write("old.json", design), "-o", "out", code=5)
    assert not (railyard.folder / "out").exists()


def test_a_run_that_may_outlast_its_term_is_warned_of(railyard):
    flags = ["plan", "--model", "llama3-8b", "--nodes", "4", "--offer", "A",
             "--set", "quotes={name: A, gpu: h100-sxm, per_gpu_hour: 2, term: 30 days}"]
    days = railyard.json(*flags, "--tokens", "100B")["run"]["days_p50"]
    assert railyard.json(*flags, "--tokens", 100e9 * 20 / days)["findings"] == []
    [warning] = railyard.json(*flags, "--tokens", 100e9 * 29 / days)["findings"]
    assert warning["code"] == "term-overrun"
