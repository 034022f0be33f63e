"""The scripts that cloud-init and Ansible share, run on a stand-in host."""

import base64
import json
import os
import signal
import subprocess

import pytest
from checkpoint_files import digest, eventually, save
from stand_in_host import FSTAB, Host, real

ODD = "/mnt/a b/$(touch x)`id` ${y} 'q' \"r\" #%s \\040 {{ z }}"
KEY = bytes(range(64))


def prepare(railyard, cluster=None, source="nas:/export", **deploy):
    """The folder `node` of a host that has been given its files."""
    spec = {"cluster": cluster or {"hosting": "owned", "gpu": "h100-sxm", "nodes": 4}}
    folder, _ = railyard.emit("hosts", {**spec, "deploy": deploy})
    (folder / "node/site.env").write_text(f"SHARED_SOURCE='{source}'\n")
    (folder / "munge.base64").write_bytes(base64.b64encode(KEY))
    return folder / "node"


def add_setting(node, line):
    with open(node / "site.env", "a") as file:
        file.write(line + "\n")


def mounts(host):
    """As util-linux reads them."""
    listed = subprocess.check_output(["findmnt", "--json", "--tab-file", host.root / "etc/fstab"])
    return {entry["target"]: entry for entry in json.loads(listed)["filesystems"]}


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "host")


@pytest.fixture
def node(railyard):
    return prepare(railyard)


@pytest.mark.parametrize("gpu, nodes, packages, services", [
    ("h100-sxm", 4, {"nvidia-open", "cuda-toolkit-13-0", "libnccl2"}, {"nvidia-fabricmanager"}),
    ("b200", 4, {"nvlsm", "datacenter-gpu-manager-4-cuda13"},
     {"nvidia-dcgm", "nvidia-dcgm-exporter"}),
    ("gb200", 36, {"nvidia-imex"}, {"nvidia-imex"}),
    ("mi300x", 4, {"amdgpu-dkms", "rocm", "amdgpu-exporter"}, {"amd-metrics-exporter"}),
])
def test_a_node_is_set_up_once(railyard, host, gpu, nodes, packages, services):
    node = prepare(railyard, {"hosting": "owned", "gpu": gpu, "nodes": nodes})
    name = f"gpu{nodes:03}"
    host.run(node / "setup.sh", "node", name)
    assert host.lines("name") == [name]
    assert packages <= set(host.lines("packages"))
    assert services | {"munge", "slurmd", "prometheus-node-exporter"} <= set(host.lines("active"))
    assert (host.root / "etc/munge/munge.key").read_bytes() == KEY
    assert not (host.root / "etc/slurm/slurmdbd.conf").exists()
    assert "libpmix-dev" in host.lines("packages") and "prometheus" not in host.lines("packages")
    if gpu == "gb200":
        peers = (host.root / "etc/nvidia-imex/nodes_config.cfg").read_text().split()
        assert peers == [f"gpu{number:03}" for number in range(19, 37)]

    assert "changed" not in host.run(node / "setup.sh", "node", name)
    assert not host.calls("apt-get", "mdadm", "mkfs.xfs", "mount", "curl", "hostnamectl")
    assert all(call.split()[1].startswith("is-") for call in host.calls("systemctl"))


def test_the_agent_runs_once_railyard_is_shipped(railyard, node, host):
    assert "railyard is not installed" in host.run(node / "setup.sh", "node", "gpu001")
    assert "railyard-agent" not in host.lines("active")
    assert (host.root / "etc/slurm/health.sh").stat().st_mode & 0o777 == 0o755
    railyard.run("show", host.root / "etc/railyard/design.json")

    package = node.parent / "railyard.deb"
    package.write_text("one build")
    host.run(node / "setup.sh", "node", "gpu001")
    assert "railyard-agent" in host.lines("active") and host.lines("users") == ["railyard"]
    assert "changed" not in host.run(node / "setup.sh", "node", "gpu001")
    add_setting(node, "AGENT_SITE_OPTIONS='--interval 5s'")
    assert "started railyard-agent" in host.run(node / "setup.sh", "node", "gpu001")
    package.write_text("another build")
    assert "started railyard-agent" in host.run(node / "setup.sh", "node", "gpu001")
    assert (host.root / "bin/railyard").read_text() == "another build"


