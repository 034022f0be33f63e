"""`audit` on the OCI module: clean as it is emitted, and caught when it is weakened.

Each is planned twice. The mock provider invents a string for what the cloud would choose, and the
real provider leaves that unknown.
"""

import json
import re

import pytest
import tofu
from rig import run
from test_terraform import H100, LINK, SITE

DESIGNS = {
    "h100": ({"cluster": H100, "data": {"file_system": "oci-lustre-500"},
              "security": {"admin_networks": ["203.0.113.0/24"]}}, {}),
    "gb200": ({"cluster": {"hosting": "oci", "offer": "BM.GPU.GB200.4", "nodes": 36},
               "data": {"file_system": "oci-file-storage"},
               "security": {"private_link": {"networks": LINK["networks"]}}},
              {"private_link_site": SITE}),
}
PROVIDER = """provider "oci" {
  region           = "us-ashburn-1"
  tenancy_ocid     = "ocid1.tenancy.oc1..test"
  user_ocid        = "ocid1.user.oc1..test"
  fingerprint      = "00"
  private_key_path = "throwaway.pem"
}
"""


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count, f"{path.name} no longer has {pattern}"
    path.write_text(text)


def real_plan(folder):
    """With no state and no data source, the provider plans without calling anything."""
    for path in folder.glob("*.tf"):
        text = re.sub(r'(?ms)^data "oci_.*?^}\n', "", path.read_text())
        text = re.sub(r"data\.oci_identity_availability_domains\S+", "[]", text)
        text = re.sub(r"data\.oci_[\w.]+\[\*\]\.\w+", '["services"]', text)
        path.write_text(re.sub(r"data\.oci_[\w.]+", '"ocid1.tenancy.oc1..test"', text))
    run("openssl", "genrsa", "-out", folder / "throwaway.pem", 2048)
    (folder / "provider.tf").write_text(PROVIDER)
    tofu.tofu(folder, "plan", "-out=plan")
    return json.loads(tofu.tofu(folder, "show", "-json", "plan").stdout)


def audits(railyard, folder, variables, code):
    for planned in tofu.plan(folder, **variables), real_plan(folder):
        yield railyard.json("audit", railyard.write("plan.json", planned), "--strict", code=code)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_module_is_clean(railyard, design):
    spec, variables = DESIGNS[design]
    folder, _ = railyard.emit("terraform", spec)
    for result in audits(railyard, folder, variables, 0):
        assert result["findings"] == []
        assert {each["reason"] for each in result["not_judged"]} == {"no rule covers their type"}
        assert "oci_core_instance_configuration.rack[0]" in result["judged"]


RULE = "oci_core_network_security_group_security_rule"
# A file, a pattern, its replacement, and the findings by code and resource block.
WEAKENINGS = {
    "h100": [
        ("compute.tf", r"(assign_public_ip {2,}= )false", r"\1true",
         {("public-address", "oci_core_instance_configuration.rack")}),
        ("security_groups.tf", r'"NETWORK_SECURITY_GROUP"\n.*', '"CIDR_BLOCK"\nsource = "::/0"',
         {("open-ingress", f"{RULE}.ingress")}),
        ("security_groups.tf", r"= local.subnets.bastion", "= var.vcn_cidr",
         {("ssh-outside-bastion", f"{RULE}.ssh")}),
        ("storage.tf", "NoPublicAccess", "ObjectRead",
         {("public-bucket", "oci_objectstorage_bucket.cluster")}),
        ("storage.tf", r" +kms_key_id .*\n", "",
         {("no-customer-key", "oci_objectstorage_bucket.cluster"),
          ("no-customer-key", "oci_lustre_file_storage_lustre_file_system.shared")}),
        ("compute.tf", "var.controller_encrypts_boot_traffic", "false",
         {("unencrypted-transit", "oci_core_instance.controller")}),
        ("identity.tf", r"use vnics \$\{local.here\}", "manage all-resources in tenancy",
         {("wide-policy", "oci_identity_policy.hosts")}),
    ],
    "gb200": [
        ("network.tf", r" +prohibit_.*\n", "", {("public-subnet", "oci_core_subnet.cluster")}),
        ("compute.tf", r" +assign_public_ip .*\n", "",
         {("public-address", "oci_core_instance_configuration.rack"),
          ("public-address", "oci_core_instance.controller")}),
        ("compute.tf", r" +kms_key_id .*\n", "",
         {("no-customer-key", "oci_core_instance_configuration.rack"),
          ("no-customer-key", "oci_core_instance.controller")}),
        ("network.tf", r"coalescelist\(.*", '["0.0.0.0/0"]',
         {("open-ingress", "oci_bastion_bastion.cluster")}),
        ("private_link.tf", r" +is_transport_mode .*\n", "",
         {("unencrypted-transit", "oci_core_virtual_circuit.site")}),
        ("variables.tf", r'(?s)("file_storage_tls".*?)true', r"\1false",
         {("unencrypted-transit", f"{RULE}.ingress")}),
        ("storage.tf", r"(?s)  export_options \{.*?\n  \}\n", "",
         {("open-export", "oci_file_storage_export.shared")}),
        ("identity.tf", r"All \{resource.type", "Any {resource.type",
         {("wide-dynamic-group", "oci_identity_dynamic_group.file_systems")}),
        ("identity.tf", r" where all \{.*\}", "", {("wide-policy", "oci_identity_policy.hosts")}),
    ],
}


@pytest.mark.parametrize("design", DESIGNS)
def test_each_weakening_is_caught(railyard, design):
    spec, variables = DESIGNS[design]
    folder, _ = railyard.emit("terraform", spec)
    # The module's own assertions would stop the plan.
    edit(folder / "tests/plan.tftest.hcl", r"(?s)  assert \{.*?\n  \}\n", "")
    for name, pattern, replacement, _ in WEAKENINGS[design]:
        edit(folder / name, pattern, replacement)
    expected = set().union(*(caught for *_, caught in WEAKENINGS[design]))
    for result in audits(railyard, folder, variables, 4):
        found = {(each["code"], each["subject"].split("[")[0]) for each in result["findings"]}
        assert found == expected
