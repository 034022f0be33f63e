"""fio, IOR, gdsio and gdscheck: `inspect`, and the check `storage`."""

import json
import shutil
import subprocess

import pytest
from benchmark_logs import (GIB, codes, fio_json, gdscheck_log, gdsio_log, ior_log, nccl_log, plan,
                            verdict_on)

FLOORS = {"storage_read": "40 GB/s", "storage_write": "20 GB/s"}
OLD_FIO = """seq: (g=0): rw=read, bs=1M-1M/1M-1M/1M-1M, ioengine=libaio, iodepth=16
fio-2.2.8
seq: (groupid=0, jobs=1): err= 0: pid=7: Mon Jan  4 10:00:00 2016
  read : io=10000MB, bw=1000.0MB/s, iops=1000, runt= 10000msec
     lat (usec): min=200, max=900, avg=500.00, stdev=20.00

Run status group 0 (all jobs):
   READ: io=10000MB, aggrb=1000.0MB/s, minb=1000MB/s, maxb=1000MB/s, mint=10000msec, maxt=10000msec
"""


def inspect(railyard, text, code=0):
    return railyard.json("inspect", "-", stdin=text, code=code)


class Acceptance:
    """The folder of a healthy cluster of four, as the acceptance job lays it out."""

    def __init__(self, railyard, **spec):
        self.railyard = railyard
        plan(railyard, 4, acceptance=FLOORS, **spec)
        self.hosts = [f"gpu{index:03}" for index in range(1, 5)]
        for host, neighbour in zip(self.hosts, self.hosts[1:] + self.hosts[:1]):
            self.put(f"nodes/{host}/fio.json", fio_json(("write", 24), ("read", 48)))
            self.put(f"nodes/{host}/gdsio.txt", gdsio_log(6, 11))
            self.put(f"nodes/{host}/gdscheck.txt", gdscheck_log())
            self.put(f"storage/fio-read-{host}.json", fio_json(("read", 11)))
            self.put(f"storage/fio-write-{host}.json", fio_json(("write", 6)))
            self.put(f"collectives/node-{host}-all_reduce.log", nccl_log([host], 470))
            self.put(f"collectives/pair-{host}-{neighbour}-all_reduce.log",
                     nccl_log([host, neighbour], 450))
        for collective, rate in (("all_reduce", 470), ("all_gather", 360)):
            self.put(f"collectives/cluster-{collective}.log",
                     nccl_log(self.hosts, {8 * GIB: rate}, collective))

    def put(self, name, text):
        (self.railyard.folder / "job" / name).parent.mkdir(parents=True, exist_ok=True)
        self.railyard.write(f"job/{name}", text)

    def verify(self, code=0):
        result = self.railyard.json("verify", "design.json", "job", "--require",
                                    "collectives,storage", code=code)
        return codes(result), [node["name"] for node in result["nodes"] if node["result"] != "pass"]


@pytest.fixture
def job(railyard):
    return Acceptance(railyard)


def test_a_healthy_acceptance_folder_has_no_finding(job):
    assert job.verify() == ([], [])


@pytest.mark.parametrize("name, text, code", [
    ("nodes/gpu003/fio.json", fio_json(("write", 3), ("read", 6)), "slow-drives"),
    ("nodes/gpu003/fio.json", fio_json(("write", 24), ("read", 48), error=5), "io-failed"),
    ("nodes/gpu003/gdsio.txt", gdsio_log(6, 2), "slow-storage-client"),
    ("nodes/gpu003/gdsio.txt", "file register error: not supported on current file\n", "io-failed"),
    ("nodes/gpu003/gdscheck.txt", gdscheck_log(verdict="failed"), "gds-unsupported"),
    ("nodes/gpu003/gdscheck.txt", gdscheck_log(lustre="Unsupported"), "gds-unsupported"),
    ("nodes/gpu003/gdscheck.txt", gdscheck_log(lustre="compat"), "gds-unsupported"),
    ("collectives/node-gpu003-all_reduce.log", nccl_log(["gpu003"], 200), "slow-node"),
], ids=lambda value: value if len(value) < 30 else "")
def test_a_fault_of_one_node_holds_up_that_node_alone(job, name, text, code):
    job.put(name, text)
    assert job.verify(4) == ([code], ["gpu003"])


def test_the_nodes_results_on_the_file_system_are_added_up(job):
    job.put("storage/fio-read-gpu002.json", fio_json(("read", 7.01)))
    assert job.verify() == ([], [])
    job.put("storage/fio-read-gpu002.json", fio_json(("read", 6.99)))
    assert job.verify(4)[0] == ["storage-throughput"]
    job.put("storage/fio-read-gpu002.json", fio_json(("read", 11), ended=1_700_001_000))
    assert job.verify()[0] == ["storage-overstated"]


def test_a_node_without_one_of_the_tests_is_missing(job):
    (job.railyard.folder / "job/nodes/gpu004/fio.json").unlink()
    assert job.verify(4) == (["partial-evidence"], ["gpu004"])


def test_a_folder_whose_name_only_begins_like_the_file_systems_is_not_of_it(job):
    for host in job.hosts:
        job.put(f"nodes/{host}/fio.json",
                fio_json(("write", 3), ("read", 6), directory="/mnt/nvme-scratch"))
    plan(job.railyard, 4, acceptance=FLOORS, deploy={"shared_path": "/mnt/nvme"})
    assert job.verify(4)[0] == ["drive-throughput"]


def test_hosts_that_the_design_lacks_are_one_finding(job):
    for host in ("login1", "login2"):
        job.put(f"nodes/{host}/fio.json", fio_json(("read", 1)))
        job.put(f"nodes/{host}/gdsio.txt", gdsio_log(1, 1))
    assert job.verify(4) == (["unknown-host"], job.hosts)