def test_a_package_that_apt_refuses_is_tried_again_and_the_node_still_joins(node, host):
    host.run(node / "setup.sh", "node", "gpu001")
    (node.parent / "railyard.deb").write_text("for another release")
    (host.state / "broken-apt-get").touch()
    assert "cannot be installed here" in host.run(node / "setup.sh", "node", "gpu001")
    assert "slurmd" in host.lines("active") and "railyard-agent" not in host.lines("active")
    (host.state / "broken-apt-get").unlink()
    assert "installed railyard.deb" in host.run(node / "railyard.sh", "node")


def test_a_name_that_is_a_loopback_address_is_reported(node, host):
    (host.state / "address").write_text("10.0.0.127 STREAM gpu001\n")
    assert "a loopback address" not in host.run(node / "setup.sh", "node", "gpu001")
    (host.state / "address").write_text("127.0.1.1 STREAM gpu001\n")
    assert "gpu001 is a loopback address" in host.run(node / "setup.sh", "node", "gpu001")


def test_the_controller_runs_prometheus_and_keeps_it_through_a_bad_edit(node, host):
    host.run(node / "setup.sh", "controller", "mgmt01")
    assert {"prometheus", "prometheus-alertmanager"} <= set(host.lines("active"))
    assert (host.root / "etc/prometheus/alertmanager.yml").stat().st_mode & 0o777 == 0o600
    assert "changed" not in host.run(node / "setup.sh", "controller", "mgmt01")

    rules, installed = node.parent / "monitoring/rules.yml", host.root / "etc/prometheus/rules.yml"
    before = rules.read_text()
    rules.write_text("groups: []\n")
    (host.state / "broken-promtool").touch()
    assert "promtool refuses" in host.run(node / "setup.sh", "controller", "mgmt01")
    assert installed.read_text() == before
    (host.state / "broken-promtool").unlink()
    assert "started prometheus\n" in host.run(node / "prometheus.sh")
    assert installed.read_text() == "groups: []\n"


def test_a_sites_own_prometheus_is_left_alone(node, host):
    add_setting(node, "RUN_PROMETHEUS=no")
    assert host.run(node / "prometheus.sh") == ""
    add_setting(node, "RUN_PROMETHEUS=yes")
    host.provide("prometheus")
    assert "Prometheus is your own" in host.run(node / "prometheus.sh")
    assert not (host.root / "etc/prometheus").exists() and not host.lines("active")


def test_reclaim_is_installed_only_to_log_and_then_stays_as_the_operator_left_it(railyard, host):
    node = prepare(railyard, {"offer": "nebius-h100", "nodes": 2})
    (node.parent / "railyard.deb").write_text("one build")
    host.run(node / "setup.sh", "controller", "controller")
    settings = host.root / "etc/railyard/reclaim.env"
    assert "railyard-reclaim" in host.lines("active") and "\nOPTIONS=\n" in settings.read_text()

    settings.write_text("OPTIONS=mine\n")
    (host.state / "active").write_text("")
    host.run(node / "setup.sh", "controller", "controller")
    assert "prometheus" in host.lines("active") and "railyard-reclaim" not in host.lines("active")
    assert settings.read_text() == "OPTIONS=mine\n"


def test_a_new_configuration_restarts_slurm_even_after_a_failed_run(node, host):
    host.run(node / "slurm.sh", "controller")
    configuration = node.parent / "slurm/slurm.conf"
    configuration.write_text(configuration.read_text().replace("#accounting: ", ""))
    (host.state / "broken-mariadb").touch()
    host.run(node / "slurm.sh", "controller", code=1)
    (host.state / "broken-mariadb").unlink()
    host.run(node / "slurm.sh", "controller")
    restarted = [call.split()[-1] for call in host.calls("systemctl") if " restart " in call]
    assert restarted == ["slurmdbd", "slurmctld"]
    assert (host.root / "etc/slurm/slurmdbd.conf").stat().st_mode & 0o777 == 0o600


