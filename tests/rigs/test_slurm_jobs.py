"""The emitted job scripts run, unedited, on four slurmd nodes."""

import json
import os
import re
import shutil

import pytest
from rig import PREFIX, run
from slurm_cluster import SlurmCluster

TEXT = "it's \"$(touch hacked)\" ${HOME} {{ x }} %j\n=1" + " $$ ${local_rank}"
SHARED = "/mnt/it's $(shared): %j"

# While the file `hold` exists, it stays alive after its all-reduce.
ALL_REDUCE = """
import json, os, socket, sys, time
import torch, torch.distributed as dist
dist.init_process_group("gloo")
total = torch.tensor([dist.get_rank() + 1.0])
dist.all_reduce(total)
name = f"rank-{os.environ['SLURM_JOB_ID']}-{os.environ.get('SLURM_RESTART_COUNT', 0)}"
with open(f".{name}-{dist.get_rank()}", "w") as file:
    json.dump({"sum": total.item(), "host": socket.gethostname(), "arguments": sys.argv[1:]}, file)
os.rename(file.name, file.name[1:])
while os.path.exists("hold"):
    time.sleep(0.2)
dist.barrier()
dist.destroy_process_group()
"""


@pytest.fixture(scope="module")
def folder(module_railyard):
    folder, design = module_railyard.emit("slurm", {
        "name": TEXT, "model": "llama3-8b", "training": {"tokens": "1B"},
        "catalog": {"nodes": {"small": {"like": "dgx-h200", "gpus": 2, "scale_up_domain": 2,
                                        "compute": {"count": 2, "rate": "400G"}}}},
        "cluster": {"node": "small", "hosting": "owned", "nodes": 2, "spare_nodes": 2},
        "deploy": {"program": ["all_reduce.py", TEXT], "shared_path": SHARED,
                   "socket_interface": "eth0"}})
    (folder / "all_reduce.py").write_text(ALL_REDUCE)
    return folder


@pytest.fixture
def cluster(folder):
    with SlurmCluster(folder) as cluster:
        assert len(cluster.nodes) == 4
        yield cluster.start()
    for path in (*folder.glob("rank-*"), *folder.glob("*.log"), *folder.glob("hold")):
        path.unlink()
    shutil.rmtree(folder / "acceptance-1", ignore_errors=True)


def ranks(folder, job, restart):
    return [json.loads(path.read_text()) for path in sorted(folder.glob(f"rank-{job}-{restart}-*"))]


def stand_ins(tmp_path, **scripts):
    """A PATH that begins with these shell scripts."""
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    return f"{tmp_path}:{os.environ['PATH']}"


def test_the_job_all_reduces_and_restarts_when_a_node_goes_down(cluster, folder):
    (folder / "hold").touch()
    job = cluster.submit("train.sbatch", OMP_NUM_THREADS=1)
    assert cluster.wait(job, lambda: len(ranks(folder, job, 0)) == 4)["JobState"] == "RUNNING", \
        cluster.log(job)
    head, lost = cluster.job_nodes(job)
    first = ranks(folder, job, 0)
    assert [(rank["host"], rank["sum"]) for rank in first] == [(head, 10)] * 2 + [(lost, 10)] * 2
    assert first[0]["arguments"][0] == TEXT and len(first[0]["arguments"]) > 10
    assert not (folder / "hacked").exists()

    cluster.lose_node(lost)
    (folder / "hold").unlink()
    ended = cluster.wait(job)
    assert (ended["JobState"], ended["Restarts"]) == ("COMPLETED", "1"), cluster.log(job)
    second = ranks(folder, job, 1)
    assert [rank["sum"] for rank in second] == [10] * 4
    assert lost not in {rank["host"] for rank in second}
    assert re.findall(r"restart (\d)", cluster.log(job)) == ["0", "1"]


@pytest.mark.parametrize("limit, restarts, reason", [
    (1, "1", "giving up after 1 restarts"), (50, "2", "3 starts in a row failed")])
def test_a_failing_job_is_requeued_and_then_given_up(cluster, tmp_path, limit, restarts, reason):
    path = stand_ins(tmp_path, torchrun="((SLURM_NODEID == 0)) || exit 7; sleep 600")
    job = cluster.submit("train.sbatch", PATH=path, MAX_RESTARTS=limit)
    ended = cluster.wait(job)
    assert (ended["JobState"], ended["Restarts"]) == ("FAILED", restarts), cluster.log(job)
    assert reason in cluster.log(job)
    assert not list(cluster.folder.glob(".quick-failures-*"))


