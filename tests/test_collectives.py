"""nccl-tests logs: `inspect`, the check `collectives`, and `calibrate`."""

import csv
import gzip

import pytest
from benchmark_logs import GIB, codes, nccl_log, plan, verdict_on

MIB = 1 << 20
SWEEP = {64 * MIB: 250, 256 * MIB: 400, GIB: 450}


def runs(railyard, text, *flags, name="a.log"):
    return railyard.json("inspect", railyard.write(name, text), *flags)["runs"]


def verify(railyard, *logs, code=0):
    paths = [railyard.write(f"{index}.log", text) for index, text in enumerate(logs)]
    return railyard.json("verify", "design.json", *paths, code=code)


def failing(result):
    return [node["name"] for node in result["nodes"] if node["result"] == "fail"]


@pytest.mark.parametrize("collective", ["all_reduce", "all_gather", "reduce_scatter", "alltoall",
                                        "sendrecv", "broadcast", "reduce"])
def test_the_figures_tell_the_collective(railyard, collective):
    (run,) = runs(railyard, nccl_log(["a", "b"], SWEEP, collective, named=False))
    assert (run["collective"], run["collective_inferred"]) == (collective, True)
    assert (run["gpus"], run["rows"], run["peak_busbw_gbytes_per_s"]) == (16, 3, 450)
    assert "inferred" in railyard.run("inspect", "a.log").stdout


def test_a_flag_or_the_files_name_settles_what_the_figures_cannot(railyard):
    unchecked = nccl_log(["a"], SWEEP, "all_gather", named=False).replace("      0", "    N/A")
    assert runs(railyard, unchecked)[0]["collective"] is None
    assert runs(railyard, unchecked, "--collective", "AllToAll")[0]["collective"] == "alltoall"
    assert runs(railyard, unchecked, name="n1-allgather.txt")[0]["collective_from"] == "file-name"
    assert codes(railyard.json("inspect", "a.log", "--collective", "all_reduce")) == \
        ["collective-mismatch"]
    assert "all_reduce" in railyard.run("inspect", "a.log", "--collective", "al_reduce",
                                        code=2).stderr


@pytest.mark.parametrize("prefix", ["0: ", "  0: ", "[1,0]<stdout>:", "gpu7: ", "    ",
                                    "2025-01-01T10:00:00.1Z ", "[2025-01-01 10:00:00] "])
def test_prefixes_and_noise_change_nothing(railyard, prefix):
    clean = nccl_log(["a", "b"], SWEEP)
    noisy = "".join(f"{prefix}{line}\r\n[a:1] PMIX ERROR: no lock\r\n"
                    for line in clean.splitlines())
    (expected,), (seen,) = runs(railyard, clean), runs(railyard, gzip.compress(noisy.encode()))
    assert seen == expected


def test_a_log_may_be_pasted_from_a_web_page(railyard):
    whole = nccl_log(["a"], SWEEP)
    stopped = whole[:whole.index("    67108864   ")] + "srun: Job step aborted\n"
    for text in (whole, stopped):
        assert runs(railyard, text.replace(" ", "\xa0").rstrip()) == runs(railyard, text)


def test_a_row_survives_nccl_printing_into_it(railyard):
    clean = nccl_log(["a", "b"], SWEEP)
    broken = clean.replace("      -1", "      -1a:10:10 [0] NCCL INFO Launch mode Parallel\n")
    assert runs(railyard, broken) == runs(railyard, clean)


def test_pdsh_mixes_the_runs_of_many_hosts_and_the_slow_one_is_named(railyard):
    logs = [[f"{host}: {line}\n" for line in nccl_log([host], rate).splitlines()]
            for host, rate in (("a", 470), ("b", 300), ("c", 465))]
    railyard.write("a.log", "".join(line for lines in zip(*logs) for line in lines))
    result = railyard.json("inspect", "a.log", "--strict", code=4)
    assert [run["peak_busbw_gbytes_per_s"] for run in result["runs"]] == [470, 300, 465]
    assert [(each["code"], each["subject"]) for each in result["findings"]] == [("slow-node", "b")]


