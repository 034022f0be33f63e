"""A real Slurm cluster from an emitted folder, with each node in namespaces of its own.

The configuration keeps its host names, ports and paths. Each node has its daemons' folders and a
scratch folder to itself, and can be lost with them. Every other file is shared.
"""

import contextlib
import os
import re
import shutil
import signal
import stat
import tempfile
import time
from pathlib import Path

from rig import daemon, run, wait_for

# In slurm.conf, where nodes run. A small host claims a node's cores and memory, nodes keep
# out of each other's files, and the host's own cgroups are left alone.
NODE_OVERRIDES = """
SlurmdParameters=config_overrides
SlurmdPidFile=/run/slurmd-%n.pid
TmpFS=/var/lib/slurm/slurmd
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SchedulerParameters=batch_sched_delay=0,sched_interval=1
"""
# For a controller alone, which then takes every node to be idle and never misses one.
NO_NODES = "\nSlurmdTimeout=0\n"
PRIVATE_FOLDERS = ("/var/lib/slurm/slurmd", "/var/log/slurm", "/tmp/ray")
ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}
DEVICES = {"null": (1, 3), "zero": (1, 5), "random": (1, 8), "urandom": (1, 9)}


class SlurmCluster(contextlib.ExitStack):
    """Use it in `with`, and call `start`. One can exist at a time."""

    def __init__(self, folder, scratch="/mnt/scratch", overrides=NODE_OVERRIDES):
        super().__init__()
        self.folder, self.scratch_path, self.overrides = Path(folder), Path(scratch), overrides
        conf = (self.folder / "slurm.conf").read_text()
        self.controller = re.search(r"^SlurmctldHost=(\S+)", conf, re.M)[1]
        self.hostlist = re.search(r"^NodeName=(?!DEFAULT)(\S+)", conf, re.M)[1]
        self.nodes, self.slurmd, self.slurmctld = [], {}, None

    def __enter__(self):
        super().__enter__()
        self.root = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="slurm-rig-")))
        self.root.chmod(0o755)
        for path in ("/run", "/mnt", "/var/lib/slurm", "/var/log/slurm", "/etc/slurm"):
            self.mount("-t", "tmpfs", "-o", "mode=755", "none", path)
        for path in ("/var/lib/slurm/slurmctld", "/var/lib/slurm/slurmd", "/var/log/slurm"):
            run("install", "-d", "-o", "slurm", path)
        self.make_devices()
        self.configure()
        self.make_network()
        Path("/run/munge").mkdir()
        run("mungekey", "--create", "--keyfile=/run/munge/key")
        self.spawn("munged", "munged", "--foreground", "--key-file=/run/munge/key",
                   "--seed-file=/run/munge/seed")
        wait_for(lambda: run("munge", "-n", code=None).returncode == 0, "munged")
        return self

    def mount(self, *arguments):
        run("mount", *arguments)
        self.callback(run, "umount", "--lazy", arguments[-1])

    def spawn(self, name, *command, **options):
        return self.enter_context(daemon(*command, log=self.root / f"{name}.log", **options))

    def configure(self):
        for name in ("gres.conf", "cgroup.conf", "topology.conf"):
            shutil.copy(self.folder / name, "/etc/slurm")
        conf = (self.folder / "slurm.conf").read_text()
        # Every command would complain of a key that came twice.
        for key in re.findall(r"^\w+=", self.overrides, re.M):
            conf = conf.replace(f"\n{key}", f"\n#{key}")
        if self.overrides == NO_NODES:
            conf = conf.replace("\nNodeName=DEFAULT ", "\nNodeName=DEFAULT State=IDLE ")
        Path("/etc/slurm/slurm.conf").write_text(conf + self.overrides)

    def make_devices(self):
        self.mount("-t", "tmpfs", "-o", "mode=755", "none", "/dev")
        gpus = {f"nvidia{gpu}": DEVICES["null"] for gpu in range(8)}
        for name, numbers in (DEVICES | gpus).items():
            os.mknod(f"/dev/{name}", stat.S_IFCHR, os.makedev(*numbers))
            os.chmod(f"/dev/{name}", 0o666)
        os.symlink("/proc/self/fd", "/dev/fd")
        run("mkdir", "-m", "1777", "/dev/shm")

    @staticmethod
    def address(index):
        return f"10.77.{index // 250 + 1}.{index % 250 + 1}"

    def make_network(self):
        run("hostname", self.controller)
        hosts = Path("/run/hosts")
        hosts.write_text(f"127.0.0.1 localhost\n10.77.0.1 {self.controller}\n")
        self.mount("--bind", hosts, "/etc/hosts")
        self.nodes = run("scontrol", "show", "hostnames", self.hostlist).stdout.split()
        with hosts.open("a") as file:
            file.writelines(f"{self.address(i)} {node}\n" for i, node in enumerate(self.nodes))
        run("ip", "link", "add", "br0", "type", "bridge")
        self.callback(run, "ip", "link", "delete", "br0")
        run("ip", "addr", "add", "10.77.0.1/16", "dev", "br0")
        run("ip", "link", "set", "br0", "up")

    def start(self):
        """The controller and every node."""
        self.start_controller()
        for node in self.nodes:
            self.start_node(node)
        wait_for(lambda: set(self.node_states().values()) == {"idle"}, "idle nodes")
        return self

    def start_controller(self):
        """Returns the path of this start's log. One that is running is stopped first."""
        if self.slurmctld:
            self.slurmctld.terminate()
            self.slurmctld.wait()
        log = self.root / "slurmctld.log"
        log.unlink(missing_ok=True)
        self.slurmctld = self.spawn("slurmctld", "slurmctld", "-D")

        def answers():
            assert self.slurmctld.poll() is None, log.read_text()
            return "Running as primary" in log.read_text()

        wait_for(answers, "slurmctld")
        run("sinfo")
        return log

    def scratch(self, node):
        """Where the rig sees what the node has at its scratch path."""
        return self.root / node / "scratch"

    def start_node(self, node):
        index = self.nodes.index(node)
        link = f"node{index}"
        run("ip", "netns", "add", node)
        run("ip", "link", "add", link, "type", "veth", "peer", "name", "eth0", "netns", node)
        self.callback(run, "ip", "link", "delete", link, code=None)
        self.callback(self.end_processes, node)
        run("ip", "link", "set", link, "master", "br0", "up")
        run("ip", "-n", node, "addr", "add", f"{self.address(index)}/16", "dev", "eth0")
        for device in ("eth0", "lo"):
            run("ip", "-n", node, "link", "set", device, "up")
        private = {self.scratch(node): self.scratch_path}
        private |= {self.root / node / path.lstrip("/"): Path(path) for path in PRIVATE_FOLDERS}
        for folder in (*private, *private.values()):
            folder.mkdir(parents=True, exist_ok=True)
        script = ('hostname "$0"; while (($#)); do mount --bind "$1" "$2"; shift 2; done;'
                  "slurmd -D; exit")  # the shell stays, to reap orphans
        self.slurmd[node] = self.spawn(
            node, "nsenter", f"--net=/run/netns/{node}", "unshare", "--uts", "--pid", "--fork",
            "--mount-proc", "bash", "-ec", script, node,
            *(path for pair in private.items() for path in pair))

    @staticmethod
    def end_processes(node):
        """Those in the node's network namespace, all of which its slurmd started."""
        for process in run("ip", "netns", "pids", node).stdout.split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(process), signal.SIGKILL)

    def lose_node(self, node):
        """As a power cut does. The controller is told, which spares the rig its timeout."""
        self.end_processes(node)
        shutil.rmtree(self.scratch(node))
        run("scontrol", "update", f"nodename={node}", "state=down", "reason=rig")

    def node_states(self):
        lines = run("sinfo", "--noheader", "--Node", "--format=%N %T").stdout.splitlines()
        return dict(line.split() for line in lines)

    def submit(self, *arguments, **environment):
        """Runs sbatch in the emitted folder, and returns the job's id."""
        done = run("sbatch", "--parsable", *arguments, cwd=self.folder,
                   env=os.environ | {name: str(value) for name, value in environment.items()})
        return done.stdout.strip()

    def job(self, job):
        """The fields of `scontrol show job`."""
        return dict(re.findall(r"(\S+?)=(\S*)", run("scontrol", "show", "job", job).stdout))

    def job_nodes(self, job):
        return run("scontrol", "show", "hostnames", self.job(job)["NodeList"]).stdout.split()

    def log(self, job):
        return "".join(path.read_text() for path in self.folder.glob(f"*-{job}.log"))

    def wait(self, job, until=lambda: False, seconds=180):
        """Until the job has ended or `until()` holds. Skips the two minutes' wait of a requeue."""
        def reached():
            fields = self.job(job)
            if fields["JobState"] == "PENDING" and fields["Reason"] == "BeginTime":
                # slurmd refuses a start in the second in which it revoked the job's last one.
                time.sleep(1.1)
                run("scontrol", "update", f"jobid={job}", "starttime=now", code=None)
            return (fields["JobState"] in ENDED or until()) and fields

        try:
            return wait_for(reached, f"job {job}", seconds)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.job(job)}\n{self.log(job)}") from None