def test_drives_that_are_slow_everywhere_are_one_finding(job):
    for host in job.hosts:
        job.put(f"nodes/{host}/fio.json", fio_json(("write", 3), ("read", 6)))
    assert job.verify(4) == (["drive-throughput"], job.hosts)


def test_gpudirect_storage_matters_only_where_the_design_relies_on_it(railyard):
    job = Acceptance(railyard, data={"gpudirect": False})
    job.put("nodes/gpu003/gdscheck.txt", gdscheck_log(lustre="Unsupported"))
    for host in job.hosts:
        job.put(f"nodes/{host}/gdsio.txt", gdsio_log(20, 20))
    assert job.verify() == ([], [])


@pytest.mark.parametrize("nodes, read, found", [(4, 41, []), (4, 39, ["storage-throughput"]),
                                                (1, 19, ["storage-unproven"]),
                                                (1, 2, ["storage-throughput"])])
def test_ior_speaks_for_the_whole_file_system(railyard, nodes, read, found):
    plan(railyard, 4, acceptance=FLOORS, data={"gpudirect": False})
    code, result = verdict_on(railyard, ior_log(nodes, 21, read))
    assert (code, codes(result)) == (4 if found else 0, found)


def test_a_floor_below_the_need_leaves_a_warning(railyard):
    plan(railyard, 4, acceptance={"storage_read": "1 GB/s", "storage_write": "1 GB/s"},
         data={"gpudirect": False})
    assert codes(verdict_on(railyard, ior_log(4, 21, 2))[1]) == ["storage-below-need"]


@pytest.mark.parametrize("text, whole_from", [
    (fio_json(("write", 24), ("read", 48)), "\n}"), (OLD_FIO, "minb="),
    (ior_log(4, 21, 41), "60.02  0"), (gdscheck_log(), "succeeded"),
    (gdsio_log(6, 11).splitlines()[0], " secs")], ids=["fio", "plain", "ior", "gdscheck", "gdsio"])
def test_output_that_is_cut_is_refused_with_its_line(railyard, text, whole_from):
    inspect(railyard, text)
    for end in range(2, text.rindex(whole_from), 17):
        assert inspect(railyard, text[:end], code=2)["findings"][0]["line"] >= 1, text[:end]


@pytest.mark.parametrize("text", [fio_json(("read", 48)), OLD_FIO, gdsio_log(6, 11)],
                         ids=["fio", "plain", "gdsio"])
def test_pdsh_mixes_the_output_of_many_hosts(railyard, text):
    mixed = "".join(f"{host}: {line}\n" for line in text.splitlines() for host in "ab")
    alone = inspect(railyard, "$ run it\nnote: a warning\n" + text + "$ ")["results"]
    assert [(each["host"], each["gbytes_per_s"]) for each in inspect(railyard, mixed)["results"]] \
        == [(host, each["gbytes_per_s"]) for host in "ab" for each in alone]


def test_old_fio_meant_mebibytes(railyard):
    (result,) = inspect(railyard, OLD_FIO)["results"]
    assert (result["gbytes_per_s"], result["request_bytes"], result["mean_latency_s"]) == \
        pytest.approx((1000 * 2**20 / 1e9, 2**20, 500e-6))


@pytest.mark.skipif(not shutil.which("fio"), reason="needs fio")
def test_both_forms_of_real_fio_agree_with_its_own_summary(railyard):
    text = subprocess.run(
        ["fio", "--output-format=normal,json", "--ioengine=null", "--size=64M", "--rate=100M",
         "--numjobs=2", "--name=w", "--rw=write", "--bs=1M", "--name=r", "--stonewall",
         "--rw=randread", "--bs=64k"], capture_output=True, text=True, check=True).stdout
    start, end = text.index("{\n"), text.index("\n}\n") + 3
    plain, report = text[:start] + text[end:], text[start:end]
    assert len(json.loads(report)["jobs"]) == 4
    forms = [inspect(railyard, each)["results"] for each in (plain, report, text)]
    for results in forms:
        assert [(each["operation"], each["random"], each["request_bytes"]) for each in results] == \
            [("write", False, 1 << 20), ("read", True, 1 << 16)]
        assert [each["gbytes_per_s"] for each in results] == \
            pytest.approx([each["gbytes_per_s"] for each in forms[0]], rel=0.01)


@pytest.mark.parametrize("name, count, read, write", [
    ("fio_2.1.4.json", 5, 129836 * 2**10, 68118 * 2**10),
    ("fio_3.16.json", 2, 348743777, 348450387),
    ("gdsio_nvme_raid.txt", 17, None, 25.474384 * GIB),
    ("gdsio_small_nvme.txt", 21, 1.451929 * GIB, 1.007547 * GIB),
    ("ior_4.1_write.txt", 1, None, 316858 * 2**20),
    ("ior_oci_beegfs_read.txt", 1, 29768 * 2**20, None)])
def test_the_sample_benchmarks(railyard, shared, name, count, read, write):
    result = railyard.json("inspect", shared / "samples" / "storage" / name, "--strict")
    assert (result["format"], len(result["results"])) == (name.split("_")[0], count)
    assert [result[f"peak_{way}_gbytes_per_s"] for way in ("read", "write")] == \
        pytest.approx([rate and rate / 1e9 for rate in (read, write)])


@pytest.mark.parametrize("name", ["0.9_failed", "1.1", "1.14_nvme"])
def test_the_sample_platforms(railyard, shared, name):
    path, sick = shared / "samples" / "storage" / f"gdscheck_{name}.txt", "failed" in name
    (platform,) = railyard.json("inspect", path, "--strict", code=4 * sick)["platforms"]
    assert [name for name, direct in platform["drivers"].items() if direct] == ["NVMe"]
    assert platform["usable"] != sick
