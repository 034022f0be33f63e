"""`simulate step`, `run` and `collective`, and `plan --confirm`."""

import json
from itertools import pairwise

import pytest

from conftest import ROOT

EXAMPLES = sorted(path.stem for path in (ROOT / "examples").glob("*.yaml"))


def owned(railyard, fabric=None, layout=None, nodes=128):
    """Plans Llama 3 70B on owned H100 into design.json, with a batch that strains the network."""
    return railyard.json("plan", "-", "-o", "design.json", stdin=json.dumps({
        "model": "llama3-70b",
        "training": {"tokens": f"{8 * nodes}B", "global_batch_seqs": 2 * nodes},
        "goal": {"deadline": "60d"},
        "cluster": {"gpu": "h100-sxm", "hosting": "owned", "nodes": nodes, "spare_nodes": 0,
                    "fabric": fabric or {}},
        "layout": layout or {"tp": 8, "pp": 4, "cp": 1, "zero": 1},
    }))


def step(railyard, *flags, code=0):
    return railyard.json("simulate", "step", "design.json", *flags, code=code)


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_replays_of_an_example_agree_with_its_plan(railyard, root, example):
    design = railyard.json("plan", root / "examples" / f"{example}.yaml", "-o", "design.json")
    assert railyard.json("simulate", "collective", "design.json")["rows"]
    if "step" not in design:
        assert step(railyard, code=5)["findings"][0]["code"] == "no-job"
        return
    assert step(railyard)["time_s"] == pytest.approx(design["step"]["time_s"], rel=0.05)
    run = railyard.json("simulate", "run", "design.json")
    assert run["days_p50"] == pytest.approx(design["run"]["days_p50"], rel=0.02)
    assert run["days_p90"] == pytest.approx(design["run"]["days_p90"], rel=0.02)
    if "jobs" not in design:
        assert run["deadline_probability"] == pytest.approx(
            design["run"]["deadline_probability"], abs=0.02)


@pytest.mark.parametrize("fabric", [
    {"kind": "roce"}, {"kind": "roce", "oversubscription": 2},
    {"oversubscription": 2}, {"oversubscription": 4},
])
@pytest.mark.parametrize("layout", [{"tp": 8, "pp": 4, "cp": 1}, {"tp": 4, "pp": 1, "zero": 3}])
def test_the_planner_allows_for_hashing_and_thin_uplinks(railyard, fabric, layout):
    planned = owned(railyard, fabric, layout)["step"]
    in_order = step(railyard)["time_s"]
    scattered = step(railyard, "--scatter")["time_s"]
    assert planned["time_low_s"] <= in_order <= 1.05 * planned["time_s"]
    assert scattered >= 0.95 * planned["time_s"]
    if "oversubscription" not in fabric:
        assert in_order == pytest.approx(planned["time_s"], rel=0.05)


@pytest.mark.parametrize("flags", [
    ["--slow-gpu", "700=0.7"],
    ["--slow", "gpu005:nic3=0.1"],
    ["--slow", "leaf001=0.2"],
    ["--loss", "2%"],
    ["--routing", "ecmp", "--queue-pairs", "1", "--scatter"],
    ["--routing", "ecmp", "--queue-pairs", "1", "--background-load", "1"],
    ["--fail-links", "850"],
])
def test_a_fault_slows_the_step(railyard, flags):
    owned(railyard)
    result = step(railyard, *flags)
    assert result["time_s"] > 1.01 * result["healthy_time_s"]


def test_one_throttled_gpu_sets_the_pace(railyard):
    owned(railyard)
    result = step(railyard, "--slow-gpu", "1000=0.5")
    assert 1.7 < result["time_s"] / result["healthy_time_s"] < 2


def test_a_dead_spine_or_a_checkpoint_costs_little_and_a_slow_port_is_the_hottest(railyard):
    owned(railyard)
    for flags in (["--fail", "spine001"], ["--checkpoint-traffic"]):
        result = step(railyard, *flags)
        assert result["healthy_time_s"] < result["time_s"] < 1.05 * result["healthy_time_s"]
    assert "gpu005:nic3" in step(railyard, "--slow", "gpu005:nic3=0.1")["hottest_links"][0]["link"]


def test_a_cut_is_reported_and_an_unknown_part_is_bad_input(railyard):
    owned(railyard)
    assert step(railyard, "--fail", "leaf001", code=4)["partitioned"]
    assert "leaf001" in step(railyard, "--fail", "leaf-1", code=2)["findings"][0]["remedy"]


def test_the_trace_has_every_pass_and_no_overlap_within_a_thread(railyard):
    design = owned(railyard, nodes=16, layout={"tp": 8, "pp": 4, "vp": 2, "cp": 1})
    result = step(railyard, "--trace", "trace.json")
    events = json.loads((railyard.folder / "trace.json").read_text())["traceEvents"]
    slices = sorted((e["pid"], e["tid"], e["ts"], e["dur"]) for e in events if e["ph"] == "X")
    for before, after in pairwise(slices):
        assert before[:2] != after[:2] or before[2] + before[3] <= after[2]
    micro_batches = 32 // design["layout"]["dp"] // design["layout"]["micro_batch"]
    assert sum(event["name"] == "forward" for event in events) == 4 * 2 * micro_batches
    assert max(ts + dur for *_, ts, dur in slices) == pytest.approx(result["time_s"] * 1e6, abs=1)
    railyard.run("simulate", "step", "design.json", "--trace", "design.json", code=2)


