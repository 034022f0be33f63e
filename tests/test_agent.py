"""`railyard agent` on a stand-in node."""

import calendar
import json
import os
import re
import time

import pytest
from mock_oci import COMPARTMENT, LoopbackServer, MockOci
from stand_in_node import SPINNING, WORKING, XID, Node, build_nvml, eventually, gpu

FAST = "--interval=0.05s", "--idle-after=0.4s", "--hung-after=0.4s"
SPEC = {"name": "train", "model": "llama3-8b", "training": {"tokens": "10B"},
        "cluster": {"node": "dgx-h100", "nodes": 2, "spare_nodes": 1}}
JOB = '{job_id="7",job_name="train",user="ada"}'
SMI_HEADER = ("index, utilization.gpu [%], utilization.memory [%], memory.total [MiB], "
              "mig.mode.current, ecc.errors.uncorrected.volatile.total\n")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build_nvml(tmp_path_factory.mktemp("nvml"))


@pytest.fixture(scope="module")
def design(module_railyard):
    module_railyard.run("plan", module_railyard.write("spec.yaml", SPEC), "-o", "design.json")
    return module_railyard.folder / "design.json"


@pytest.fixture
def node(tmp_path, library):
    return Node(tmp_path / "node", library)


def once(railyard, node, *options, code=0):
    return railyard.json("agent", "--once", "--node=gpu001", *node.flags(), *options, code=code)


def sources_up(status):
    return {source["name"] for source in status["sources"] if source["up"]}


def test_once_needs_no_design_and_never_says_idle(railyard, node):
    status = once(railyard, node, "--idle-after=1us")
    assert (status["kind"], status["state"], len(status["gpus"])) == ("agent", "unknown", 8)
    node.set_gpus(7 * gpu() + WORKING)
    text = railyard.run("agent", "--once", "--node=gpu001", *node.flags()).stdout
    assert text.startswith("gpu001 is busy: 1 of 8 GPUs at work.") and "8 of 8 active" in text


def test_a_host_with_nothing_says_what_it_tried(railyard, node):
    (node.root / "gpus").unlink()
    status = once(railyard, node)
    troubles = {source["name"]: source["trouble"] for source in status["sources"]}
    assert status["state"] == "unknown" and "driver not loaded" in troubles["nvml"]
    assert "cannot be run" in troubles["nvidia-smi"] and "cannot be run" in troubles["amd-smi"]


@pytest.mark.parametrize("code, spoil", [
    ("gpu-count", lambda node: node.set_gpus(7 * gpu())),
    ("gpu-unreachable", lambda node: node.set_gpus(7 * gpu() + gpu(status=15))),
    ("ecc-errors", lambda node: node.set_gpus(7 * gpu() + gpu(uncorrected=1))),
    ("row-remap-failed", lambda node: node.set_gpus(7 * gpu() + gpu(remap_failed=1))),
    ("gpu-memory", lambda node: node.set_gpus(7 * gpu() + gpu(gib=40))),
    ("xid-fault", lambda node: node.log_xid(79)),
    ("port-down", lambda node: node.set_port(3, "1: DOWN")),
    ("port-down", lambda node: node.set_port(3, gbps=200)),
    ("unmounted", lambda node: node.write("proc/mounts", "a / b c\nnas /mnt/share nfs rw\n")),
])
def test_each_fault_is_found(railyard, node, design, code, spoil):
    node.log_xid(13)  # a program's own
    assert once(railyard, node, "--design", design)["findings"] == []
    spoil(node)
    status = once(railyard, node, "--design", design, code=4)
    assert status["state"] == "faulty" and [fault["code"] for fault in status["findings"]] == [code]
    assert once(railyard, node, "--design", design, "--ignore", code)["state"] == "unknown"


def test_a_storage_port_cannot_stand_in_for_a_named_one(railyard, node):
    named = {"rdma_devices": [f"mlx5_{index}" for index in range(8)]}
    railyard.run("plan", railyard.write("spec.yaml", SPEC | {"deploy": named}), "-o", "named.json")
    node.set_port(8)
    node.set_port(1, "2: INIT")
    node.set_port(2, gbps=100)
    faults = once(railyard, node, "--design=named.json", code=4)["findings"]
    assert [(fault["code"], fault["subject"]) for fault in faults] == [
        ("port-down", "mlx5_1"), ("link-speed", "mlx5_2")]


def test_an_earlier_boots_xid_does_not_count(railyard, node):
    node.write("kmsg", "Mar  1 10:00:00 g kernel: [ 9.1] NVRM: Xid (PCI:0000:9b:00): 79, gone\n"
                       "Mar  1 11:00:00 g kernel: [    0.000000] Linux version 6.8.0\n")
    assert once(railyard, node)["findings"] == []


