"""From the GPUs' readings to OCI: real agents, Prometheus, Alertmanager and rclone, with the
generated files and the command line of the generated unit. Only the waits are shortened."""

import contextlib
import json
import os
import re
import shlex
import urllib.request

import pytest
from mock_oci import LoopbackServer, MockOci
from reclaim_world import FILES, NODES, SPEC, STEPS, World, fill
from rig import daemon, run, wait_for
from slurm_cluster import NO_NODES, SlurmCluster

SMI_HEADER = ("index, utilization.gpu [%], utilization.memory [%], memory.total [MiB], "
              "mig.mode.current, ecc.errors.uncorrected.volatile.total\n")
# The exporter shows every GPU idle throughout, so the alert fires whatever the agents say.
EXPORTER = "".join(f'DCGM_FI_DEV_GPU_UTIL{{gpu="{gpu}"}} 0\n' for gpu in range(8))


class Chain:
    def __init__(self, railyard, stack):
        self.railyard, self.stack, self.home = railyard, stack, railyard.folder
        self.folder, _ = railyard.emit("monitoring", SPEC)
        self.addresses = {node: f"127.0.0.{11 + index}" for index, node in enumerate(NODES)}
        hosts = "".join(f"{address} {node}\n" for node, address in self.addresses.items())
        railyard.write("hosts", "127.0.0.1 localhost\n" + hosts)
        run("mount", "--bind", self.home / "hosts", "/etc/hosts")
        stack.callback(run, "umount", "--lazy", "/etc/hosts")
        self.agents = {}
        self.oci = stack.enter_context(MockOci(self.home))
        self.network = self.oci.add_network("lab", len(NODES))
        fill(self.home / "work")

    def spawn(self, name, *command, **options):
        return self.stack.enter_context(daemon(*command, log=self.home / f"{name}.log", **options))

    def edit(self, name, pattern, replacement):
        text, count = re.subn(pattern, replacement, (self.folder / name).read_text())
        assert count, (name, pattern)
        (self.folder / name).write_text(text)

    def set_gpus(self, node, last):
        """Seven GPUs are idle, and the last shows this."""
        rows = [f"{gpu}, {use}, {use}, 81559 MiB, Disabled, 0\n"
                for gpu, use in enumerate(["0 %"] * 7 + [last])]
        self.railyard.write("draft", SMI_HEADER + "".join(rows)).replace(self.home / f"{node}.csv")

    def start_agent(self, node):
        tool = self.railyard.write(f"{node}-smi", f"#!/bin/sh\ncat {self.home}/{node}.csv\n")
        tool.chmod(0o755)
        self.agents[node] = self.spawn(
            node, self.railyard.binary, "agent", "--node", node, "--host", self.addresses[node],
            "--gpus", 8, "--sources", "nvidia-smi", "--nvidia-smi", tool, "--interval", "1s",
            "--idle-after", "2s")

    def start_monitoring(self):
        for node, address in self.addresses.items():
            exporter = self.stack.enter_context(LoopbackServer(address, 9400))
            exporter.route("GET", "/metrics", lambda call: (200, EXPORTER))
        self.edit("prometheus.yml", "30s", "1s")
        self.edit("rules.yml", r"(ClusterIdle\W+expr:.*\s+for:) .*", r"\1 1s")
        self.edit("alertmanager.yml", r"( +)repeat_interval: \W?10m\W?\n",
                  r"\1repeat_interval: 2s\n\1group_interval: 1s\n\1group_wait: 0s\n")
        self.edit("alertmanager.yml", "/etc/railyard", str(self.home))
        self.spawn("alertmanager", "prometheus-alertmanager", "--cluster.listen-address=",
                   f"--config.file={self.folder}/alertmanager.yml",
                   f"--storage.path={self.home}/am")
        self.spawn("prometheus", "prometheus", f"--config.file={self.folder}/prometheus.yml",
                   f"--storage.tsdb.path={self.home}/series")

    def start_service(self, line):
        """As systemd would, with the `line`th OPTIONS of reclaim.env."""
        unit = (self.folder / "railyard-reclaim.service").read_text()
        unit = unit.replace("\\\n", " ").replace("/etc/railyard", str(self.home))
        commands = dict(re.findall(r"^(ExecStart\w*)=(.*)", unit, re.M))
        run(*shlex.split(commands["ExecStartPre"]))
        settings = (self.folder / "reclaim.env").read_text()
        options = re.findall(r"^#?OPTIONS=(.*)", settings, re.M)[line]
        options = options.replace("REMOTE:BUCKET", str(self.home / "store"))
        self.oci.rotate_certificate()
        path = f"{os.path.dirname(self.railyard.binary)}:{os.environ['PATH']}"
        return self.spawn(
            "reclaim", *shlex.split(commands["ExecStart"].replace("$OPTIONS", options)),
            *self.oci.address_flags(), "--state-dir", self.home / "state", "--squeue", "true",
            "--workspace-dir", self.home / "work", "--idle-after", "2s", "--grace", "1s",
            env={"PATH": path, "RCLONE_CONFIG": os.devnull})

    def expect(self, words):
        """A new line of the service's log."""
        log = self.home / "reclaim.log"
        seen = len(log.read_text())
        try:
            wait_for(lambda: words in log.read_text()[seen:], words)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{log.read_text()[-3000:]}") from None