def test_old_software_stops_the_setup(railyard, host):
    node = prepare(railyard, slurm_version="24.11")
    assert "Slurm is 23.11.4 here" in host.run(node / "slurm.sh", "node", code=1)
    host.provide("nvidia-smi")
    (host.state / "driver").write_text("535.183.01\n")
    assert "the driver is 535.183.01" in host.run(node / "setup.sh", "node", "gpu001", code=1)
    assert "nvidia-open" not in host.lines("packages")
    assert "slurmd" not in host.lines("active")


def add_used_drives(host):
    formatted, swap, raw, parted, mounted = (host.add_drive(f"nvme{n}n1") for n in range(10, 15))
    subprocess.run([real("mkfs.ext4"), "-q", formatted], check=True)
    subprocess.run([real("mkswap"), swap], check=True, capture_output=True)
    with open(raw, "r+b") as file:
        file.seek(5 << 20)
        file.write(b"weights")
    parted.with_suffix(".tree").write_text(f"{parted} \n{parted}p1 \n")
    mounted.with_suffix(".tree").write_text(f"{mounted} /data\n")
    host.add_drive("nvme20n1", model="Amazon Elastic Block Store")
    host.add_drive("nvme21n1", read_only=1)
    host.add_drive("sda")
    return formatted, raw


def test_only_blank_local_drives_are_striped(node, host):
    add_used_drives(host)
    assert "2 blank drives; the design has 8" in host.run(node / "scratch.sh")
    [created] = host.calls("mdadm")
    assert "--level=0" in created
    assert created.endswith("--raid-devices=2 {} {}".format(*host.drives))
    assert host.lines("labelled") == [str(host.root / "dev/md/railyard")]
    assert mounts(host)["/mnt/scratch"]["source"] == "LABEL=railyard"


def test_without_a_blank_drive_nothing_is_written(node, tmp_path):
    host = Host(tmp_path / "used", drives=0)
    formatted, raw = add_used_drives(host)
    assert "no NVMe drive is blank" in host.run(node / "scratch.sh", code=1)
    assert not host.calls("mdadm", "mkfs.xfs")
    # Naming a drive waives only the test for zeros.
    add_setting(node, f"SCRATCH_DRIVES='{raw} {formatted}'")
    assert f"{formatted} is among" in host.run(node / "scratch.sh", code=1)
    assert not host.calls("mdadm", "mkfs.xfs")
    add_setting(node, f"SCRATCH_DRIVES={raw}")
    host.run(node / "scratch.sh")
    assert host.lines("labelled") == [str(raw)] and not host.calls("mdadm")


def test_a_drive_that_cannot_be_examined_counts_as_used(node, host):
    (host.root / "bin/wipefs").unlink()
    host.run(node / "scratch.sh", code=1)
    assert not host.calls("mdadm", "mkfs.xfs")


def test_an_interrupted_array_is_finished_and_a_finished_one_kept(node, host):
    (host.state / "broken-mkfs.xfs").touch()
    host.run(node / "scratch.sh", code=1)
    (host.state / "broken-mkfs.xfs").unlink()
    host.run(node / "scratch.sh")
    assert host.calls("mkfs.xfs") and not host.calls("mdadm")
    (host.state / "mounts").unlink()
    host.run(node / "scratch.sh")
    assert host.calls("mount") and not host.calls("mdadm", "mkfs.xfs")


def test_odd_paths_stay_text(railyard, host):
    node = prepare(railyard, source="nas:/a b", shared_path=ODD + "/", scratch_path=ODD + "2")
    host.run(node / "setup.sh", "node", "gpu001")
    assert set(mounts(host)) == {"/", ODD, ODD + "2"}
    assert mounts(host)[ODD]["source"] == "nas:/a b"
    assert "changed" not in host.run(node / "setup.sh", "node", "gpu001")
    assert not (node / "x").exists()


