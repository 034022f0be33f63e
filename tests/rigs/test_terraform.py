"""The OCI module, planned by OpenTofu with the real provider's schema and checks."""

import base64
import json
import re
import runpy
import sys
from unittest import mock

import pytest
import tofu
import yaml
from stand_in_host import Host
from tofu import resources

H100 = {"hosting": "oci", "offer": "BM.GPU.H100.8", "nodes": 16}
ODD = "=$(id) ${var.name} %{ if true } {{ x }} \"q\" 'r' \\"
SITE = {
    "provider_service_id": "ocid1.providerservice.oc1..test", "asn": 64512,
    "peering_cidr": "192.168.255.0/30", "router_ip": "192.168.255.9",
    "oracle_tunnel_ips": ["192.168.255.17", "192.168.255.18"],
}
PACKAGE = b"#!/bin/sh\n"
LINK = {"gbps": 10, "networks": ["10.50.0.0/16"]}


@pytest.fixture(scope="module")
def h100(module_railyard):
    folder, design = module_railyard.emit("terraform", {
        "name": ODD, "cluster": H100, "data": {"file_system": "oci-lustre-500"},
        "deploy": {"tags": {"${team}": ODD + "\nb"}, "shared_path": "/mnt/" + ODD,
                   "alert_email": "ops@example.com"},
        "security": {"admin_networks": ["203.0.113.0/24"]},
    })
    (folder / "railyard.deb").write_bytes(PACKAGE)
    return folder, design, tofu.plan(folder)


def bundle_of(planned):
    return json.loads(resources(planned, "objectstorage_object")[0]["content"])


def launches(planned):
    configurations = resources(planned, "core_instance_configuration")
    return [each["instance_details"][0]["launch_details"][0] for each in configurations]


def boot_files(launch):
    text = base64.b64decode(launch["metadata"]["user_data"]).decode()
    assert text.startswith("#cloud-config\n")
    return {file["path"]: file["content"] for file in yaml.safe_load(text)["write_files"]}


def admitted(planned, group):
    """The TCP ports that a group admits, by the rules' descriptions."""
    ports = set()
    for rule in resources(planned, "core_network_security_group_security_rule"):
        if rule["direction"] == "INGRESS" and rule["description"].endswith(group):
            [span] = rule["tcp_options"][0]["destination_port_range"]
            ports.update(range(span["min"], span["max"] + 1))
    return ports


def test_the_module_is_formatted_and_valid(h100):
    tofu.tofu(h100[0], "fmt", "-check", "-recursive", "-diff")
    assert json.loads(tofu.tofu(h100[0], "validate", "-json").stdout)["diagnostics"] == []


def test_a_cluster_network_with_lustre(h100):
    folder, design, planned = h100
    [network] = resources(planned, "core_cluster_network")
    assert network["instance_pools"][0]["size"] == 16 + design["cluster"]["spare_nodes"]
    [launch] = launches(planned)
    assert launch["shape"] == "BM.GPU.H100.8"
    assert launch["create_vnic_details"][0]["assign_public_ip"] is False
    assert len(json.dumps(launch["metadata"])) < 16000
    [lustre] = resources(planned, "lustre_file_storage_lustre_file_system")
    assert lustre["performance_tier"] == "MBPS_PER_TB_500"
    assert bundle_of(planned)["shared_sources"][0].endswith("@tcp:/shared")
    assert admitted(planned, "to storage") == {988} and 988 in admitted(planned, "storage to nodes")
    for absent in "core_internet_gateway", "core_drg", "file_storage_file_system":
        assert not resources(planned, absent)
    [bastion] = resources(planned, "bastion_bastion")
    assert bastion["client_cidr_block_allow_list"] == ["203.0.113.0/24"]


def test_the_ports_of_slurm_conf_are_open(h100):
    folder, _, planned = h100
    configuration = (folder / "slurm/slurm.conf").read_text()
    settings = dict(re.findall(r"^(\w+Port\w*)=(.*)", configuration, re.M))
    srun = set(map(int, settings["SrunPortRange"].split("-")))
    assert srun | {int(settings["SlurmctldPort"])} <= admitted(planned, "nodes to controller")
    assert int(settings["SlurmdPort"]) in admitted(planned, "controller to nodes")
    assert srun | {29500} <= admitted(planned, "nodes to nodes")