def test_the_states_follow_the_gpus(railyard, node):
    with node.agent(railyard.binary, *FAST) as agent:
        assert agent.becomes("idle")["idle_s"] >= 0.4
        metrics = agent.metrics()
        assert {name: value for name, value in metrics.items() if "node_state" in name} == {
            f'railyard_node_state{{state="{state}"}}': state == "idle"
            for state in ("busy", "idle", "hung", "faulty", "unknown")}
        assert metrics["railyard_node_gpus"] == 8 and "railyard_gpu_sample_age_seconds" in metrics
        drops = 'railyard_port_errors_total{device="mlx5_0",port="1",kind="link_downed"}'
        assert metrics[drops] == 2
        assert not any("symbol_error" in name or "usd" in name for name in metrics)
        for gpus, state in [(8 * WORKING, "busy"), (8 * SPINNING, "hung"),
                            (7 * gpu() + gpu(mig=1), "unknown"), (8 * gpu(), "idle"),
                            (7 * gpu() + gpu(status=3), "unknown"), (7 * gpu(), "faulty")]:
            node.set_gpus(gpus)
            assert (agent.becomes(state)["idle_s"] > 0) == (state == "idle")


def test_a_kernel_log_that_is_a_stream_is_followed(railyard, node):
    (node.root / "kmsg").unlink()
    os.mkfifo(node.root / "kmsg")
    with node.agent(railyard.binary, *FAST) as agent, open(node.root / "kmsg", "w") as stream:
        print(XID.format(1, 31) + XID.format(2, 31) + XID.format(3, 119), file=stream, flush=True)
        assert "Xid 119 on 0000:9b:00" in agent.becomes("faulty")["reason"]
        assert agent.metrics()['railyard_gpu_xids_total{pci="0000:9b:00",xid="31"}'] == 2


def test_a_hung_driver_stalls_nothing_and_is_not_called_again(railyard, node):
    with node.agent(railyard.binary, *FAST) as agent:
        agent.becomes("idle")
        node.write("hang", "")
        eventually((node.root / "calls").exists)
        node.set_port(0, "1: DOWN")
        agent.until(lambda status: not status["ports"][0]["active"])
        assert agent.becomes("unknown")["idle_s"] == 0
        node.program("nvidia-smi", f"echo '{SMI_HEADER}0, 90 %, 30 %, 81559 MiB, Disabled, 0'")
        assert "nvml" not in sources_up(agent.until(lambda now: "nvidia-smi" in sources_up(now)))
        assert (node.root / "calls").read_text() == "count\n"


@pytest.mark.parametrize("rows, exit_code, reason", [
    ("0, 0 %, 0 %, 81559 MiB, Disabled, 0\n1, 3 %, 0 %, 81559 MiB, [N/A], [N/A]", 0, "every GPU"),
    ("0, [N/A], [N/A], 81559 MiB, Enabled, 0", 0, "MIG"),
    ("0, [N/A], 0 %, 81559 MiB, Disabled, 0\n1, 3 %, 0 %, 81559 MiB, Disabled, 0", 0,
     "GPU 0 does not"),
    ("0, 0 %, 0 %, 81559 MiB, Disabled, 0", 9, "no GPU"),
    ("", 0, "no GPU"),
    ("NVIDIA-SMI has failed because it could not communicate with the driver", 9, "no GPU"),
    ("Unable to determine the device handle for GPU0: 0000:9B:00.0: Unknown Error\n"
     "1, 0 %, 0 %, 81559 MiB, Disabled, 0", 255, "GPU 0 does not answer"),
])
def test_what_nvidia_smi_does_not_say_is_not_zero(railyard, node, rows, exit_code, reason):
    node.program("nvidia-smi", f"echo '{SMI_HEADER}{rows}'; exit {exit_code}")
    status = once(railyard, node, "--sources=nvidia-smi", code=4 if exit_code == 255 else 0)
    assert reason in status["reason"]
    assert reason != "every GPU" or status["gpus"][0]["memory_traffic"] == 0


def test_amd_smi_is_found_by_itself(railyard, node):
    (node.root / "libnvidia-ml.so.1").unlink()
    usage = {"gfx_activity": {"value": 97, "unit": "%"}, "umc_activity": {"value": 31, "unit": "%"}}
    gpus = [{"gpu": 0, "usage": usage}, {"gpu": 1, "usage": "N/A"}]
    node.program("amd-smi", f"echo '{json.dumps({'gpu_data': gpus}, indent=1)}'")
    status = once(railyard, node)
    assert status["state"] == "busy"
    readings = [(each["busy"], each["memory_traffic"]) for each in status["gpus"]]
    assert readings == [(0.97, 0.31), (None, None)]


