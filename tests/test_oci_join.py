"""How an OCI instance takes its name and files, against a stand-in for Oracle's SDK."""

import base64
import hashlib
import json
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Lock
from types import SimpleNamespace as Record

import pytest

NAMES = [f"GPU{number:02}" for number in range(1, 17)]


class ServiceError(Exception):
    def __init__(self, status):
        self.status, self.message = status, f"status {status}"


class Subnet:
    """As in OCI, a label belongs to one interface."""

    def __init__(self, count):
        self.labels = {f"vnic{number}": f"inst-{number}" for number in range(count)}
        self.lock = Lock()

    def get_vnic(self, vnic):
        return Record(data=Record(hostname_label=self.labels[vnic]))

    def list_private_ips(self, subnet_id):
        labels = list(self.labels.items())
        return Record(data=[Record(hostname_label=name, ip_address=vnic) for vnic, name in labels])

    def update_vnic(self, vnic, details):
        with self.lock:
            if details.hostname_label.lower() in self.labels.values():
                raise ServiceError(409)
            self.labels[vnic] = details.hostname_label.lower()


@pytest.fixture
def join(root, monkeypatch):
    sdk = Record(
        pagination=Record(list_call_get_all_results=lambda call, **options: call(**options)),
        core=Record(models=Record(UpdateVnicDetails=Record)),
        exceptions=Record(ServiceError=ServiceError),
    )
    monkeypatch.setitem(sys.modules, "oci", sdk)
    return Record(**runpy.run_path(str(root / "deploy/terraform/boot/join.py")))


def test_nodes_that_start_together_get_different_names(join):
    subnet, together, waited = Subnet(16), Barrier(16), set()
    update = subnet.update_vnic

    def update_after_all_have_looked(vnic, details):
        if vnic not in waited:
            waited.add(vnic)
            together.wait(60)
        update(vnic, details)

    subnet.update_vnic = update_after_all_have_looked
    with ThreadPoolExecutor(16) as pool:
        taken = pool.map(lambda vnic: join.take_name(subnet, "", vnic, NAMES), list(subnet.labels))
        assert sorted(taken) == NAMES


def test_a_name_lasts_until_its_node_is_replaced(join):
    subnet = Subnet(17)
    taken = [join.take_name(subnet, "", f"vnic{number}", NAMES) for number in range(16)]
    assert join.take_name(subnet, "", "vnic3", NAMES) == taken[3]
    with pytest.raises(SystemExit, match="no name from GPU01 to GPU16 is free"):
        join.take_name(subnet, "", "vnic16", NAMES)
    del subnet.labels["vnic3"]
    assert join.take_name(subnet, "", "vnic16", NAMES) == taken[3]


def test_a_missing_permission_is_not_taken_for_a_clash(join):
    def refuse(vnic, details):
        raise ServiceError(404)

    subnet = Subnet(1)
    subnet.update_vnic = refuse
    with pytest.raises(ServiceError):
        join.take_name(subnet, "", "vnic0", NAMES)


def test_the_controller_restarts_only_when_a_node_arrives(join, monkeypatch):
    subnet, commands = Subnet(3), []
    arrivals = iter([{"vnic0": "gpu01"}, {"vnic1": "other"}, {}, {"vnic2": "gpu02"}, {}])
    monkeypatch.setattr("time.sleep", lambda _: subnet.labels.update(next(arrivals)))
    monkeypatch.setattr("subprocess.run", lambda command, check: commands.append(command))
    with pytest.raises(StopIteration):
        join.follow_nodes(subnet, {"racks": [NAMES], "subnet_id": ""})
    assert commands.count(["systemctl", "restart", "slurmctld"]) == 2


def test_hosts_take_the_mount_targets_in_turn(join, tmp_path):
    bundle = {
        "files": {"node/setup.sh": "#!/bin/sh\n", "slurm/slurm.conf": "ClusterName=é\n"},
        "racks": [["a", "b"], ["c"]], "controller": "head", "shared_tls": True,
        "compartment_id": "ocid1.compartment.oc1..test",
        "shared_sources": ["one:/$(x)", "two:/y"], "data_bucket": {"name": "data"},
    }
    sources = []
    for name in "a", "b", "c", "head":
        join.unpack(tmp_path, json.loads(json.dumps(bundle)), name)
        script = '. node/site.env; node/setup.sh && printf %s "$SHARED_SOURCE"'
        sources.append(subprocess.check_output(["sh", "-c", script], cwd=tmp_path, text=True))
    assert sources == bundle["shared_sources"] * 2
    assert (tmp_path / "slurm/slurm.conf").read_bytes() == "ClusterName=é\n".encode()


def test_the_package_is_fetched_once_and_only_whole(join, tmp_path):
    replies, path = [b"program", b"prog"], tmp_path / "railyard"
    store = Record(get_object=lambda *_: Record(data=Record(content=replies.pop())))
    digest = hashlib.sha256(b"program").hexdigest()
    arguments = store, {"namespace": "n", "bucket": "b"}, digest, path
    with pytest.raises(SystemExit, match="did not arrive whole"):
        join.fetch_package(*arguments)
    assert not path.exists()
    join.fetch_package(*arguments)
    join.fetch_package(*arguments)
    assert path.read_bytes() == b"program"


def test_the_key_has_a_length_that_munge_takes(join):
    def key_from(content):
        reply = Record(data=Record(secret_bundle_content=Record(content=content)))
        return base64.b64decode(join.munge_key(Record(get_secret_bundle=lambda _: reply), ""))

    assert 32 <= len(key_from("A" * 2000)) <= 1024
    assert key_from("AAAA") == key_from("AAAA") != key_from("AAAB")