def test_a_cancelled_job_stays_cancelled(cluster, tmp_path):
    job = cluster.submit("train.sbatch", PATH=stand_ins(tmp_path, torchrun="echo up; sleep 600"))
    cluster.wait(job, lambda: cluster.log(job).count("up\n") == 2)
    run("scancel", job)
    ended = cluster.wait(job)
    assert (ended["JobState"], ended["Restarts"]) == ("CANCELLED", "0")


def test_small_jobs_share_a_node_by_its_gpus(cluster):
    command = '--wrap=srun bash -c \'echo "GPU $CUDA_VISIBLE_DEVICES"; sleep 600\''
    jobs = [cluster.submit("--gpus=1", "--nodelist=gpu001", "--output=small-%j.log", command)
            for _ in range(2)]
    for job in jobs:
        assert cluster.wait(job, lambda: "GPU" in cluster.log(job))["NumCPUs"] == "56"
    assert sorted(re.search(r"GPU (.*)", cluster.log(job))[1] for job in jobs) == ["0", "1"]


def test_ray_runs_the_same_job(cluster, folder):
    job = cluster.submit("ray.sbatch", PATH=f"{PREFIX}-ray/bin:{os.environ['PATH']}",
                         GPUS_PER_NODE=1, MAX_RESTARTS=0, OMP_NUM_THREADS=1,
                         RAY_enable_worker_prestart=0, RAY_prestart_worker_first_driver=0,
                         RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES=100_000_000)
    assert cluster.wait(job)["JobState"] == "COMPLETED", cluster.log(job)
    assert [(rank["host"], rank["sum"]) for rank in ranks(folder, job, 0)] == \
        [(node, 3) for node in cluster.job_nodes(job)]


def test_the_acceptance_job_gathers_its_folder_past_failures(cluster, folder, tmp_path):
    os.mkdir(SHARED)
    echo = 'echo "$(hostname) ${0##*/} $*"'
    tools = dict.fromkeys(("nvidia-smi", "dmesg", "ibstat", "ibnetdiscover", "iblinkinfo",
                           "gdsio"), echo)
    collective = f'[[ -n $PMIX_RANK ]] && {echo} "$CUDA_VISIBLE_DEVICES"'
    path = stand_ins(
        tmp_path, **tools, all_reduce_perf=collective, all_gather_perf=collective,
        ibqueryerrors="echo errors; exit 1",
        dcgmi=f'sleep 1; {echo}; [[ $(hostname) != gpu003 ]] || echo \'"status" : "Fail"\'')
    job = cluster.submit("acceptance.sbatch", PATH=path, TOOL_PATH="/nonexistent", IO_JOBS=2,
                         IO_FILE_MIB=4, IO_TIME_S=1, BURN_IN_S=4, BURN_IN_ROUND_S=1)
    assert cluster.wait(job)["JobState"] == "FAILED"

    results = folder / f"acceptance-{job}"
    steps = dict(line.split("\t") for line in (results / "steps.tsv").read_text().splitlines())
    assert {file: outcome for file, outcome in steps.items() if outcome != "ok"} == {
        "fabric/ibqueryerrors.txt": "failed with exit code 1",
        "nodes/gpu003/dcgmi-diag.json": "a test failed",
        **{f"nodes/{node}/gdscheck.txt": "missing gdscheck" for node in cluster.nodes},
    }, cluster.log(job)

    def text(file):
        return (results / file).read_text()

    assert text("fabric/ibqueryerrors.txt") == "errors\n"
    assert text("fabric/ibnetdiscover.txt").endswith("ibnetdiscover -C mlx5_0\n")
    for node in cluster.nodes:
        assert text(f"nodes/{node}/nvidia-smi.xml") == f"{node} nvidia-smi -q -x\n"
        assert text(f"nodes/{node}/topo.txt") == f"{node} nvidia-smi topo -m\n"
        assert re.findall(r"-I (\d)", text(f"nodes/{node}/gdsio.txt")) == ["1", "0"]
        rounds = int(text(f"nodes/{node}/burn-in.txt").split()[-1])
        assert (rounds == 0) == (node == "gpu003")
        write, read = json.loads(text(f"nodes/{node}/fio.json"))["jobs"]
        assert write["write"]["io_bytes"] == 8 << 20 and read["read"]["bw_bytes"] > 0
        for way in ("read", "write"):
            (shared,) = json.loads(text(f"storage/fio-{way}-{node}.json"))["jobs"]
            assert shared[way]["bw_bytes"] > 0
        assert not os.listdir(cluster.scratch(node))
    assert not os.listdir(SHARED)

    def ran(name, collective, size, *nodes):
        line = f"{collective}_perf -b {size} -e {size} -f 2 -g 1 0,1"
        assert sorted(text(f"collectives/{name}-{collective}.log").splitlines()) == \
            sorted(f"{node} {line}" for node in nodes * 2)

    for collective in "all_reduce", "all_gather":
        for node, neighbour in zip(cluster.nodes, cluster.nodes[1:] + cluster.nodes[:1]):
            ran(f"node-{node}", collective, 1 << 30, node)
            ran(f"pair-{node}-{neighbour}", collective, 1 << 30, node, neighbour)
        ran("cluster", collective, 8 << 30, "gpu001", "gpu002")
    assert len(list((results / "collectives").iterdir())) == 18