def test_a_log_that_is_cut_anywhere_is_never_a_pass(railyard):
    plan(railyard, 1)
    text = nccl_log(["a"], SWEEP)
    verify(railyard, text)
    for end in range(1, text.index(" OK") + 3, 23):
        code, result = verdict_on(railyard, text[:end])
        assert code in (2, 4) and result["findings"][0]["line"] >= 1, text[:end]


@pytest.mark.parametrize("log, code", [
    (nccl_log(["a", "b"], 450, wrong=3), "wrong-results"),
    (nccl_log(["a", "b"], {64 * MIB: 250, GIB: 100}), "bandwidth-collapse"),
    (nccl_log(["a", "b"], 4), "tcp-fallback"),
    (nccl_log(["a", "b"], 4) + "a:1:1 [0] NCCL INFO Using network IB\n", "below-floor"),
    (nccl_log(["a", "b"], 40) + "a:1:1 [0] NCCL INFO Using network Socket\n", "tcp-fallback"),
    (nccl_log(["a", "b"], 150), "below-floor"),
    (nccl_log(["a", "b"], 20, "alltoall"), "below-floor"),
    (nccl_log(["a", "b"], 450).split("  1073741824")[0] + "b: Test NCCL failure\n", "run-stopped"),
], ids=lambda value: value if len(value) < 30 else "")
def test_each_sickness_is_one_finding_with_its_cause(railyard, log, code):
    plan(railyard, 2)
    result = verify(railyard, log, code=4)
    assert codes(result) == [code] and failing(result) == ["a", "b"]


def test_the_floor_is_exact_and_a_contract_can_set_it(railyard):
    plan(railyard, 2, acceptance={"all_reduce": {"pair": "440 GB/s"}})
    assert not codes(verify(railyard, nccl_log(["a", "b"], 440.01)))
    (finding,) = verify(railyard, nccl_log(["a", "b"], 439.99), code=4)["findings"]
    assert "the contract's floor is 440 GB/s" in finding["message"]
    # It cannot be dodged by another size, which the usual floor would have passed.
    verify(railyard, nccl_log(["a", "b"], {4 * GIB: 400}), code=4)
    plan(railyard, 2)
    verify(railyard, nccl_log(["a", "b"], {4 * GIB: 400}))


def test_a_contracts_floor_that_no_run_tests_is_said(railyard):
    plan(railyard, 2, acceptance={"all_gather": {"pair": "250 GB/s"}})
    logs = nccl_log(["a", "b"], 450), nccl_log(["a", "b"], 320, "all_gather")
    (finding,) = verify(railyard, logs[0])["findings"]
    assert "the contract's floor for all_gather on 2 nodes" in finding["message"]
    assert not codes(verify(railyard, *logs))


def test_a_log_of_other_hardware_does_not_pass(railyard):
    plan(railyard, 2)
    faster = nccl_log(["a", "b"], 700).replace("H100 80GB HBM3", "B200")
    larger = nccl_log([f"n{index}" for index in range(8)], {8 * GIB: 380}, "all_gather")
    without_ranks = "".join(line for line in larger.splitlines(True) if "Rank" not in line)
    for log in (faster, without_ranks):
        assert codes(verify(railyard, log, code=4)) == ["other-cluster"]


def test_spares_may_sit_out_but_other_nodes_may_not(railyard):
    plan(railyard, 2, cluster={"spare_nodes": 1})
    assert not codes(verify(railyard, nccl_log(["a", "b"], 450)))
    plan(railyard, 3)
    assert codes(verify(railyard, nccl_log(["a", "b"], 450), code=4)) == ["partial-evidence"]
    plan(railyard, 1)
    assert "unknown-host" in codes(verify(railyard, nccl_log(["a", "b"], 450), code=4))


def test_without_a_stated_network_or_large_messages_there_is_no_verdict(railyard):
    plan(railyard, 2)
    assert codes(verify(railyard, nccl_log(["a", "b"], {MIB: 1}))) == [
        "collectives-untested", "no-bandwidth-verdict"]
    spec = {"cluster": {"offer": "crusoe-h100", "nodes": 1, "spare_nodes": 1}}
    railyard.run("plan", railyard.write("spec.json", spec), "-o", "design.json")
    assert codes(verify(railyard, nccl_log(["a", "b"], 2))) == ["no-bandwidth-verdict"]


