"""A cluster to reclaim: stand-in agents, Slurm and people, the mock OCI, and the real rclone."""

import contextlib
import json
import os
import subprocess
import time

import pytest

from mock_oci import LoopbackServer, MockOci

SPEC = {"name": "lab", "cluster": {"hosting": "oci", "offer": "BM.GPU.H100.8", "nodes": 2,
                                   "spare_nodes": 1, "pricing": "on-demand"}}
NODES = ["gpu001", "gpu002", "gpu003"]
STEPS = "notify wait recheck archive verify last-check terminate accepted reclaimed".split()
FILES = {"checkpoints/step-10/.metadata": b"index", "checkpoints/step-10/0.distcp": b"w" * 5000,
         "notes [v2]\n.txt": "é".encode(), "empty": b""}


def agent_text(state="idle", idle=7200, age=0, gpus=8, name=None, cluster="lab"):
    """What an agent serves. None leaves a figure out."""
    lines = [f'railyard_node_state{{state="{each}"}} {int(each == state)}'
             for each in ("busy", "idle", "hung", "faulty", "unknown")]
    figures = {"node_idle_seconds": idle, "gpu_sample_age_seconds": age, "node_gpus": gpus}
    lines += [f"railyard_{name} {value}" for name, value in figures.items() if value is not None]
    if name:
        lines.append(f'railyard_agent_info{{node_name="{name}",cluster_name="{cluster}"}} 1')
    return "# TYPE railyard_node_state gauge\n" + "\n".join(lines) + "\n"


def fill(workspace):
    for name, content in FILES.items():
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_bytes(content)
    (workspace / "latest").symlink_to("checkpoints/step-10")


def until(condition):
    """The limit only ends a test that has hung."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def codes(result):
    return [finding["code"] for finding in result["findings"]]


class World:
    """Each thing that the program asks of the world is an event, which `on_event` sees first."""

    def __init__(self, railyard, design, stack):
        self.railyard, self.design, self.stack = railyard, design, stack
        self.folder = folder = railyard.folder
        self.state, self.workspace, self.archive = (folder / n for n in ("state", "work", "store"))
        fill(self.workspace)
        self.events, self.notices, self.on_event = [], [], lambda event: None
        self.agents = {node: agent_text(name=node) for node in NODES}
        self.process = None
        self.serve()
        self.queue("")
        self.program("rclone", 'exec rclone "$@"', event="$1")
        self.program("release", f'echo "$RAILYARD_CLUSTER" >>{folder}/released')
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "USER": "ada",
                            "RCLONE_CONFIG": os.devnull}
        self.flags = {"--apply": True, "--state-dir": self.state, "--grace": "0",
                      "--agent-url": self.server.url + "/agents/{node}",
                      "--squeue": folder / "squeue", "--rclone": folder / "rclone",
                      "--notify-url-file": railyard.write("hook", self.server.url + "/secret\n"),
                      "--workspace-dir": self.workspace, "--archive": self.archive,
                      "--oci-cluster-network": self.network}
        self.credentials = self.oci.api_key_flags()

    def serve(self):
        self.server = self.stack.enter_context(LoopbackServer())
        self.server.route("GET", "/agents/(.+)", self.agent)
        self.server.route("GET", "/events/(.+)", lambda call: (200, self.happen(call.match[1])))
        self.server.route("POST", "/secret", self.notice)
        self.oci = self.stack.enter_context(MockOci(self.folder))
        self.network = self.oci.add_network("lab", len(NODES))
        self.oci.route("GET", ".*/clusterNetworks/(.+)", self.describe)
        self.oci.route("DELETE", ".*/clusterNetworks/(.+)", self.terminate)

    def happen(self, event):
        self.events.append(event)
        self.on_event(event)
        return ""

    def agent(self, call):
        text = self.agents[call.match[1]]
        if call.match[1] == NODES[0]:
            self.happen("agent")
        return (200, text) if isinstance(text, str) else text

    def notice(self, call):
        self.notices.append(call.json())
        return 200, self.happen("notice")

    def describe(self, call):
        self.happen("describe")
        return self.oci.get_network(call)

    def terminate(self, call):
        self.happen("terminate")
        if self.process and self.process.returncode is not None:
            return None  # the request died with its sender
        reply = self.oci.terminate(call)
        self.happen("terminated")
        return reply

    def program(self, name, body, event=None):
        script = (f"#!/bin/bash\nexec 3<>/dev/tcp/127.0.0.1/{self.server.port}\n"
                  f"printf 'GET /events/%s HTTP/1.0\\r\\n\\r\\n' {event or name} >&3\n"
                  f"cat <&3 >/dev/null\n{body}\n")
        self.railyard.write(name + ".new", script).chmod(0o755)
        (self.folder / (name + ".new")).replace(self.folder / name)

    def queue(self, listing):
        self.program("squeue", f"printf '{listing}'")

    def use_command(self):
        self.flags |= {"--oci-cluster-network": None, "--release-command": self.folder / "release"}

    def at(self, step, action):
        """Acts at the first event of a step."""
        def watch(_):
            if self.steps()[-1:] == [step]:
                self.on_event = lambda event: None
                action()
        self.on_event = watch

    def start(self, *more):
        words = [self.railyard.binary, "reclaim", self.design, *self.credentials, *more]
        for flag, value in self.flags.items():
            words += [] if value is None else [flag] if value is True else [flag, value]
        with open(self.folder / "log", "ab") as log:
            process = subprocess.Popen(list(map(str, words)), env=self.environment, text=True,
                                       cwd=self.folder, stdout=subprocess.PIPE, stderr=log)
        self.stack.callback(lambda: (process.kill(), process.communicate()))
        self.process = process
        return process

    def finish(self, process, code):
        output = process.stdout.read()
        assert process.wait() == code, output + self.log()
        return json.loads(output)

    def run(self, *more, code=0):
        return self.finish(self.start("--json", *more), code)

    def refuses(self, *expected, code=5):
        result = self.run(code=code)
        assert codes(result) == list(expected)
        assert not self.releases()
        return result["findings"][0]["message"]

    def control(self, *words, code=0):
        return self.railyard.json("reclaim", "--state-dir", self.state, *words, code=code)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log(self):
        return (self.folder / "log").read_text()

    def steps(self):
        journal = self.state / "journal.jsonl"
        lines = journal.read_text().split("\n")[:-1] if journal.exists() else []
        return [json.loads(line)["step"] for line in lines]

    def releases(self):
        by_command = self.folder / "released"
        return self.oci.terminated + (by_command.read_text().split() if by_command.exists() else [])


@pytest.fixture(scope="module", name="saved_design")
def saved_design_fixture(module_railyard):
    module_railyard.run("plan", module_railyard.write("spec.json", SPEC), "-o", "design.json")
    return module_railyard.folder / "design.json"


@pytest.fixture(name="world")
def world_fixture(railyard, saved_design):
    with contextlib.ExitStack() as stack:
        yield World(railyard, saved_design, stack)