NCCL_STAND_IN = """
import os, subprocess, sys
from benchmark_logs import nccl_log
nodes = os.environ["SLURM_STEP_NODELIST"]
hosts = subprocess.check_output(["scontrol", "show", "hostnames", nodes], text=True).split()
rate = 400 if len(hosts) == 1 else 30 if "gpu003" in hosts else 110
log = nccl_log(hosts, {int(sys.argv[3]): rate}, sys.argv[1].removesuffix("_perf"), gpus=2)
print(log.replace("H100 80GB HBM3", "H200"), end="")
"""


def test_verify_names_the_slow_node_in_the_acceptance_jobs_folder(cluster, folder, tmp_path, root,
                                                                  module_railyard):
    os.mkdir(SHARED)
    (tmp_path / "nccl.py").write_text(NCCL_STAND_IN)
    collective = (f'((SLURM_PROCID)) || PYTHONPATH={root}/tests python3 -B {tmp_path}/nccl.py '
                  '"${0##*/}" "$@"')
    path = stand_ins(tmp_path, all_reduce_perf=collective, all_gather_perf=collective)
    job = cluster.submit("acceptance.sbatch", PATH=path, TOOL_PATH="/nonexistent", IO_JOBS=2,
                         IO_FILE_MIB=4, IO_TIME_S=1, BURN_IN_S=0)
    cluster.wait(job)
    result = module_railyard.json("verify", "design.json", folder / f"acceptance-{job}", code=4)
    checks = {check["name"]: check["summary"] for check in result["checks"]}
    assert checks["collectives"].startswith("18 runs on 4 nodes")
    assert checks["storage"].startswith("16 results")  # of real fio, whose speed means nothing
    assert [(node["name"], node["checks"]["collectives"]) for node in result["nodes"]
            if node["checks"]["collectives"] != "pass"] == [("gpu003", "fail")]
    assert all(node["checks"]["storage"] != "missing" for node in result["nodes"])


def test_the_acceptance_job_outlives_a_node(cluster, folder, tmp_path):
    os.mkdir(SHARED)
    hang = f"[[ $(hostname) != gpu003 ]] || {{ touch {tmp_path}/hung; sleep 600; }}; echo ok"
    path = stand_ins(tmp_path, **dict.fromkeys(
        ("nvidia-smi", "dmesg", "ibstat", "ibnetdiscover", "iblinkinfo", "ibqueryerrors", "fio",
         "all_reduce_perf", "all_gather_perf", "gdscheck", "gdsio"), hang))
    job = cluster.submit("acceptance.sbatch", PATH=path, BURN_IN_S=0)
    cluster.wait(job, (tmp_path / "hung").exists)
    cluster.lose_node("gpu003")
    assert cluster.wait(job, seconds=90)["JobState"] == "FAILED"
    steps = (folder / f"acceptance-{job}/steps.tsv").read_text().splitlines()
    assert "nodes/gpu003\twent down" in steps
    assert "collectives/pair-gpu002-gpu004-all_reduce.log\tok" in steps, cluster.log(job)
    assert "storage/fio-read-gpu004.json\tok" in steps, cluster.log(job)