def pair_logs(pairs, slow, rate=350):
    return [nccl_log(pair, rate if slow & set(pair) else 450 + index % 7)
            for index, pair in enumerate(pairs)]


def ring(count):
    hosts = [f"n{index}" for index in range(count)]
    return list(zip(hosts, hosts[1:] + hosts[:1]))


@pytest.mark.parametrize("count, slow", [(3, {"n1"}), (4, {"n0"}), (9, {"n8"}),
                                         (9, {"n2", "n4"}), (9, {"n2", "n3"})])
@pytest.mark.parametrize("rate", [350, 100], ids=["above-the-floor", "below-it"])
def test_a_ring_of_pairs_names_just_the_slow_nodes(railyard, count, slow, rate):
    plan(railyard, count)
    whole = nccl_log([first for first, _ in ring(count)], {8 * GIB: 100})
    result = verify(railyard, *pair_logs(ring(count), slow, rate), whole, code=4)
    assert codes(result) == ["slow-node"] * len(slow)
    assert {each["subject"] for each in result["findings"]} == set(failing(result)) == slow


def test_all_pairs_name_a_node_and_one_bad_pair_names_both_ends(railyard):
    plan(railyard, 6)
    pairs = [(f"n{a}", f"n{b}") for a in range(6) for b in range(a)]
    result = verify(railyard, *pair_logs(pairs, {"n4"}), code=4)
    assert codes(result, "error") == ["slow-node"] and failing(result) == ["n4"]
    assert codes(result, "warning") == ["collectives-untested"]
    result = verify(railyard, nccl_log(pairs[0], 350), *pair_logs(pairs[1:], set()), code=4)
    assert codes(result, "error") == ["below-peers"] and sorted(failing(result)) == ["n0", "n1"]


def test_a_fault_of_all_nodes_is_one_finding(railyard):
    plan(railyard, 8)
    result = verify(railyard, *(nccl_log(pair, 4) for pair in ring(8)), code=4)
    assert codes(result, "error") == ["tcp-fallback"] and len(failing(result)) == 8


def test_calibrate_learns_from_healthy_logs_alone(railyard):
    before = plan(railyard, 4)["acceptance"]["collectives"]
    (railyard.folder / "site").mkdir()
    for index, log in enumerate(pair_logs(ring(4), {"n1"}, 4)):
        railyard.write(f"site/{index}.log", log)
    railyard.write("site/notes.txt", "no log")
    railyard.write("site/all.log", nccl_log(["n0", "n2"], {GIB: 290, 8 * GIB: 310}, "all_gather"))
    assert codes(railyard.json("calibrate", "site", code=2)) == ["not-measured", "unknown-hardware"]
    result = railyard.json("calibrate", "site", "--design", "design.json", "-o", "site.json")
    assert [(each["code"], each["subject"]) for each in result["findings"]] == [("sick-run", "n1")]
    after = plan(railyard, 4, calibration="site.json")["acceptance"]["collectives"]

    def predicted(floors):
        (floor,) = (each for each in floors
                    if (each["collective"], each["span"]) == ("all_gather", "pair"))
        return floor["predicted_gbytes_per_s"]

    assert abs(predicted(after) - 290) < abs(predicted(before) - 290) / 2
    # One node's log tells its own hardware.
    assert "3 collectives" in railyard.run("calibrate", "-", stdin=nccl_log(["a"], SWEEP)).stdout


