"""Reading the reports of a node's GPUs, without a design."""

import json
import subprocess

import pytest

import node_reports as reports
from acceptance_folder import codes

XID = "NVRM: Xid (PCI:0000:9b:00): 119, pid=20, name=python, Timeout after 6s\n"
FIXTURES = {
    "nvidia-smi-xml": reports.smi_xml(2),
    "nvidia-smi-csv": reports.smi_csv(2),
    "nvidia-smi-list": reports.smi_list(2),
    "nvidia-smi-topology": reports.topology(2),
    "amd-smi": reports.amd_smi("static", 2),
    "amd-smi-metric": reports.amd_smi("metric", 2),
    "amd-smi-topology": reports.amd_smi("topology", 2),
    "rocm-smi": reports.rocm_smi(2),
    "dcgm-exporter": reports.dcgm_metrics(2),
    "dcgmi-diag": reports.dcgm_diag(2),
    "kernel-log": reports.CLEAN_LOG + "[ 12.000000] " + XID,
    "burn-in": reports.burn_in(),
    "acceptance-steps": "nodes/gpu001/topo.txt\tok\nnodes/gpu002\twent down\n",
}
OF_GPUS = [name for name in FIXTURES if "smi" in name or name == "dcgm-exporter"]


def inspect(railyard, text, *options, code=0):
    return railyard.json("inspect", "-", *options, stdin=text, code=code)


def without_places(result):
    dropped = ("file", "line", "first_line")
    return json.loads(json.dumps(result), object_hook=lambda each: {
        key: value for key, value in each.items() if key not in dropped})


@pytest.mark.parametrize("name", FIXTURES)
def test_a_report_reads_the_same_between_prompts(railyard, name):
    clean = inspect(railyard, FIXTURES[name])
    assert clean["format"] == name
    banner = "Welcome\nroot@gpu001:~# ./smi --query-gpu=index,memory.total\nWARNING: slow\n"
    prompt = "" if name == "acceptance-steps" else "root@gpu001:~# exit\n"
    saved = (banner + FIXTURES[name] + prompt).replace("\n", "\r\n").encode("utf-16")
    result = railyard.json("inspect", railyard.write("saved", saved))
    assert without_places(result) == without_places(clean)


@pytest.mark.parametrize("name", ["kernel-log", "nvidia-smi-csv", "nvidia-smi-list"])
def test_a_report_that_was_pasted_from_a_web_page(railyard, name):
    pasted = FIXTURES[name].replace(" ", "\u00a0")
    assert inspect(railyard, pasted) == inspect(railyard, FIXTURES[name])


@pytest.mark.parametrize("label", ["node{}: ", "{:2}: ", "[1,{}]<stdout>:"])
@pytest.mark.parametrize("name", OF_GPUS)
def test_interleaved_hosts_are_told_apart(railyard, name, label):
    text = "".join(label.format(host) + line for line in FIXTURES[name].splitlines(True)
                   for host in (1, 2))
    result = inspect(railyard, "srun: job 7 queued\n" + text)
    assert (result["format"], result["gpu_count"]) == (name, 4)


