"""The monitoring files agree with each other and with the design. The rig runs the rules."""

import csv
import json
import re

import pytest
import yaml

from kubernetes_job import HOSTILE


def hardware(nodes=4, **cluster):
    return {"cluster": {"nodes": nodes, **cluster}}


def rules_of(folder):
    groups = yaml.safe_load((folder / "rules.yml").read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def queries_of(folder):
    panels = json.loads((folder / "dashboard.json").read_text())["panels"]
    return ([rule["expr"] for rule in rules_of(folder)]
            + [target["expr"] for panel in panels for target in panel["targets"]])


@pytest.mark.parametrize("offer", ["p4d.24xlarge", "BM.GPU.H100.8", "coreweave-gb200"])
def test_every_metric_used_is_exported_or_recorded(railyard, offer):
    folder, _ = railyard.emit("monitoring", hardware(offer=offer))
    lines = (folder / "dcgm-counters.csv").read_text().splitlines()
    rows = list(csv.reader(line for line in lines if not line.startswith("#")))
    assert all(len(row) == 3 and row[1].strip() in ("gauge", "counter") for row in rows)
    text = " ".join(queries_of(folder))
    used = set(re.findall(r"DCGM_\w+", text))
    assert len(used) > 10 and used <= {row[0] for row in rows}
    assert set(re.findall(r"\w+:\w+:\w+", text)) == {
        rule["record"] for rule in rules_of(folder) if "record" in rule}


def test_a_real_exporter_spells_the_names_as_we_do(railyard, shared):
    folder, _ = railyard.emit("monitoring", hardware(offer="p4d.24xlarge"))
    sample = (shared / "samples/gpu/dcgm_a100_mig.prom").read_text()
    ours = set(re.findall(r"DCGM_\w+", " ".join(queries_of(folder))))
    assert {name.removeprefix("DCGM_FI_") for name in ours if name + '{gpu="0"' in sample} == {
        "DEV_GPU_TEMP", "DEV_POWER_USAGE", "DEV_FB_USED", "DEV_XID_ERRORS",
        "DEV_PCIE_REPLAY_COUNTER", "PROF_PIPE_TENSOR_ACTIVE"}


@pytest.mark.parametrize("spec, present, absent", [
    (hardware(1, offer="runpod-h100"), "ClusterIdle", "PortMissing NodesIdle StorageFull JobSlow"),
    (hardware(offer="p5.48xlarge"), "InterfaceErrors StorageFull", "PortMissing PfcStorm"),
    (hardware(offer="BM.GPU.MI300X.8"), "GpuUnhealthy PfcStorm", "GpuXid OpticDimming"),
    (hardware(node="dgx-h100"), "PortMissing OpticDimming", "PfcStorm GpuUnhealthy"),
])
def test_alerts_suit_the_design(railyard, spec, present, absent):
    folder, _ = railyard.emit("monitoring", spec)
    alerts = {rule["alert"]: rule for rule in rules_of(folder) if "alert" in rule}
    assert set(present.split()) <= set(alerts) and not set(absent.split()) & set(alerts)
    assert all(rule["annotations"]["runbook"].endswith(".") for rule in alerts.values())


def test_a_link_shown_as_two_devices_is_expected_at_half_the_rate(railyard):
    folder, _ = railyard.emit("monitoring", hardware(offer="BM.GPU.B300.8"))
    missing = next(rule for rule in rules_of(folder) if rule.get("alert") == "PortMissing")
    assert "16 compute ports up at 400 Gb/s" in missing["annotations"]["summary"]


def test_every_node_and_spare_is_scraped(railyard, root):
    folder, design = railyard.emit("monitoring", root / "examples/llama3-405b.yaml")
    targets = yaml.safe_load((folder / "nodes.yml").read_text())[0]["targets"]
    assert len(set(targets)) == design["cluster"]["nodes"] + design["cluster"]["spare_nodes"]


def test_a_users_text_reaches_no_template_or_variable(railyard):
    folder, _ = railyard.emit("monitoring", {
        "name": HOSTILE, **hardware(node="dgx-h100"), "deploy": {"shared_path": "/mnt/" + HOSTILE}})
    for rule in rules_of(folder):
        assert "touch" not in json.dumps([rule.get("labels"), rule.get("annotations")])
    assert not [query for query in queries_of(folder) if "$" in query]
    quoted = re.search(r'mountpoint="([^"]*)"', " ".join(queries_of(folder)))[1]
    assert quoted.encode().decode("unicode_escape") == "/mnt/" + HOSTILE


def test_the_file_system_is_watched_by_the_name_that_the_kernel_gives_it(railyard):
    folder, _ = railyard.emit("monitoring", {
        **hardware(node="dgx-h100"), "deploy": {"shared_path": "/mnt//data/./shared/"}})
    mounts = re.findall(r'mountpoint="([^"]*)"', " ".join(queries_of(folder)))
    assert set(mounts) == {"/mnt/data/shared"}