def test_the_exporter_supplies_the_tensor_activity(railyard, node):
    node.set_gpus(gpu(100, tensor=-1))
    page = 'DCGM_FI_DEV_GPU_UTIL{gpu="0"} 100\nDCGM_FI_PROF_PIPE_TENSOR_ACTIVE{gpu="0"} 0.0001\n'
    with LoopbackServer() as exporter:
        node.dcgm_url = exporter.url + "/metrics"
        with node.agent(railyard.binary, *FAST) as agent:
            agent.becomes("busy")
            exporter.route("GET", "/metrics", lambda _: (200, page))
            agent.becomes("hung")
        page = 'DCGM_FI_DEV_GPU_UTIL{gpu="0"} 9223372036854775794\n'
        assert once(railyard, node, "--sources=dcgm")["gpus"][0]["busy"] is None


def test_idle_cost_goes_to_the_job_that_holds_the_gpus(railyard, node, design):
    node.run_job('a "b"\\', gpus="0-5")
    node.set_gpus(8 * WORKING)
    planned = json.loads(design.read_text())
    with node.agent(railyard.binary, *FAST, "--design", design) as agent:
        price = agent.until(lambda status: status["jobs"])["usd_per_gpu_hour"]
        node.set_gpus(8 * gpu())
        agent.becomes("idle")
        metrics = agent.metrics()
    hours = 24 * planned["run"]["days_p50"]
    assert 24 * price * hours == pytest.approx(planned["cost"]["total_usd"], rel=0.01)
    spell = metrics["railyard_node_idle_seconds"]
    for labels, gpus in [(r'job_id="7",job_name="a \"b\"\\",user="ada"', 6),
                         ('job_id="",job_name="",user=""', 2)]:
        assert metrics[f"railyard_idle_cost_usd_total{{{labels}}}"] == pytest.approx(
            gpus * spell / 3600 * price)


# Each writes a step that takes 2 s, at step n.
LINES = {
    "megatron": " [2026-03-01 10:00:{s:02}] iteration {n:8}/    1000 | consumed samples: 512 | "
                "elapsed time per iteration (ms): 2000.0 | learning rate: 1.0E-04 | "
                "lm loss: 2.500000E+00 | loss scale: 1.0 | number of nan iterations:   0 |",
    "megatron-deepspeed": "3: iteration {n:8}/    1000 | elapsed time per iteration (s): 2.00 | "
                          "lm loss: 2.5E+00 |",
    "torchtitan": "[rank0]:[titan] 2026-03-01 10:00:{s:02},250 - root - INFO - \x1b[31mstep: {n:2}"
                  "  \x1b[32mloss:  2.5000  \x1b[33mmemory:  1.21GiB(0.86%)  tps: 5,756\x1b[39m",
    "deepspeed": "[2026-03-01 10:00:{s:02},935] [INFO] [logging.py:107:log_dist] [Rank 0] "
                 "step={n}, skipped=0, lr=[0.0001], mom=[(0.9, 0.999)]\n"
                 "[2026-03-01 10:00:{s:02},936] [INFO] "
                 "[timer.py:264:stop] epoch=0/micro_step=1/global_step=1, CurrSamplesPerSec=2.1",
    "deepspeed-pipeline": "steps: {n} loss: 2.5000 iter time (s): 2.000 samples/sec: 256.000",
}


def steps(framework, first, last):
    return "".join(LINES[framework].format(n=n, s=2 * (n - first)) + "\n"
                   for n in range(first, last + 1))


@pytest.mark.parametrize("framework", LINES)
def test_a_log_gives_the_pace_and_the_finish(railyard, node, framework):
    head = "Trainer is initialized with sequence length 2048, total steps 1000 (warmup 2)\n"
    node.run_job().write_text(head + "NCCL INFO noise\n" * 100_000 + steps(framework, 91, 100))
    before = time.time()
    [job] = once(railyard, node)["jobs"]
    assert (job["step"], job["total_steps"]) == (100, 1000)
    assert job["step_time_s"] == pytest.approx(2)
    assert job["loss"] == (None if framework == "deepspeed" else 2.5)
    finish = calendar.timegm(time.strptime(job["finish_at"], "%Y-%m-%dT%H:%M:%SZ"))
    assert before - 2 < finish - 900 * 2 < time.time() + 1
    assert job["started_at"] == "2026-03-01T10:00:00Z"


def test_a_job_without_an_end_has_no_finish(railyard, node):
    node.run_job().write_text("total steps 999999999999\n" + steps("torchtitan", 1, 5))
    [job] = once(railyard, node)["jobs"]
    assert (job["total_steps"], job["finish_at"]) == (999999999999, None)


def test_work_between_two_samples_is_not_idleness(railyard, node):
    node.set_gpus(7 * gpu() + gpu(busy=0, tensor=30))
    with node.agent(railyard.binary, *FAST) as agent:
        assert agent.becomes("busy")["reason"] == "1 of 8 GPUs at work"