def test_files_and_tags_arrive_unchanged(h100):
    folder, _, planned = h100
    shipped = [path for name in ("node", "slurm", "monitoring")
               for path in (folder / name).rglob("*") if path.is_file()]
    expected = {str(path.relative_to(folder)): path.read_text() for path in shipped}
    assert bundle_of(planned)["files"] == expected
    [launch] = launches(planned)
    assert boot_files(launch)["/opt/railyard/boot/join.py"] == (folder / "boot/join.py").read_text()
    assert launch["freeform_tags"] == {"${team}": ODD + "\nb"}


def test_a_node_boots_from_the_planned_files(h100, tmp_path, monkeypatch):
    planned = h100[2]
    host = Host(tmp_path / "host")
    host.provide("iptables")
    home = host.root / "opt/railyard"
    for path, content in boot_files(launches(planned)[0]).items():
        (host.root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        (host.root / path[1:]).write_text(content)

    sdk = mock.MagicMock()
    stored = {each["object"]: each["content"] or (h100[0] / each["source"]).read_bytes()
              for each in resources(planned, "objectstorage_object")}
    sdk.object_storage.ObjectStorageClient().get_object = (
        lambda _, __, name: mock.Mock(data=mock.Mock(content=stored[name])))
    sdk.secrets.SecretsClient().get_secret_bundle().data.secret_bundle_content.content = "AAAA"
    sdk.core.VirtualNetworkClient().get_vnic().data.hostname_label = "inst-abcde"
    monkeypatch.setitem(sys.modules, "oci", sdk)
    for name, value in host.environment.items():
        monkeypatch.setenv(name, value)
    main = runpy.run_path(str(home / "boot/join.py"))["main"]
    main.__globals__["own_interface"] = lambda: {"vnicId": "vnic"}
    main(home)

    [name] = host.lines("name")
    assert name in bundle_of(planned)["racks"][0]
    sdk.core.models.UpdateVnicDetails.assert_called_once_with(hostname_label=name)
    assert f"{host.root}/mnt/{ODD}" in host.lines("mounts") and "slurmd" in host.lines("active")
    assert "BUCKET_REGION=us-ashburn-1\n" in (home / "node/site.env").read_text()
    assert (home / "munge.base64").stat().st_mode & 0o777 == 0o600
    assert (host.root / "bin/railyard").read_bytes() == PACKAGE
    assert "railyard-agent" in host.lines("active")
    options = (host.root / "etc/railyard/agent.env").read_text()
    assert "--oci-compartment " + tofu.ACCOUNT["compartment_id"] in options


def test_the_agents_can_be_scraped_and_can_post(h100):
    _, design, planned = h100
    assert {9100, 9400, 9410} <= admitted(planned, "controller to nodes")
    assert any(text.endswith("where target.metrics.namespace = 'railyard'")
               for policy in resources(planned, "identity_policy") for text in policy["statements"])
    queries = [alarm["query"] for alarm in resources(planned, "monitoring_alarm")
               if alarm["namespace"] == "railyard"]
    assert queries[0].endswith(f">= {16 + design['cluster']['spare_nodes']}")


def test_no_secret_is_planned_and_policies_are_narrow(h100):
    planned = h100[2]
    [secret] = resources(planned, "vault_secret")
    assert secret["enable_auto_generation"] and not secret["secret_content"]
    policies = resources(planned, "identity_policy")
    statements = [text for policy in policies for text in policy["statements"]]
    assert any("objectstorage-us-ashburn-1 to use keys" in text for text in statements)
    for text in statements:
        assert "any-user" not in text and "all-resources" not in text
        assert "in compartment id" in text or text.endswith("read app-catalog-listing in tenancy")
        assert " manage " not in text or " where " in text or text.startswith("Allow service")


def test_only_the_controller_may_reclaim_and_only_if_allowed(h100):
    def deleting(planned):
        return [text for policy in resources(planned, "identity_policy")
                for text in policy["statements"] if re.search("(WORK|POOL|INSTANCE)_DELETE", text)]

    assert not deleting(h100[2])
    planned = tofu.plan(h100[0], allow_reclaim=True)
    [group] = [each for each in resources(planned, "identity_dynamic_group")
               if each["name"].endswith("-controller")]
    assert [text.split()[2] for text in deleting(planned)] == [group["name"]] * 3
    tag = re.search(r"tag\.(\S+)\.value = 'controller'", group["matching_rule"])[1]
    assert resources(planned, "core_instance")[0]["defined_tags"][tag] == "controller"
    assert tag not in launches(planned)[0]["defined_tags"]


def test_policies_come_first_and_need_nothing_regional(h100):
    graph = tofu.tofu(h100[0], "graph").stdout
    edges = re.findall(r'"\[root\] (\S+)[^"]*" -> "\[root\] (\S+)', graph)

    def needs(start):
        found = {start}
        while more := {after for before, after in edges if before in found} - found:
            found |= more
        return found

    first = {name for name in needs("terraform_data.home_region") if name.startswith("oci_")}
    assert {name.split("_")[1] for name in first} == {"identity", "budget"}
    assert "terraform_data.home_region" in needs("oci_kms_key.storage")
    for nodes in "cluster_network.nodes", "compute_gpu_memory_cluster.rack", "instance.node":
        assert "oci_lustre_file_storage_lustre_file_system.shared" in needs(f"oci_core_{nodes}")


def test_gb200_racks_with_file_storage_and_a_private_link(railyard):
    folder, design = railyard.emit("terraform", {
        "cluster": {"hosting": "oci", "offer": "BM.GPU.GB200.4", "nodes": 36},
        "data": {"file_system": "oci-file-storage"}, "deploy": {"idle": {"after": "4 h"}},
        "security": {"private_link": {"networks": LINK["networks"]}},
    })
    planned = tofu.plan(folder, private_link_site=SITE, upgrade_mount_targets=True)
    racks = [line.split() for line in (folder / "node/racks.txt").read_text().splitlines()]
    assert bundle_of(planned)["racks"] == racks
    sizes = [int(rack["size"]) for rack in resources(planned, "core_compute_gpu_memory_cluster")]
    assert sizes == list(map(len, racks)) and sizes[:2] == [18, 18]
    hosts = [boot_files(launch)["/opt/railyard/boot/host.json"] for launch in launches(planned)]
    assert [json.loads(host)["rack"] for host in hosts] == list(range(len(racks)))
    assert not resources(planned, "core_cluster_network")

    [tier] = [tier for tier in design["storage"]["tiers"] if tier["kind"] == "file-system"]
    targets = resources(planned, "file_storage_mount_target")
    assert [target["requested_throughput"] for target in targets] == ["20"] * tier["units"]
    assert admitted(planned, "to storage") == {2051} and bundle_of(planned)["shared_tls"]

    [circuit] = resources(planned, "core_virtual_circuit")
    [ipsec] = resources(planned, "core_ipsec")
    assert circuit["bandwidth_shape_name"] == "10 Gbps" and len(ipsec["tunnel_configuration"]) == 2
    idle, silent = resources(planned, "monitoring_alarm")  # it has no agents
    assert idle["query"] == "GpuUtilization[3h].grouping().max() < 5"
    assert idle["pending_duration"] == "PT60M"


def test_a_single_node(railyard):
    folder, _ = railyard.emit("terraform", {"cluster": {**H100, "nodes": 1}})
    planned = tofu.plan(folder, monthly_budget=None)
    assert not resources(planned, "budget_budget")
    hosts = resources(planned, "core_instance")
    assert [host["create_vnic_details"][0]["hostname_label"] for host in hosts] == [
        "controller", "gpu001"
    ]
    assert not launches(planned) and not resources(planned, "core_cluster_network")
    [bastion] = resources(planned, "bastion_bastion")
    assert bastion["client_cidr_block_allow_list"] == ["172.16.0.0/16"]


def test_a_plan_in_another_region_is_refused(h100):
    text = 'mock_provider "oci" {}\n'
    for run, domain, failures in [("here", "test:US-ASHBURN-AD-1", ""),
                                  ("elsewhere", "TEST:PHX-AD-1", "oci_core_vcn.cluster")]:
        domains = json.dumps([{"name": domain, "id": "", "compartment_id": ""}])
        text += f"""run "{run}" {{
          command = plan
          override_data {{
            target = data.oci_identity_availability_domains.here
            values = {{ availability_domains = {domains} }}
          }}
          expect_failures = [{failures}]
        }}
        """
    (h100[0] / ".region").mkdir()
    (h100[0] / ".region/region.tftest.hcl").write_text(text)
    assert tofu.run_tests(h100[0], "-test-directory=.region")[-1]["test_summary"]["passed"] == 2


# The first variable of each is the one that must be refused.
BAD_VALUES = [
    {"compartment_id": "ocid1.tenancy.oc1..x"}, {"availability_domain": "1"},
    {"gpu_optimized_image_id": "ubuntu"}, {"controller_image_id": "ubuntu"}, {"tenancy_id": "x"},
    {"cluster_region": "Ashburn"}, {"ssh_public_keys": ["-----BEGIN"]},
    {"capacity_reservation_id": "x"}, {"gpu_memory_fabric_ids": ["a", "a"]}, {"boot_volume_gb": 10},
    {"policy_wait_seconds": -1}, {"name": "My Cluster"}, {"shape": "BM.NOPE"}, {"placement": "x"},
    {"node_names": []}, {"node_names": ["gpu_1"]}, {"nodes_per_rack": 19},
    {"controller": {"name": "gpu001", "shape": "VM.Standard.E5.Flex", "ocpus": 4}},
    {"controller": {"name": "head", "shape": "VM.Standard.E5.Flex", "ocpus": -1}},
    {"vcn_cidr": "10.0.0.0/99"}, {"vcn_cidr": "8.8.0.0/16"}, {"vcn_cidr": "10.224.0.0/16"},
    {"vcn_cidr": "10.0.0.0/22", "node_names": [f"n{number}" for number in range(509)]},
    {"admin_networks": ["0.0.0.0/0"]}, {"admin_networks": ["0.0.0.0/1", "128.0.0.0/1"]},
    {"admin_networks": ["::/0"]}, {"ports": {"slurmd": [22, 22]}},
    {"lustre": {"capacity_gb": 31200, "mb_per_s_per_tb": 100}},
    {"lustre": {"capacity_gb": 135200, "mb_per_s_per_tb": 125}},
    {"file_storage": {"mount_targets": 1, "gbps": 30}, "lustre": None},
    {"file_storage": {"mount_targets": 1, "gbps": 20}},
    {"private_link": {**LINK, "gbps": 0}, "private_link_site": SITE},
    {"private_link": {**LINK, "networks": ["172.16.5.0/24"]}, "private_link_site": SITE},
    {"private_link": {**LINK, "networks": ["0.0.0.0/0"]}, "private_link_site": SITE},
    {"private_link_site": None, "private_link": LINK},
    {"private_link_site": {**SITE, "peering_cidr": "192.168.0.0/24"}, "private_link": LINK},
    {"monthly_budget": 0}, {"idle": {"below_percent": 5, "after_minutes": 0}},
    {"alert_email": "ops"}, {"tags": {"a.b": "c"}},
]
# No rule reads one of these but its own, so a single plan can refuse many.
INDEPENDENT = set("""compartment_id availability_domain gpu_optimized_image_id controller_image_id
tenancy_id cluster_region ssh_public_keys capacity_reservation_id boot_volume_gb policy_wait_seconds
name shape admin_networks ports monthly_budget idle alert_email tags""".split())


def in_few_plans():
    """The values of each plan, and the variables that it must refuse."""
    plans = [(dict(bad), [next(iter(bad))]) for bad in BAD_VALUES if not INDEPENDENT & set(bad)]
    for bad in BAD_VALUES:
        for name in INDEPENDENT & set(bad):
            values, refused = next(plan for plan in plans if name not in plan[0])
            values.update(bad)
            refused.append(name)
    return plans


def test_every_rule_refuses_a_bad_value(h100):
    folder = h100[0]
    declared = "".join(path.read_text() for path in folder.glob("variables*.tf"))
    with_rules = {
        block.split('"')[0] for block in declared.split('variable "') if "validation {" in block
    }
    assert with_rules == {next(iter(values)) for values in BAD_VALUES}

    text = 'mock_provider "oci" {}\n'
    plans = in_few_plans()
    for number, (values, refused) in enumerate(plans):
        lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())
        text += f'run "bad{number}" {{\ncommand = plan\nvariables {{\n{lines}}}\n'
        text += f"expect_failures = [var.{', var.'.join(refused)}]\n}}\n"
    (folder / ".bad").mkdir()
    (folder / ".bad/values.tftest.hcl").write_text(text)
    summary = tofu.run_tests(folder, "-test-directory=.bad")[-1]["test_summary"]
    assert summary["passed"] == len(plans)
