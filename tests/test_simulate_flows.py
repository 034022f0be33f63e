"""`simulate flows`, against worked cases, SimGrid and a packet simulator."""

import csv
from statistics import mean

import pytest


def tree(leaves, hosts, spines):
    return ["--leaves", leaves, "--hosts-per-leaf", hosts, "--spines", spines,
            "--link", "400Gb/s", "--latency", "1us"]


def simulate(railyard, rows, *flags, code=0, header="src,dst,bytes"):
    text = "\n".join([header, *(",".join(map(str, row)) for row in rows)])
    return railyard.json("simulate", "flows", "-", *flags, stdin=text, code=code)


def sattolo(count, seed):
    """One cycle through all hosts, drawn with SplitMix64 as the references were."""
    order, mask = list(range(count)), 2**64 - 1
    for i in range(count - 1, 0, -1):
        z = seed = (seed + 0x9E3779B97F4A7C15) & mask
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & mask
        z = (z ^ z >> 27) * 0x94D049BB133111EB & mask
        j = (z ^ z >> 31) % i
        order[i], order[j] = order[j], order[i]
    return order


def test_flows_share_a_spine_and_start_when_told(railyard):
    # 50 MB take 1 ms alone. The first two cross spine 0 together, and the third stays on its leaf.
    flows = [(0, 4, 50e6, 0), (1, 6, 50e6, 0), (2, 3, 50e6, 0.5), (2, 2, 50e6, 0.25), (0, 4, 0, 1)]
    result = simulate(railyard, flows, *tree(2, 4, 2), "--routing", "dmodk",
                      header="src,dst,bytes,start_s")
    assert result["finish_s"] == pytest.approx([2.004e-3, 2.004e-3, 0.501002, 0.25, 1.000004])
    assert result["makespan_s"] == pytest.approx(1.000004)


def test_spraying_and_queue_pairs_undo_collisions(railyard):
    flows = [(src, dst, 50e6) for src, dst in enumerate(sattolo(256, 1))]

    def completion(*flags):
        return simulate(railyard, flows, *tree(16, 16, 16), *flags)["mean_completion_s"]

    sprayed = completion("--routing", "spray")
    assert sprayed == pytest.approx(1.004e-3, rel=1e-3)
    assert completion("--routing", "ecmp") > 1.8 * sprayed
    assert sprayed < completion("--routing", "ecmp", "--queue-pairs", 64) < 1.3 * sprayed
    assert completion("--routing", "ecmp", "--seed", 2) != completion("--routing", "ecmp")


@pytest.mark.parametrize("k", [32, 64, 128])
def test_every_finish_agrees_with_simgrid(railyard, shared, k):
    path = shared / "network" / f"simgrid_perm_{k * k}.csv"
    with open(path, newline="") as file:
        expected = [float(row["finish_s"]) for row in csv.DictReader(file)]
    result = railyard.json("simulate", "flows", path, *tree(k, k, k), "--routing", "dmodk")
    assert result["finish_s"] == pytest.approx(expected, rel=1e-5)


def test_mean_completion_is_near_a_packet_simulators(railyard, shared):
    with open(shared / "network" / "packet_reference.csv", newline="") as file:
        references = list(csv.DictReader(file))
    for row in references:
        flows = [(src, dst, row["flow_bytes"])
                 for src, dst in enumerate(sattolo(1024, int(row["seed"])))]
        hashed = row["routing"] == "ecmp"
        ours = mean(
            simulate(railyard, flows, *tree(32, 32, row["spines"]), "--header-bytes", 64,
                     "--round-trip", "--routing", "ecmp" if hashed else "spray",
                     "--seed", seed)["mean_completion_s"]
            for seed in range(1, 11 if hashed else 2))
        assert ours * 1e6 == pytest.approx(float(row["fct_mean_us"]), rel=0.3 if hashed else 0.15)


def test_a_cut_is_reported(railyard):
    result = simulate(railyard, [(0, 4, 1)], *tree(2, 4, 1), "--fail", "spine0", code=4)
    assert result["partitioned"]
    assert "`host0` to `host4`" in result["findings"][0]["message"]


def test_several_parts_fail_or_slow_at_once(railyard):
    # Only spine 2 is left to leaf 0, and host 1 sends at a quarter of its rate.
    faults = ["--fail", "spine0", "--fail", "leaf0, spine1", "--slow", "host1=0.25"]
    result = simulate(railyard, [(0, 4, 50e6), (1, 5, 50e6)], *tree(2, 4, 3), *faults)
    assert result["finish_s"] == pytest.approx([4e-3 / 3, 4e-3], rel=0.005)


def test_bad_rows_are_all_named(railyard):
    flows = [(0, 8, 1), (0, 1, -1), (0, 1, 1), ("x", 1, 1)]
    findings = simulate(railyard, flows, *tree(2, 4, 1), code=2)["findings"]
    assert [(found["line"], found["subject"]) for found in findings] == [
        (2, "dst"), (3, "bytes"), (5, "src")]


def test_a_tree_past_the_limit_is_refused(railyard):
    findings = simulate(railyard, [(0, 1, 1)], *tree(4000, 4000, 4000), code=2)["findings"]
    assert findings[0]["code"] == "too-large"


def test_flows_run_on_a_designs_own_fabric(railyard, root):
    # Ports 0 and 8 are on one rail's leaf, and port 9 is on another rail's.
    result = simulate(railyard, [(0, 8, 50e6), (16, 9, 50e6)],
                      "--design", root / "examples" / "owned-64-h100.yaml")
    assert result["finish_s"] == pytest.approx([1e-3, 1e-3], rel=0.005)