def alerts():
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            "http://127.0.0.1:9093/api/v2/alerts") as answer:
        return {alert["labels"]["alertname"]: {each["name"] for each in alert["receivers"]}
                for alert in json.load(answer)}


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


def test_each_doubt_keeps_the_cluster_and_an_idle_one_goes_once(railyard, stack):
    chain = Chain(railyard, stack)
    first, second, spare = NODES
    for node in NODES:
        chain.set_gpus(node, "0 %")
        chain.start_agent(node)
    service = chain.start_service(0)
    assert (chain.home / "reclaim-token").stat().st_mode & 0o777 == 0o640
    chain.start_monitoring()
    chain.expect("would be reclaimed")
    assert alerts()["ClusterIdle"] == {"reclaim", "ticket"} and not chain.oci.calls

    # Each doubt is seen alone, and the next one comes before it is put right.
    chain.set_gpus(first, "97 %")
    chain.expect("lab is kept: 1 node reported being busy: gpu001.")
    service.terminate()
    service.wait()
    chain.start_service(1)
    chain.expect("lab is kept: 1 node reported being busy: gpu001.")
    chain.agents[spare].kill()
    chain.set_gpus(first, "0 %")
    chain.expect("lab is kept: 1 node gave no report: gpu003.")
    chain.set_gpus(second, "[N/A]")
    chain.start_agent(spare)
    chain.expect("lab is kept: 1 node gave no reading that shows idleness: gpu002.")
    assert "ReclaimPlanned" not in alerts()

    archive = chain.home / "store/workspace"
    archive.mkdir(parents=True)
    (archive / "checkpoints").write_text("a file in the way of a folder")
    chain.set_gpus(second, "0 %")
    chain.expect("Reclaiming lab failed: the workspace was not archived")
    assert not chain.oci.terminated

    (archive / "checkpoints").unlink()
    chain.expect("lab was reclaimed before")
    assert chain.oci.terminated == [chain.network] and not chain.oci.rejected
    assert {name: (archive / name).read_bytes() for name in FILES} == FILES
    journal = (chain.home / "state/journal.jsonl").read_text().splitlines()
    assert [json.loads(line)["step"] for line in journal][-len(STEPS):] == STEPS
    for event in "Planned", "Failed", "Done":
        assert alerts()[f"Reclaim{event}"] == {"page"}


def test_a_real_squeue_shows_a_hidden_job_and_fails_without_its_controller(railyard, stack):
    folder, _ = railyard.emit("slurm", SPEC)
    world = World(railyard, "design.json", stack)
    world.flags |= {"--apply": None, "--squeue": None}
    world.environment["SQUEUE_USERS"] = "nobody"
    with SlurmCluster(folder, overrides=NO_NODES + "MessageTimeout=2\n") as cluster:
        cluster.start_controller()
        job = cluster.submit("--hold", "--wrap=true")
        assert f"`{job} PENDING`" in world.refuses("jobs-in-queue")
        run("scancel", job)
        assert world.run()["verdict"] == "would-reclaim"
        cluster.slurmctld.kill()
        world.refuses("queue-unreadable", code=1)


@pytest.mark.parametrize("point", ["work", "store"])
def test_a_mount_point_is_neither_the_workspace_nor_the_archive(railyard, stack, point):
    railyard.run("plan", railyard.write("spec.json", SPEC), "-o", "design.json")
    world = World(railyard, "design.json", stack)
    table = railyard.write("fstab", f"nas:/export {world.folder / point} nfs hard 0 0\n")
    run("mount", "--bind", table, "/etc/fstab")
    stack.callback(run, "umount", "/etc/fstab")
    assert "is not mounted" in world.refuses("tier-unreachable", code=1)