@pytest.mark.parametrize("name", OF_GPUS)
def test_a_cut_report_never_passes(railyard, name):
    """A cut at a line's end leaves a sound report, but of too few GPUs."""
    make = {"nvidia-smi-xml": reports.smi_xml(), "nvidia-smi-csv": reports.smi_csv(),
            "nvidia-smi-list": reports.smi_list(), "nvidia-smi-topology": reports.topology(),
            "amd-smi": reports.amd_smi("static"), "amd-smi-metric": reports.amd_smi("metric"),
            "amd-smi-topology": reports.amd_smi("topology"), "rocm-smi": reports.rocm_smi(8),
            "dcgm-exporter": reports.dcgm_metrics().split("# TYPE DCGM_FI_DEV_XID")[0]}
    node = "dgx-h100" if name.startswith(("nvidia", "dcgm")) else "mi300x-8"
    railyard.run("plan", railyard.write("spec.json", {"cluster": {
        "node": node, "nodes": 1, "spare_nodes": 0}}), "-o", "design.json")
    text = make[name]
    railyard.run("verify", "design.json", "-", stdin=text)
    for end in range(len(text) - 4, 0, -(len(text) // 25)):
        done = subprocess.run([railyard.binary, "verify", "design.json", "-"], input=text[:end],
                              cwd=railyard.folder, capture_output=True, text=True)
        assert done.returncode in (2, 4) and "error[" in done.stderr + done.stdout, text[:end]


@pytest.mark.parametrize("text, code, line", [
    (FIXTURES["nvidia-smi-xml"].replace("</vbios_version>", "</vbios>"), "bad-line", 8),
    (reports.smi_csv(2)[:-1] + "\n2, NVIDIA H100, 8", "cut-short", 4),
    (reports.smi_csv(2)[:-3] + "Ye", "cut-short", 3),
    (reports.smi_csv(2).replace("81559", "81x59"), "bad-line", 2),
    (reports.smi_csv(2).replace(", No\n", "\n", 1), "bad-line", 2),
    (reports.smi_csv(300), "too-large", 258),
    (reports.topology(2).replace("NV18", "OK", 1), "bad-line", 2),
    (reports.topology(2).rsplit("NIC1", 1)[0], "cut-short", 4),
    (reports.topology(2) + "Legend:\n  X = Se", "cut-short", 7),
    (reports.dcgm_metrics(1).replace(" 40", " hot"), "bad-line", 2),
    (reports.dcgm_metrics(1)[:-12], "cut-short", 6),
    ("$ dcgmi\n" + reports.dcgm_diag(1).replace('"Pass"', '"Fine"'), "bad-line", 11),
    (reports.dcgm_diag(1)[:60], "cut-short", 5),
    (reports.CLEAN_LOG + XID[:31], "cut-short", 3),
    (reports.burn_in().rsplit("rounds", 1)[0], "bad-line", 2),
], ids=lambda value: str(value)[:15])
def test_damage_is_located(railyard, text, code, line):
    (finding,) = inspect(railyard, text, code=2)["findings"]
    assert (finding["code"], finding["line"]) == (code, line)


def test_a_refused_dmesg_is_not_a_clean_one(railyard):
    path = railyard.write(
        "dmesg.txt", "dmesg: read kernel buffer failed: Operation not permitted\n")
    assert codes(railyard.json("inspect", path, code=2)) == ["bad-line"]


@pytest.mark.parametrize("value", [2147483632, 2147483634, 9223372036854775794,
                                   "1.40737488355328e+14", "NaN", "+Inf"])
def test_dcgms_stand_ins_are_unknown(railyard, value):
    result = inspect(railyard, reports.dcgm_metrics(1, DEV_GPU_TEMP=value, DEV_XID_ERRORS=value))
    gpu = result["gpus"][0]
    assert (gpu["temperature_c"], gpu["last_xid"], gpu["tensor_active"]) == (None, None, 0.5)


def test_a_mig_devices_activity_is_not_the_gpus(railyard):
    text = reports.dcgm_metrics(1, DEV_CLOCK_THROTTLE_REASONS=0x44)
    result = inspect(railyard, text.replace("{", r'{GPU_I_ID="13", pod="a\"},b",'))
    gpu = result["gpus"][0]
    assert (gpu["tensor_active"], gpu["mig_devices"][0]["tensor_active"]) == (None, 0.5)
    assert (gpu["temperature_c"], gpu["power_capped"]) == (40, True)
    assert codes(result) == ["gpu-throttled"]


def test_readings_over_time_are_of_one_gpu_and_a_slowdown_is_kept(railyard):
    text = ("index, temperature.gpu, clocks_throttle_reasons.active\n"
            "0, 70, 0x0000000000000000\n1, 88, 0x0000000000000048\n"
            "0, 60, 0x0000000000000000\n1, 61, 0x0000000000000001\n")
    result = inspect(railyard, text, "--strict", code=4)
    assert [gpu["temperature_c"] for gpu in result["gpus"]] == [60, 61]
    assert [finding["subject"] for finding in result["findings"]] == ["GPU 1"]


def test_csv_without_a_header_or_units(railyard):
    result = inspect(railyard, "0, 81559, [Not Supported]\n", "--format", "nvidia-smi-csv",
                     "--columns", "index,memory.total,power.draw")
    assert (result["gpus"][0]["memory_mib"], result["gpus"][0]["power_w"]) == (81559, None)


@pytest.mark.parametrize("start, host", [
    ("", None), ("[Sun Feb 23 16:24:18 2025] ", None), ("4,901,100,-;", None), ("kernel: ", None),
    ("Feb 23 16:24:18 gpu7 kernel: [ 1.000000] ", "gpu7"), ("gpu7: [ 1.000000] ", "gpu7"),
    ("2025-02-23T16:24:18+0000 gpu7 kernel: ", "gpu7")])
def test_an_xid_in_each_kind_of_log(railyard, start, host):
    (event,) = inspect(railyard, (start + XID) * 2)["events"]
    assert [event[key] for key in ("host", "bus_id", "code", "action", "count", "process")] == [
        host, "0000:9b:00", 119, "reset-gpu", 2, "python"]


@pytest.mark.parametrize("shape, found", [
    ({"links": lambda a, b: 17 if 3 in (a, b) else 18}, ["scale-up-links"]),
    ({"beside": [0, 1, 2, 4, 5, 6, 7]}, ["adapter-affinity"]),
    ({"links": lambda a, b: 12 * (a // 2 == b // 2), "beside": [0, 2, 4, 6]}, []),
])
def test_the_odd_gpu_out_shows_without_a_design(railyard, shape, found):
    result = inspect(railyard, reports.topology(**shape))
    assert codes(result) == found and all(each["subject"] == "GPU 3" for each in result["findings"])


SAMPLES = {
    "amd_smi_metric_power.json": (1, {"power_w": 10, "throttled": False}, []),
    "dcgm_a100_mig.prom": (1, {"tensor_active": 0.92926, "partitioned": True}, []),
    "dcgm_sentinel.prom": (1, {"clock_mhz": 139, "memory_temperature_c": None}, []),
    "list_h100_mig.txt": (1, {"name": "NVIDIA H100 80GB HBM3", "partitioned": True}, []),
    "query_h100_mig.csv": (1, {"utilization": None, "memory_mib": 81559, "remap_failed": None}, []),
    "query_h200.csv": (1, {"utilization": 1, "power_w": 627.4, "bus_id": "0000:83:00"}, []),
    "query_l40s.csv": (1, {"driver": "595.80", "memory_temperature_c": None}, []),
    "rocm_smi_mi100_rocm571.json": (6, {"memory_mib": 32752, "power_w": 39, "clock_mhz": 300}, []),
    "rocm_smi_mi100_rocm602.json": (4, {"driver": "6.3.6", "temperature_c": 55}, []),
    "smi_a100_mig_v12.xml": (1, {"memory_mib": 81920, "utilization": None, "index": None}, []),
    "smi_rtx4000_v13.xml": (1, {"power_w": 8.81, "ecc": False, "uncorrected_errors": None}, []),
    "smi_t4.xml": (1, {"power_limit_w": 70, "thermal_slowdown": False}, ["pcie-width"]),
    "smi_two_gpus_old.xml": (2, {"memory_mib": 8112, "pcie_width": 1}, ["pcie-width"]),
    "amd_smi_topology.json": (2, {"links": [0, 0]}, []),
    "topo_a100_8gpu.txt": (8, {"links": [0] + [12] * 7}, []),
    "topo_a800_8gpu_4nic.txt": (8, {"adapter_paths": ["NODE", "NODE", "SYS", "SYS"]}, []),
    "topo_h100_8gpu.txt": (8, {"links": [0] + [18] * 7}, []),
    "topo_h200_8gpu_8nic_escapes.txt": (8, {"links": [0] + [18] * 7}, []),
    "topo_pcie_2gpu.txt": (2, {"links": [0, 0]}, []),
    "topo_pcie_4gpu_4nic.txt": (4, {"links": [0] * 4}, []),
    "dmesg_xid_119.log": (1, {"code": 119, "count": 5}, ["xid-fault"]),
    "dmesg_xid_13_43_iso.log": (2, {"code": 13, "count": 16, "process": None}, ["xid-application"]),
    "fabricmanager.log": (1, {"kind": "sxid", "code": 12028, "bus_id": "0000:86:00"},
                          ["xid-warning"]),
    "xid_63_one_line.log": (1, {"code": 63}, ["xid-warning"]),
    "xid_79_one_line.log": (1, {"action": "reboot-node"}, ["xid-fault"]),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_real_samples(railyard, shared, sample):
    count, first, found = SAMPLES[sample]
    result = railyard.json("inspect", shared / "samples/gpu" / sample)
    items = result.get("events") or result.get("gpus") or result["nodes"][0]["gpus"]
    assert {key: items[0][key] for key in first} == first
    assert (len(items), codes(result)) == (count, found)
