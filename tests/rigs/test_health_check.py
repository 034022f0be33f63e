"""The agent and its health check under a real Slurm, from the generated files.

Each node's GPUs, ports and kernel log are a stand-in folder.
"""

import os
import re
import shutil
from pathlib import Path

import pytest
from rig import run, wait_for
from slurm_cluster import NODE_OVERRIDES, SlurmCluster
from stand_in_node import SPINNING, WORKING, Node, build_nvml, gpu

SPEC = {"name": "rig", "cluster": {"node": "dgx-h100", "nodes": 2, "spare_nodes": 1}}
# Logs steps as torchtitan does until the file `hang` appears, and ends well when it starts again.
TRAINER = """
[ -z "$SLURM_RESTART_COUNT" ] || exit 0
for step in $(seq 10000); do
  [ -e hang ] || echo "[titan] $(date '+%F %T,%3N') - root - INFO - step: $step  loss: 2.5"
  sleep 0.2
done
"""


@pytest.fixture(scope="module")
def rig(module_railyard):
    home = module_railyard.folder
    folder, _ = module_railyard.emit("slurm", SPEC)
    library = build_nvml(home)
    often = "HealthCheckInterval=2\nHealthCheckNodeState=ANY\n"
    with SlurmCluster(folder, overrides=NODE_OVERRIDES + often) as cluster:
        nodes = {name: Node(home / name, library, name) for name in cluster.nodes}
        for path in "/usr/local/sbin", "/etc/default":
            cluster.mount("-t", "tmpfs", "none", path)
        os.symlink(module_railyard.binary, "/usr/local/sbin/railyard")
        flags = " ".join(nodes["gpu001"].flags(own_slurm=False))
        flags = flags.replace("gpu001", "$SLURMD_NODENAME")
        Path("/etc/default/railyard-agent").write_text(
            f'DESIGN={home}/design.json\nAGENT_OPTIONS="{flags}"\n')
        shutil.copy(folder / "health.sh", "/etc/slurm")
        yield cluster.start(), nodes


def reason(name):
    return run("sinfo", "--noheader", f"--nodes={name}", "--format=%E").stdout.strip()


def becomes(cluster, name, state):
    wait_for(lambda: cluster.node_states()[name] == state, f"{name} to be {state}")


def await_checks(node, count):
    """Each check replaces the state file."""
    for _ in range(count):
        before = (node.root / "state/check.json").stat().st_mtime_ns
        wait_for(lambda: (node.root / "state/check.json").stat().st_mtime_ns != before, "a check")


def test_nodes_are_drained_and_only_our_own_are_returned(rig):
    cluster, nodes = rig
    nodes["gpu001"].log_xid(79)
    nodes["gpu002"].set_gpus(7 * gpu())
    for name in "gpu001", "gpu002":
        becomes(cluster, name, "drained")
    assert reason("gpu001").startswith("railyard: Xid 79 on 0000:9b:00")
    assert reason("gpu002") == "railyard: 7 of 8 GPUs found"
    assert cluster.wait(job := cluster.submit("--wrap=true"))["JobState"] == "COMPLETED"
    assert cluster.job_nodes(job) == ["gpu003"]

    run("scontrol", "update", "nodename=gpu002", "state=drain", "reason=new board on order")
    nodes["gpu002"].set_gpus(8 * gpu())
    nodes["gpu001"].boot("second")
    becomes(cluster, "gpu001", "idle")
    await_checks(nodes["gpu002"], 3)
    assert (cluster.node_states()["gpu002"], reason("gpu002")) == ("drained", "new board on order")
    run("scontrol", "update", "nodename=gpu002", "state=resume")
    becomes(cluster, "gpu002", "idle")


def test_a_job_is_watched_and_requeued_once_it_hangs_and_the_check_may(rig, module_railyard):
    cluster, nodes = rig
    node = nodes["gpu001"]
    node.set_gpus(6 * WORKING + 2 * gpu())
    (cluster.folder / "trainer.sh").write_text("#!/bin/sh" + TRAINER)
    job = cluster.submit("--nodelist=gpu[001-002]", "--gpus-per-node=6", "--requeue",
                         '--job-name=a "b"', "--output=train-%j.log", "trainer.sh")
    home = module_railyard.folder
    options = "--interval=0.3s", "--hung-after=2s", "--design", home / "design.json"
    # A check asks the agent on its own node's loopback.
    inside = home / "inside"
    enter = "nsenter --net=/run/netns/gpu001"
    inside.write_text(f'#!/bin/sh\nexec {enter} {module_railyard.binary} "$@"\n')
    inside.chmod(0o755)
    with node.agent(inside, *options, "--host=0.0.0.0", own_slurm=False, port=9410) as agent:
        agent.url = f"http://{cluster.address(0)}:9410/"
        [seen] = agent.until(lambda now: now["jobs"] and now["jobs"][0]["step_time_s"])["jobs"]
        assert (seen["id"], seen["name"], seen["user"]) == (job, 'a "b"', "root")
        assert seen["gpus"] == list(range(6)) and seen["loss"] == 2.5
        node.log_xid(13)
        wait_for(lambda: "xids_total" in agent.page(), "the Xid")
        assert run("promtool", "check", "metrics", input=agent.page()).stderr == ""

        (cluster.folder / "hang").touch()
        node.set_gpus(6 * SPINNING + 2 * gpu())
        agent.becomes("hung")
        await_checks(node, 2)
        assert cluster.job(job)["Restarts"] == "0"
        with open("/etc/default/railyard-agent", "a") as file:
            file.write("CHECK_OPTIONS=--requeue-hung\n")
        fields = cluster.wait(job)
    assert (fields["JobState"], fields["Restarts"]) == ("COMPLETED", "1")


def test_systemd_takes_the_unit_and_finds_it_confined(rig, railyard):
    unit = railyard.emit("monitoring", SPEC)[0] / "railyard-agent.service"
    assert "railyard-agent" not in run("systemd-analyze", "verify", unit).stderr
    report = run("systemd-analyze", "security", "--offline=true", unit).stdout
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", report)[1]) < 3