def busbw(railyard, *flags):
    rows = railyard.json("simulate", "collective", "design.json", *flags)["rows"]
    return rows[-1]["busbw_gbytes_per_s"]


def test_collectives_run_near_the_line_rate_and_feel_the_fabric(railyard):
    owned(railyard, {"oversubscription": 2})
    ring = busbw(railyard, "--algorithm", "ring", "--nodes", 16)
    assert 320 < ring < 400
    assert busbw(railyard, "--algorithm", "ring", "--nodes", 16, "--slow", "gpu002:nic0=0.5") == (
        pytest.approx(ring / 2, rel=0.05))
    for algorithm in ("tree", "hierarchical", "in-network"):
        assert 150 < busbw(railyard, "--algorithm", algorithm) < 500
    for collective in ("all_gather", "reduce_scatter"):
        assert 300 < busbw(railyard, "--collective", collective, "--nodes", 16) < 400
    assert 40 < busbw(railyard, "--collective", "sendrecv") < 50
    within_a_leaf = busbw(railyard, "--collective", "alltoall", "--nodes", 16)
    assert 30 < within_a_leaf < 50
    assert busbw(railyard, "--collective", "alltoall") < 0.8 * within_a_leaf


def test_a_collective_is_printed_like_nccl_tests(railyard):
    owned(railyard)
    lines = railyard.run("simulate", "collective", "design.json", "--nodes", 2).stdout.splitlines()
    size, count, kind, op, root, time, algbw, bus, _ = lines[-2].split()
    assert (int(size), int(count), kind, op, root) == (2**34, 2**32, "float", "sum", "-1")
    assert float(algbw) == pytest.approx(2**34 / float(time) / 1e3, rel=1e-3)
    assert float(bus) == pytest.approx(float(algbw) * 2 * 15 / 16, rel=1e-3)


def test_a_spare_buys_time_and_the_result_is_the_same_on_any_threads(railyard):
    owned(railyard)
    one = railyard.run("simulate", "run", "design.json", "--json", "--threads", 1).stdout
    assert one == railyard.run("simulate", "run", "design.json", "--json").stdout
    run = json.loads(one)
    spare = run["changes"][0]
    assert spare["saved_days"] > 0.5 * run["breakdown_days"]["waiting_for_repair"]
    assert spare["saved_usd"] > 0
    for flags in (["--blocking"], ["--detection", "1h"], ["--failure-rate", 10],
                  ["--checkpoint-interval", "1 day"]):
        worse = railyard.json("simulate", "run", "design.json", *flags)
        assert worse["goodput"] < run["goodput"]


def test_the_deadline_counts_the_wait_for_a_quotes_nodes(railyard):
    quote = {"name": "late", "offer": "BM.GPU.H100.8", "discount": "10%", "lead_time": "20 days"}
    spec = {"model": "llama3-8b", "training": {"tokens": "1T"}, "quotes": [quote],
            "cluster": {"offer": "late", "nodes": 16}}
    days = railyard.json("plan", railyard.write("spec.json", spec))["run"]["days_p50"]
    spec["goal"] = {"deadline": f"{20 + 1.05 * days} days", "confidence": 0.5}
    design = railyard.json("plan", railyard.write("spec.json", spec), "-o", "design.json")
    replayed = railyard.json("simulate", "run", "design.json")["deadline_probability"]
    assert replayed == pytest.approx(design["run"]["deadline_probability"], abs=0.02)
    assert replayed < 0.8


@pytest.mark.parametrize("flags", [
    ["--fault-nodes", 400],
    ["--repair", "1h", "--faults", "log.json"],
    ["--failure-rate", 5, "--faults", "log.json"],
])
def test_a_flag_that_would_have_no_effect_is_refused(railyard, flags):
    owned(railyard, nodes=16)
    railyard.write("log.json", '[{"node_id": "a", "event_time": 99, "event_type": "fault_start"}]')
    (finding,) = railyard.json("simulate", "run", "design.json", *flags, code=2)["findings"]
    assert (finding["code"], finding["subject"]) == ("usage", flags[0])


def test_a_real_fault_log_is_replayed_at_its_own_rate(railyard, shared):
    owned(railyard)
    log = shared / "samples" / "traces" / "infinitehbd_fault_trace.json"
    run = railyard.json(
        "simulate", "run", "design.json", "--faults", log, "--fault-nodes", 400, "--spares", 40)
    # 582 outages on 400 servers in 349 days.
    days = sum(run["breakdown_days"].values())
    assert run["expected_failures"] == pytest.approx(582 / 400 / 349 * 128 * days, rel=0.03)


def test_a_plan_confirms_its_finalists(railyard, root):
    design = railyard.json("plan", root / "examples" / "llama3-70b.yaml", "--confirm")
    assert [found["code"] for found in design["findings"]] == ["confirmed"] * 3


def test_simulate_alone_names_what_can_be_simulated(railyard):
    assert "simulate step" in railyard.run("simulate", code=2).stderr
    assert "simulate flows" in railyard.run("simulate", "--help").stdout
