"""A folder that stands for a GPU node. Its flags point every one of the agent's sources there."""

import contextlib
import json
import re
import shutil
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Any, Callable, Iterator

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
XID = "4,{0},{0}000,-;NVRM: Xid (PCI:0000:9b:00): {1}, pid=1, name=python, something\n"


def build_nvml(folder: Path, *options: str) -> Path:
    library = folder / "libnvidia-ml.so.1"
    source = Path(__file__).with_name("stand_in_nvml.cpp")
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", *options, source, "-o", library],
                   check=True)
    return library


def gpu(busy: int = 0, memory: int = 0, tensor: int = 0, status: int = 0, mig: int = 0,
        uncorrected: int = 0, remap_failed: int = 0, gib: int = 80) -> str:
    return f"{status} {busy} {memory} {tensor} {mig} {uncorrected} {remap_failed} {gib}\n"


WORKING, SPINNING = gpu(98, 40, 55), gpu(100)


def eventually(condition: Callable[[], Any]) -> Any:
    """The first true value. The limit only ends a test that has hung."""
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.03)
    return value


class RunningAgent:
    def __init__(self, process: subprocess.Popen[bytes], log: Path):
        self.process, self.log = process, log

        def address() -> list[str]:
            assert process.poll() is None, log.read_text()
            return re.findall(r"metrics are at (\S+)metrics", log.read_text())

        self.url = eventually(address)[0]

    def page(self, path: str = "metrics") -> str:
        with DIRECT.open(self.url + path, timeout=60) as reply:
            return str(reply.read().decode())

    def status(self) -> Any:
        return json.loads(self.page("status"))

    def until(self, condition: Callable[[Any], Any]) -> Any:
        return eventually(lambda: condition(status := self.status()) and status)

    def becomes(self, state: str) -> Any:
        return self.until(lambda status: status["state"] == state)

    def metrics(self) -> dict[str, float]:
        samples = [line.rsplit(" ", 1) for line in self.page().splitlines() if line[0] != "#"]
        return {name: float(value) for name, value in samples}


class Node:
    """Healthy, with eight quiet GPUs and eight ports at 400 Gb/s."""

    def __init__(self, root: Path, library: Path, name: str = "gpu001"):
        self.root, self.name, self.dcgm_url = root, name, "http://127.0.0.1:1/metrics"
        self.write("proc/mounts", "/dev/sda1 / ext4 rw 0 0\nnas:/x /mnt/shared nfs rw 0 0\n")
        shutil.copy(library, root)
        self.boot("first")
        self.set_gpus(8 * gpu())
        for index in range(8):
            self.set_port(index)

    def write(self, name: str, text: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name(".partial").write_text(text)
        return path.with_name(".partial").replace(path)

    def program(self, name: str, script: str) -> None:
        self.write(f"{name}.new", f'#!/bin/bash\ncd "${{0%/*}}"\n{script}\n').chmod(0o755)
        (self.root / f"{name}.new").replace(self.root / name)

    def boot(self, boot_id: str) -> None:
        self.write("proc/sys/kernel/random/boot_id", boot_id + "\n")
        self.write("kmsg", "")

    def log_xid(self, code: int) -> None:
        with open(self.root / "kmsg", "a") as log:
            log.write(XID.format(time.monotonic_ns(), code))

    def set_gpus(self, lines: str) -> None:
        self.write("gpus", lines)

    def set_port(self, index: int, state: str = "4: ACTIVE", gbps: int = 400) -> None:
        files = {"state": state, "rate": f"{gbps} Gb/sec (4X NDR)", "counters/link_downed": "2",
                 "counters/symbol_error": "N/A (no PMA)"}
        for name, text in files.items():
            self.write(f"sys/class/infiniband/mlx5_{index}/ports/1/{name}", text + "\n")

    def flags(self, own_slurm: bool = True) -> list[str]:
        places = {"nvml": "libnvidia-ml.so.1", "nvidia-smi": "nvidia-smi", "amd-smi": "amd-smi",
                  "kernel-log": "kmsg", "sysfs-dir": "sys", "procfs-dir": "proc",
                  "state-file": "state/check.json"}
        if own_slurm:
            places |= {"squeue": "squeue", "scontrol": "scontrol"}
        return [f"--dcgm-url={self.dcgm_url}",
                *(f"--{flag}={self.root / path}" for flag, path in places.items())]

    @contextlib.contextmanager
    def agent(self, program: str, *options: Any, own_slurm: bool = True,
              port: int = 0) -> Iterator[RunningAgent]:
        log = self.root / "agent.log"
        command = [program, "agent", f"--port={port}", f"--node={self.name}",
                   *self.flags(own_slurm), *map(str, options)]
        with open(log, "wb") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output)
        try:
            yield RunningAgent(process, log)
            process.terminate()
            assert process.wait(60) == 0, log.read_text()
        finally:
            process.kill()
            process.wait()

    def run_job(self, name: str = "train", gpus: str = "0-7", owner: int | None = None) -> Path:
        """Gives stand-ins for Slurm one running job, and returns its log."""
        log = self.write("job.log", "")
        uid = log.stat().st_uid if owner is None else owner
        self.write("jobs", f"7|2026-03-01T10:00:00|{uid}|ada\n")
        self.write("job", f"JobId=7 JobName={name}\n   BatchHost={self.name}\n"
                          f"     Nodes={self.name} CPU_IDs=0-7 Mem=0 GRES=gpu:h100:8(IDX:{gpus})\n"
                          f"   StdOut={log}\n")
        self.start_slurm()
        return log

    def start_slurm(self) -> None:
        self.set_in_slurm("IDLE")
        self.program("squeue", "[[ ! -e jobs ]] || cat jobs")
        self.program("scontrol", """case $* in
            *"show job"*) cat job ;;
            "show node"*) cat node ;;
            *state=drain*) printf ' State=IDLE+DRAIN A=1\\n Reason=%s [u@t]\\n' "${4#*=}" >node ;;
            *state=resume) echo ' State=IDLE A=1' >node ;;
            requeue*) echo "$2" >>requeued ;;
            *) exit 1 ;;
            esac""")

    def set_in_slurm(self, state: str, reason: str = "") -> None:
        self.write("node", f"NodeName={self.name}\n   State={state} ThreadsPerCore=1\n"
                   + (reason and f"   Reason={reason} [root@2026-03-01T10:00:00]\n"))
