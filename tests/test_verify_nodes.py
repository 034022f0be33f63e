"""Each fault of a node is one finding, on that node alone."""

import json

import pytest

import node_reports as reports
from acceptance_folder import HOSTS, AcceptanceFolder, codes, marks


def gpu(**changes):
    return "nvidia-smi.xml", reports.smi_xml(only={
        key.replace("__", "/"): text for key, text in changes.items()})


def matrix(**changes):
    return "topo.txt", reports.topology(**changes)


def log(*messages):
    return "dmesg.txt", reports.CLEAN_LOG + "".join(f"[ 50.000001] {each}\n" for each in messages)


def xid(code, words="words"):
    return f"NVRM: Xid (PCI:0000:1b:00): {code}, pid=7, name=python, {words}"


def diagnosis(status, **changes):
    return "dcgmi-diag.json", reports.dcgm_diag(
        stress=lambda index: status if index == 3 else "Pass", **changes)


SWITCH = "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): "
FAULTS = [
    (gpu(product_name="NVIDIA H100 PCIe"), "error gpu-type", "GPU 3 (0000:1b:00)"),
    (gpu(product_name="NVIDIA GH100X", total="1 MiB"), "error gpu-type", "`NVIDIA H100 SXM`"),
    (gpu(total="65000 MiB"), "error gpu-memory", "63.5 GiB, and the design has 79.6 GiB"),
    (gpu(current_mig="Enabled"), "error gpu-partitioned", "GPU 3"),
    (gpu(current_ecc="Disabled"), "error ecc-off", "GPU 3"),
    (gpu(volatile__dram_uncorrectable="2", volatile__sram_uncorrectable_parity="1",
         remapped_row_pending="Yes", gpu_recovery_action="Reset"), "error ecc-errors", "3 unc"),
    (gpu(sram_threshold_exceeded="Yes"), "error ecc-errors", "SRAM"),
    (gpu(remapped_row_failure="Yes"), "error row-remap-failed", "GPU 3"),
    (gpu(remapped_row_pending="Yes"), "error row-remap-pending", "GPU 3"),
    (gpu(gpu_recovery_action="Reboot"), "error gpu-needs-reset", "`Reboot`"),
    (gpu(gpu_temp="GPU requires reset"), "error gpu-needs-reset", "GPU 3"),
    (gpu(volatile__dram_correctable="50000"), "warning ecc-corrected", "50,000"),
    (gpu(aggregate__dram_uncorrectable="1"), "info ecc-history", "GPU 3"),
    (gpu(hw_slowdown="Active", hw_thermal_slowdown="Active"), "error gpu-throttled", "heat"),
    (gpu(hw_power_brake_slowdown="Active"), "error gpu-throttled", "power brake"),
    (gpu(hw_therm_slowdown="120000000 us"), "warning gpu-was-throttled", "2 min"),
    (gpu(gpu_temp="91 C"), "warning gpu-hot", "91"),
    (gpu(current_power_limit="500.00 W"), "error power-limit", "500 W, and the design has 700 W"),
    (gpu(current_power_limit="800.00 W"), "warning power-limit", "800 W"),
    (gpu(current_link_width="8x"), "error pcie-width", "8 of 16"),
    (gpu(max_link_gen="4"), "warning pcie-generation", "generation 4"),
    (gpu(gpu_util="99 %"), "warning pcie-generation", "generation 1"),
    (gpu(state="In Progress"), "error nvlink-fabric", "In Progress"),
    (gpu(vbios_version="96.00.74"), "warning firmware-differs", "`96.00.74` on 1 GPU of"),
    (("nvidia-smi.xml", reports.smi_xml(driver="550.54")), "warning driver-differs", "`550.54`"),
    (("nvidia-smi.xml", reports.smi_xml(7)), "error gpu-count", "7 GPUs, and the design has 8"),
    (("nvidia-smi.xml", reports.smi_xml(7).replace("gpus>7", "gpus>8")),
     "error gpus-unlisted", "7"),
    (("nvidia-smi.xml", "Failed to initialize NVML: Driver/library version mismatch\n"),
     "error gpu-unreachable", "version mismatch"),
    (("dcgm.prom", reports.dcgm_metrics(host="a-pod", DEV_XID_ERRORS=48)), "error xid-fault", "48"),
    (matrix(links=lambda a, b: 16 if 3 in (a, b) else 18), "error scale-up-links", "GPU 3: 16 NV"),
    (matrix(links=lambda a, b: 0 if 3 in (a, b) else 18), "error scale-up-links", "GPU 3: 0 NV"),
    (matrix(links=lambda a, b: 18 * (a // 4 == b // 4)), "error scale-up-links", "GPUs 0-7"),
    (matrix(beside=[0, 1, 2, 2, 4, 5, 6, 7]), "error adapter-affinity", "GPU 3:"),
    (matrix(beside=[0, 1, 2, 4, 5, 6, 7]), "error adapter-affinity", "GPU 3:"),
    (matrix(beside=[None] * 8), "warning adapter-affinity", "no GPU"),
    (matrix(beside=[None] * 7), "error adapter-count", "7 adapters"),
    (matrix(beside=[]), "info adapters-unlisted", "not judged"),
    (log(xid(45), xid(48), xid(63),
         xid(154, "changed from 0x0 (None) to 0x1 (GPU Reset Required)")),
     "error xid-fault", "double-bit memory error (Xid 48), with Xid 45, Xid 63 and Xid 154"),
    (log(xid(13), xid(13), xid(43)), "info xid-application", "Xid 13, on 2 lines"),
    (log(xid(63)), "warning xid-warning", "Xid 63"),
    (log(xid(999)), "warning xid-warning", "no known meaning"),
    (log(xid(149, "NETIR Fatal XC0 i0 Link 08")), "error xid-fault", "NVLink"),
    (log(xid(145, "RLW_REMAP Nonfatal XC0 i0 Link 02")), "warning xid-warning", "NVLink"),
    (log("NVRM: GPU 0000:1b:00.0: GPU has fallen off the bus."), "error xid-fault", "0000:1b:00"),
    (log(SWITCH + "20034, Fatal, Link 30 LTSSM Fault Up", SWITCH + "20034, Severity 1 Engine 30"),
     "error xid-fault", "NVSwitch 0000:05:00"),
    (log(SWITCH + "12028, Non-fatal, Link 32 egress"), "warning xid-warning", "SXid 12028"),
    (log("amdgpu 0000:c3:00.0: amdgpu: {1}1 new uncorrectable hardware errors detected in umc"),
     "error xid-fault", "GPU 0000:c3:00"),
    (("dmesg.txt", reports.CLEAN_LOG[:-9]), "warning open-ending", "cut short"),
    (diagnosis("Fail"), "error burn-in-failed", "GPU 3: the test `diagnostic` failed: `Clocks"),
    (diagnosis("Fail", version=3), "error burn-in-failed", "GPU 3: the test `diagnostic` failed"),
    (diagnosis("Warn"), "warning burn-in-warning", "GPU 3"),
    (diagnosis("Skip"), "error burn-in-incomplete", "7 of the 8 GPUs"),
    (("dcgmi-diag.json", json.dumps({"DCGM Diagnostic": {"runtime_error": "no engine"}})),
     "error burn-in-failed", "could not run: `no engine`"),
    (("burn-in.txt", reports.burn_in(7200, wanted=7200)), "error burn-in-short", "design has 72"),
    (("burn-in.txt", reports.burn_in(rounds=0)), "error burn-in-failed", "no round"),
    (("burn-in.txt", None), "error burn-in-unproven", "how long"),
    (("dcgmi-diag.json", None), "error burn-in-unproven", "result is unknown"),
]


@pytest.fixture
def folder(railyard):
    return AcceptanceFolder(railyard)


@pytest.mark.parametrize("file, kind, words", FAULTS, ids=[each[1].split()[1] for each in FAULTS])
def test_a_fault_is_located(folder, file, kind, words):
    severity = kind.split()[0]
    folder.write(f"nodes/gpu002/{file[0]}", file[1])
    result = folder.verify(code=4 if severity == "error" else 0)
    (finding,) = result["findings"]
    assert f"{finding['severity']} {finding['code']}" == kind
    assert words in finding["message"] and "`gpu002`" in finding["message"]
    assert finding["remedy"] and "nodes/gpu002/" in finding["file"]
    assert marks(result) == {"error": {"gpu002": "fail"}, "warning": {"gpu002": "warning"},
                             "info": {}}[severity]


@pytest.mark.parametrize("file", [
    gpu(sw_power_cap="Active"),
    gpu(product_name="NVIDIA Graphics Device"),
    gpu(total="N/A", current_power_limit="N/A", current_link_width="N/A", current_ecc="N/A"),
    ("dmesg.txt", ""),
    log(xid(45), xid(154, "GPU recovery action changed from 0x2 (OS Reboot) to 0x0 (None)")),
    log("amdgpu 0000:c3:00.0: amdgpu: 0 uncorrectable hardware errors detected in total in umc"),
    matrix(beside=[0, 1, None, 2, 3, 4, None, 5, 6, 7]),
    diagnosis("Pass", version=3),
])
def test_what_is_normal_is_no_finding(folder, file):
    folder.write(f"nodes/gpu002/{file[0]}", file[1])
    assert folder.verify()["findings"] == []


def test_one_cause_on_many_nodes_is_one_finding(folder):
    capped = reports.smi_xml(every={"current_power_limit": "500.00 W"})
    folder.write_all({f"nodes/{host}/nvidia-smi.xml": capped for host in HOSTS[1:]})
    (finding,) = folder.verify(code=4)["findings"]
    assert finding["message"].startswith("on `gpu[002-004]`, GPUs 0-7: the power limit")


def test_the_summary_says_what_the_tool_did_not_tell(railyard):
    AcceptanceFolder(railyard, [], nodes=1)
    result = railyard.json("verify", "design.json", "-", stdin=reports.smi_list())
    (check,) = [check for check in result["checks"] if check["name"] == "gpus"]
    assert check["summary"] == "8 GPUs on 1 node; unknown: ECC, memory, throttling"


def test_the_fabric_managers_log_does_not_stand_for_the_kernels(railyard):
    AcceptanceFolder(railyard, [], nodes=1)
    line = "[Feb 27 2025 15:10:02] [ERROR] [tid 1] detected NVSwitch non-fatal error 12028\n"
    result = railyard.json("verify", "design.json", "-", "--require", "kernel", stdin=line, code=4)
    assert codes(result) == ["unchecked", "xid-warning"]


def test_steps_that_failed(folder):
    folder.write_all({f"nodes/{host}/gdscheck.txt": None for host in HOSTS}, "missing gdscheck")
    folder.write("collectives/pair-gpu001-gpu002-all_reduce.log", None, "timed out after 600 s")
    folder.write("nodes/gpu004", None, "went down")
    folder.write("nodes/gpu003/dcgmi-diag.json", diagnosis("Fail")[1], "failed with exit code 226")
    folder.write("nodes/gpu003/burn-in.txt", reports.burn_in(100, 0))
    result = folder.verify(code=4)
    assert [(each["code"], each["subject"]) for each in result["findings"]] == [
        ("burn-in-failed", "gpu003"), ("step-failed", "gpu[001-002]"), ("node-down", "gpu004"),
        ("step-skipped", "gpu[001-004]")]
    folder.write("nodes/gpu003/dcgmi-diag.json", reports.dcgm_diag(), "failed with exit code 1")
    assert marks(folder.verify(code=4), "steps")["gpu003"] == "fail"


@pytest.mark.parametrize("changes, found", [
    ({}, []), ({"uncorrectable": 1}, ["ecc-errors"]), ({"broken": (2, 5)}, ["scale-up-links"]),
    ({"partition": "CPX"}, ["gpu-partitioned"]), ({"gpus": 7}, ["gpu-count"])])
def test_amd_nodes(railyard, changes, found):
    AcceptanceFolder(railyard, [], nodes=1, node="mi300x-8")
    files = [railyard.write(f"{kind}.json", reports.amd_smi(kind, **changes))
             for kind in ("static", "metric", "topology")]
    assert codes(railyard.json("verify", "design.json", *files, code=4 if found else 0)) == found


@pytest.mark.parametrize("node, shape", [
    ("h100-pcie-8", {"links": lambda a, b: 12 * (a // 2 == b // 2), "beside": [0, 4]}),
    ("l40s-8", {"links": lambda a, b: 0, "beside": [None, None]}),
    ("dgx-b200", {}),
    ("gb200-nvl72", {"gpus": 4, "beside": [None] * 6}),
])
def test_each_kind_of_node_has_its_own_links(railyard, node, shape):
    nodes = 18 if node == "gb200-nvl72" else 2
    folder = AcceptanceFolder(railyard, [], nodes=nodes, node=node)
    folder.write_all({f"nodes/n{n}/topo.txt": reports.topology(**shape) for n in range(nodes)})
    assert folder.verify()["findings"] == []


def test_a_tray_outside_its_racks_nvlink_domain(railyard):
    folder = AcceptanceFolder(railyard, [], nodes=18, node="gb200-nvl72")
    tray = {"product_name": "NVIDIA GB200", "total": "189471 MiB", "current_link_width": "1x",
            "current_power_limit": "1200.00 W"}
    folder.write_all({f"nodes/gpu{n:03}/nvidia-smi.xml": reports.smi_xml(
        4, every=tray | {"cliqueId": str(int(n == 5))}) for n in range(1, 19)})
    result = folder.verify()
    assert (codes(result), marks(result)) == (["nvlink-domains"], {"gpu005": "warning"})


@pytest.mark.parametrize("sample, node, found", [
    ("topo_h200_8gpu_8nic_escapes.txt", "dgx-h200", []),
    ("topo_h100_8gpu.txt", "dgx-h100", ["adapters-unlisted"]),
    ("topo_a100_8gpu.txt", "dgx-h100", ["scale-up-links", "adapters-unlisted"]),
    ("topo_a800_8gpu_4nic.txt", "dgx-a100", ["adapter-affinity", "scale-up-links"]),
    ("query_h200.csv", "dgx-h200", ["gpu-count", "gpu-repeated"]),
    ("query_h200.csv", "dgx-h100", ["gpu-count", "gpu-type", "gpu-repeated"]),
])
def test_real_reports_against_a_design(railyard, shared, sample, node, found):
    folder = AcceptanceFolder(railyard, [], nodes=2, node=node)
    report = (shared / "samples/gpu" / sample).read_bytes()
    folder.write_all({f"nodes/{host}/{sample}": report for host in HOSTS[:2]})
    assert codes(folder.verify(code=4 if set(found) - {"adapters-unlisted"} else 0)) == found