@pytest.mark.parametrize("settings, source, kind", [
    ("SHARED_SOURCE=10.0.0.5@tcp:/shared", "10.0.0.5@tcp:/shared", "lustre"),
    ("SHARED_SOURCE=10.0.0.5:/shared SHARED_TLS=yes", "127.0.0.1:/shared", "nfs"),
])
def test_a_new_source_replaces_only_our_line(node, host, settings, source, kind):
    host.run(node / "shared.sh", "controller")
    assert (host.root / "mnt/shared").stat().st_mode & 0o7777 == 0o1777
    add_setting(node, settings)
    assert "keeps its old mount" in host.run(node / "shared.sh", "node")
    table = (host.root / "etc/fstab").read_text()
    assert table.startswith(FSTAB) and table.count("\n") == 3
    entry = mounts(host)["/mnt/shared"]
    assert (entry["source"], entry["fstype"]) == (source, kind)
    if kind == "nfs":
        assert "connect = 10.0.0.5:2051" in (host.root / "etc/railyard/nfs-tls.conf").read_text()


def test_a_mount_hides_no_files_and_replaces_no_mount(node, host):
    (host.root / "mnt/shared").mkdir(parents=True)
    (host.root / "mnt/shared/thesis").touch()
    assert "holds files" in host.run(node / "shared.sh", "node", code=1)
    (host.state / "mounts").write_text(f"{host.root}/mnt/shared\n{host.root}/mnt/scratch\n")
    assert "changed" not in host.run(node / "shared.sh", "node") + host.run(node / "scratch.sh")
    assert (host.root / "etc/fstab").read_text() == FSTAB


def test_several_nodes_need_a_shared_file_system(railyard, host):
    node = prepare(railyard, source="")
    assert "deploy.shared_source" in host.run(node / "shared.sh", "node", code=1)
    add_setting(node, "NEEDS_SHARED=no")
    host.run(node / "shared.sh", "node")
    assert mounts(host)["/mnt/shared"]["source"] == "/mnt/scratch/shared"


def test_the_controller_archives_to_the_bucket_and_reports_the_age(railyard, host, tmp_path):
    folder = tmp_path / ODD.lstrip("/")
    node = prepare(railyard, checkpoint_path=str(folder))
    add_setting(node, "BUCKET_NAME=data BUCKET_NAMESPACE=n BUCKET_COMPARTMENT=c BUCKET_REGION=r")
    assert host.run(node / "checkpoints.sh", "controller") == ""
    (host.root / "bin/railyard").symlink_to(railyard.binary)
    assert host.run(node / "checkpoints.sh", "node") == ""
    host.run(node / "checkpoints.sh", "controller")
    assert host.lines("active") == [f"railyard-checkpoints@{task}"
                                    for task in ("report", "archive", "prune")]
    assert "namespace = n\n" in (host.root / "etc/railyard/rclone.conf").read_text()

    # A folder stands for the bucket.
    settings = host.root / "etc/railyard/checkpoints.env"
    settings.write_text(settings.read_text().replace("bucket:data", str(tmp_path / "bucket")))
    saved = save(folder, "step-7")
    metrics = tmp_path / "metrics.prom"
    for task, result in ("archive", tmp_path / "bucket/checkpoints/step-7"), ("report", metrics):
        service = subprocess.Popen([settings.with_name("keep-checkpoints.sh"), task],
                                   env=host.environment | {"METRICS": str(metrics)},
                                   start_new_session=True)
        try:
            eventually(result.exists)
        finally:
            os.killpg(service.pid, signal.SIGKILL)
    assert digest(tmp_path / "bucket/checkpoints/step-7") == saved
    assert "railyard_checkpoint_step 7\n" in metrics.read_text()