def test_the_samples_give_their_expected_values(railyard, shared):
    folder = shared / "samples" / "nccl"
    expected = list(csv.DictReader((folder / "expected.csv").open()))
    assert {row["file"] for row in expected} == {path.name for path in folder.glob("*.log")}
    for name in {row["file"] for row in expected}:
        rows = [row for row in expected if row["file"] == name]
        # Without its name, a log with rows must still tell what it is.
        flags = ["--collective", "all_reduce"] if "no_rows" in name else []
        found = railyard.json("inspect", "-", *flags, stdin=(folder / name).read_text())
        assert len(found["runs"]) == len(rows), name
        for run, row in zip(found["runs"], rows):
            figures = [float(row[key]) if row[key] else None for key in list(row)[2:-1]]
            assert [run["gpus"], run["rank_lines"], len(run["hosts"]), run["rows"],
                    run["largest_bytes"], run["peak_busbw_gbytes_per_s"],
                    run["avg_busbw_gbytes_per_s"]] == pytest.approx(figures), name
            assert run["collective"] == row["collective"], name
            assert run["ok_footer"] == (row["has_ok_footer"] == "yes"), name


def offer(nodes, like, **changes):
    return {"cluster": {"offer": "site", "nodes": nodes},
            "catalog": {"offers": {"site": {"like": like, **changes}}}}


def owned(nodes, node):
    return {"cluster": {"node": node, "hosting": "owned", "nodes": nodes}}


def slingshot(nodes, gpu, adapters):
    return offer(nodes, "p4d.24xlarge", gpu=gpu, gpus=4, scale_up_domain=4, network="slingshot",
                 compute={"count": adapters, "rate_gbps": 200})


def unstated(nodes):
    spec = offer(1, "crusoe-h100")
    spec["cluster"]["spare_nodes"] = nodes - 1
    return spec


SAMPLES = {
    "a100_8gpu_all_gather_old": (owned(1, "dgx-a100-40gb"), None),
    "a100_8gpu_reduce_scatter_old": (offer(1, "p4d.24xlarge"), None),
    "aws_p4de_a100_16gpu_all_reduce_srun": (offer(2, "p4d.24xlarge", gpu="a100-80gb"), None),
    "aws_p5_h100_16gpu_all_reduce_info": (offer(2, "p5.48xlarge"), None),
    "dgx_a100_32gpu_all_reduce_old": (owned(4, "dgx-a100"), None),
    "gb200_1440gpu_all_reduce": (offer(360, "coreweave-gb200"), None),
    "gcp_h200_64gpu_all_reduce_pmix_noise": (offer(8, "a3-ultragpu-8g"), None),
    "gh200_8gpu_all_reduce_sick_no_fabric": (slingshot(2, "gh200", 4), "tcp-fallback"),
    "h100_2gpu_sick_second_run_stops": (unstated(2), "run-stopped"),
    "h100_80gpu_five_collectives": (unstated(10), None),
    "h100_8gpu_five_collectives": (owned(1, "dgx-h100"), None),
    "oci_a100_16gpu_all_reduce": (offer(2, "BM.GPU.A100-v2.8", gpu="a100-40gb"), None),
    "oci_h100_16gpu_all_reduce": (offer(2, "BM.GPU.H100.8"), None),
    "oci_mi300x_16gpu_rccl_all_reduce": (offer(2, "BM.GPU.MI300X.8"), None),
    "polaris_a100_1024gpu_all_gather": (slingshot(256, "a100-40gb", 2), None),
    "polaris_a100_1024gpu_alltoall": (slingshot(256, "a100-40gb", 2), "bandwidth-collapse"),
    "polaris_a100_2160gpu_all_reduce": (slingshot(540, "a100-40gb", 2), None),
    "polaris_a100_32gpu_all_reduce_healthy": (slingshot(8, "a100-40gb", 2), None),
    "polaris_a100_32gpu_all_reduce_sick_tcp": (slingshot(8, "a100-40gb", 2), "tcp-fallback"),
    "sophia_a100_16gpu_sick_no_rows": (owned(2, "dgx-a100-40gb"), "run-stopped"),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_the_sick_samples_are_flagged_and_no_others(railyard, shared, name):
    spec, cause = SAMPLES[name]
    result = railyard.json("verify", railyard.write("spec.json", spec),
                           shared / "samples" / "nccl" / f"{name}.log", code=4 if cause else 0)
    assert codes(result, "error") == ([cause] if cause else [])
    if spec.get("catalog", {}).get("offers", {}).get("site", {}).get("like") != "crusoe-h100":
        assert codes(result, "warning") == (["no-footer"] if "p4de" in name else [])
