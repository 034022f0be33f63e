"""The playbook, checked by Ansible's own tools and run on stand-in hosts."""

import json
import os
import re
import shlex

import pytest
from rig import run
from stand_in_host import Host

SOURCE = "nas:/{{ 7 * 7 }} {% raw %} $(id) 'q'"


@pytest.fixture
def folder(railyard):
    spec = {"cluster": {"hosting": "owned", "gpu": "h100-sxm", "nodes": 2}}
    return railyard.emit("hosts", {**spec, "deploy": {"shared_source": SOURCE}})[0]


def ansible(folder, *command):
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "HOME": str(folder.parent)}
    with open(os.devnull) as nothing:
        return run(*command, cwd=folder, env=environment, stdin=nothing)


def stand_in(folder, name):
    """Ansible reaches a stand-in host through a Python that runs with its PATH."""
    host = Host(folder.parent / name)
    python = host.root / "python"
    settings = " ".join(f"{key}={shlex.quote(value)}" for key, value in host.environment.items())
    python.write_text(f'#!/bin/sh\n{settings} exec /usr/bin/python3 "$@"\n')
    python.chmod(0o755)
    (folder / "host_vars").mkdir(exist_ok=True)
    (folder / f"host_vars/{name}.json").write_text(json.dumps({
        "ansible_connection": "local", "ansible_become": False,
        "ansible_python_interpreter": str(python), "railyard_home": f"{host.root}/opt/railyard",
        "railyard_munge_key": f"{folder.parent}/mgmt01/etc/munge/munge.key",
    }))
    return host


def test_the_playbook_is_clean(folder):
    assert ansible(folder, "ansible-playbook", "--syntax-check", "playbook.yaml").stderr == ""
    options = "--offline", "--strict", "--profile=production"
    ansible(folder, "ansible-lint", *options, "playbook.yaml")


def test_a_second_run_changes_nothing(folder):
    controller, node = stand_in(folder, "mgmt01"), stand_in(folder, "gpu001")
    command = "ansible-playbook", "playbook.yaml", "--limit", "slurm_controller:gpu_nodes[0]"
    (folder / "railyard.deb").write_text("#!/bin/sh\n")
    first = ansible(folder, *command).stdout
    assert "railyard-agent" in node.lines("active")
    assert (controller.root / "bin/railyard").exists()
    assert "prometheus" in controller.lines("active")
    assert "2 blank drives" in first
    assert "slurmctld" in controller.lines("active") and "slurmd" in node.lines("active")
    keys = [(host.root / "etc/munge/munge.key").read_bytes() for host in (controller, node)]
    assert keys[0] == keys[1]
    table = (node.root / "etc/fstab").read_text()
    assert SOURCE.replace(" ", "\\040") + " /mnt/shared nfs" in table
    assert re.findall(r"changed=(\d+)", ansible(folder, *command).stdout) == ["0", "0"]