def test_the_metrics_say_whose_they_are_and_are_always_utf8(railyard, node, design):
    log = node.write("job.log", steps("torchtitan", 1, 5).replace("2.5000", "inf"))
    job = "--job-log", log, "--job-name", os.fsdecode(b"caf\xe9")
    with node.agent(railyard.binary, *FAST, "--design", design, *job) as agent:
        eventually(lambda: 'job_loss{job_id="0",job_name="café",user=""} +Inf' in agent.page())
        assert 'railyard_agent_info{node_name="gpu001",cluster_name="train",' in agent.page()


def test_a_log_is_followed_through_rotation_and_restarts(railyard, node):
    log = node.run_job()

    def reaches(step):
        eventually(lambda: agent.metrics().get("railyard_job_last_step" + JOB) == step)

    with node.agent(railyard.binary, *FAST) as agent:
        text = steps("megatron", 1, 20)
        cut = text.rindex("20/") + 1
        log.write_text(text[:cut])
        reaches(19)
        with open(log, "a") as file:
            file.write(text[cut:])
        reaches(20)
        log.rename(log.with_suffix(".1"))
        log.write_text(steps("megatron", 21, 22))
        reaches(22)
        with open(log, "r+") as file:  # emptied and written past the old end, between two readings
            file.write(steps("megatron", 10, 11).replace("2.500000E+00", "nan") + "x" * 1000 + "\n")
        reaches(11)
        assert "railyard_job_loss" + JOB + " NaN" in agent.page()
        assert agent.metrics()["railyard_job_step_seconds" + JOB] == 2


def test_a_log_must_be_a_file_of_the_jobs_user(railyard, node):
    node.run_job(owner=os.getuid() + 1).write_text(steps("megatron", 1, 5))
    assert once(railyard, node)["jobs"][0]["step"] is None
    log = node.run_job()
    log.unlink()
    os.mkfifo(log)
    assert "not a regular file" in json.dumps(once(railyard, node)["sources"])


def test_a_job_outside_slurm_takes_its_length_from_the_design(railyard, node, design):
    os.utime(node.write("pods/a/0.log", steps("torchtitan", 1, 5)), (1, 1))
    node.write("pods/b/0.log", steps("torchtitan", 11, 15))
    [job] = once(railyard, node, "--design", design, f"--job-log={node.root}/pods/*/*.log")["jobs"]
    training = json.loads(design.read_text())["training"]
    each = training["global_batch_seqs"] * training["sequence_length"]
    assert (job["name"], job["step"], job["total_steps"]) == ("train", 15, -(-10**10 // each))


@pytest.mark.parametrize("identity", ["api_key_flags", "instance_flags"])
def test_the_state_reaches_oci_after_an_outage(railyard, node, tmp_path, identity):
    taken, refused = [], []

    def ingest(call):
        if len(refused) < 2:
            refused.append(call.json()["metricData"][0]["datapoints"])
            return 503, {"code": "ServiceUnavailable", "message": "later"}
        taken.extend(call.json()["metricData"])
        return 200, {"failedMetricsCount": 0, "failedMetrics": []}

    def idle_values():
        return {point["value"] for stream in list(taken) if stream["name"] == "NodeIdle"
                for point in stream["datapoints"]}

    node.set_gpus(8 * WORKING)
    with MockOci(tmp_path) as oci:
        oci.route("POST", "/20180401/metrics", ingest)
        flags = "--oci-compartment", COMPARTMENT, *getattr(oci, identity)()
        with node.agent(railyard.binary, *FAST, *flags):
            assert eventually(idle_values) == {0}
            node.set_gpus(8 * gpu())
            eventually(lambda: 1 in idle_values())
    assert not oci.rejected and len(taken[0]["datapoints"]) >= 2
    for stream in taken:
        assert (stream["namespace"], stream["compartmentId"]) == ("railyard", COMPARTMENT)
        assert stream["dimensions"]["node"] == "gpu001" and all(stream["dimensions"].values())
        stamp = time.strptime(stream["datapoints"][0]["timestamp"], "%Y-%m-%dT%H:%M:%SZ")
        assert abs(calendar.timegm(stamp) - time.time()) < 600


@pytest.mark.parametrize("flags, words", [
    (["--sources=nvlm"], "`nvml`"), (["--ignore=xid-faults"], "`xid-fault`"),
    (["--idle-below=5"], "at most"),
    (["--idle-after=soon"], "soon"), (["--requeue-hung"], "--check"), (["--node=gpu[1-9]"], "name"),
    (["--design=nowhere.json"], "nowhere.json"), (["--oci-region=x"], "--oci-compartment"),
])
def test_bad_flags_are_refused(railyard, node, flags, words):
    assert re.search(words, railyard.run("agent", "--once", *node.flags(), *flags, code=2).stderr)
