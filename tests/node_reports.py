"""Writes what a node's tools print, for a healthy node unless told otherwise."""

import json
from xml.etree import ElementTree

H100 = {
    "product_name": "NVIDIA H100 80GB HBM3",
    "vbios_version": "96.00.A5.00.01",
    "mig_mode/current_mig": "Disabled",
    "gpu_recovery_action": "None",
    "pci/pci_gpu_link_info/pcie_gen/max_link_gen": "5",
    "pci/pci_gpu_link_info/pcie_gen/current_link_gen": "1",
    "pci/pci_gpu_link_info/link_widths/max_link_width": "16x",
    "pci/pci_gpu_link_info/link_widths/current_link_width": "16x",
    **{f"clocks_event_reasons/clocks_event_reason_{reason}": "Not Active"
       for reason in ("sw_power_cap", "hw_slowdown", "hw_thermal_slowdown", "sw_thermal_slowdown",
                      "hw_power_brake_slowdown")},
    "clocks_event_reasons_counters/clocks_event_reasons_counters_hw_therm_slowdown": "0 us",
    "fb_memory_usage/total": "81559 MiB",
    "utilization/gpu_util": "0 %",
    "ecc_mode/current_ecc": "Enabled",
    **{f"ecc_errors/{span}/{count}": "0" for span in ("volatile", "aggregate")
       for count in ("dram_correctable", "dram_uncorrectable", "sram_uncorrectable_parity")},
    "ecc_errors/aggregate/sram_threshold_exceeded": "No",
    "remapped_rows/remapped_row_pending": "No",
    "remapped_rows/remapped_row_failure": "No",
    "temperature/gpu_temp": "31 C",
    "gpu_power_readings/current_power_limit": "700.00 W",
    "gpu_power_readings/default_power_limit": "700.00 W",
    "fabric/state": "Completed",
    "fabric/status": "Success",
    "fabric/cliqueId": "0",
}
CLEAN_LOG = ("[    0.000000] Linux version 6.8.0-45-generic\n"
             "[    9.120044] NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64\n")


def path_of(ending):
    """The one element of `H100` whose path ends so."""
    (path,) = [path for path in H100 if path.endswith(ending)]
    return path


def smi_xml(gpus=8, driver="570.86.15", every=None, only=None):
    """`every` changes elements of all GPUs, and `only` those of GPU 3."""
    root = ElementTree.Element("nvidia_smi_log")
    ElementTree.SubElement(root, "driver_version").text = driver
    ElementTree.SubElement(root, "attached_gpus").text = str(gpus)
    for index in range(gpus):
        gpu = ElementTree.SubElement(root, "gpu", id=f"00000000:{0x18 + index:02X}:00.0")
        changes = (every or {}) | (only or {} if index == 3 else {})
        for path, text in (H100 | {path_of(key): text for key, text in changes.items()}).items():
            element = gpu
            for tag in path.split("/"):
                child = element.find(tag)
                element = ElementTree.SubElement(element, tag) if child is None else child
            element.text = text
    ElementTree.indent(root, "\t")
    return ('<?xml version="1.0" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">\n'
            + ElementTree.tostring(root, "unicode") + "\n")


def smi_csv(gpus=8):
    header = "index, name, memory.total [MiB], utilization.gpu [%], remapped_rows.failure\n"
    return header + "".join(
        f"{index}, {H100['product_name']}, 81559 MiB, [N/A], No\n" for index in range(gpus))


def smi_list(gpus=8, name=H100["product_name"], host="a"):
    return "".join(f"GPU {index}: {name} (UUID: GPU-{host}-{index})\n" for index in range(gpus))


def topology(gpus=8, links=lambda a, b: 18, beside=None):
    """`beside` has the GPU that each adapter shares a switch with, or None."""
    beside = range(gpus) if beside is None else beside
    names = [f"GPU{index}" for index in range(gpus)] + [f"NIC{n}" for n in range(len(beside))]

    def cell(a, b):
        a, b = sorted((a, b))
        if a == b:
            return " X "
        if b < gpus:
            return f"NV{links(a, b)}" if links(a, b) else "SYS"
        return "PIX" if a < gpus and beside[b - gpus] == a else "SYS"

    rows = [["", *names, "CPU Affinity", "NUMA Affinity"]]
    rows += [[name, *(cell(a, b) for b in range(len(names))), *(["0-55", "0"] * (a < gpus))]
             for a, name in enumerate(names)]
    return "".join("\t".join(row) + "\n" for row in rows)


def ibstat(ports, layer="InfiniBand", guids=None):
    """`ports` has each device's rate, or 0 if it is down."""
    return "".join(
        f"CA '{device}'\n\tCA type: MT4129\n\tNumber of ports: 1\n\tFirmware version: 28.39.1002\n"
        f"\tPort 1:\n\t\tState: {'Active' if rate else 'Down'}\n"
        f"\t\tPhysical state: {'LinkUp' if rate else 'Polling'}\n\t\tRate: {rate or 10}\n"
        f"\t\tPort GUID: 0x{(guids or {}).get(device, 1):016x}\n\t\tLink layer: {layer}\n"
        for device, rate in ports.items()
    )


def dcgm_metrics(gpus=8, host="gpu001", **fields):
    fields = {"DEV_GPU_TEMP": 40, "DEV_XID_ERRORS": 0, "PROF_PIPE_TENSOR_ACTIVE": 0.5} | fields
    return "".join(
        f"# TYPE DCGM_FI_{field} gauge\n" + "".join(
            f'DCGM_FI_{field}{{gpu="{index}",modelName="{H100["product_name"]}",'
            f'Hostname="{host}"}} {value}\n' for index in range(gpus))
        for field, value in fields.items())


def dcgm_diag(gpus=8, version=4, stress=lambda gpu: "Pass"):
    def result(gpu, status):
        warning = {"warnings": [{"warning": "Clocks are being throttled", "error_id": 41}]}
        names = {"entity_group": "GPU", "entity_id": gpu} if version == 4 else {"gpu_id": str(gpu)}
        return names | {"status": status} | (warning if status in ("Fail", "Warn") else {})

    def test(name, status):
        return {"name": name, "results": [result(gpu, status(gpu)) for gpu in range(gpus)]}

    categories = [
        {"category": "Deployment", "tests": [test("software", lambda gpu: "Pass")]},
        {"category": "Stress", "tests": [
            test(name if version == 4 else name.replace("_", " ").title(), stress)
            for name in ("diagnostic", "targeted_power")]}]
    root = "DCGM Diagnostic" if version == 4 else "DCGM GPU Diagnostic"
    return json.dumps({root: {"test_categories": categories}}, indent="\t") + "\n"


def burn_in(elapsed=259300, rounds=60, wanted=259200):
    return f"wanted_s {wanted}\nelapsed_s {elapsed}\nrounds_passed {rounds}\n"


def amd_smi(kind, gpus=8, partition="SPX", uncorrectable=0, broken=()):
    """`kind` is `static`, `metric` or `topology`; `broken` is a pair of GPUs with no link."""
    def entry(gpu):
        if kind == "static":
            return {"asic": {"market_name": "AMD Instinct MI300X"}, "driver": {"version": "6.10.5"},
                    "vram": {"size": {"value": 196592, "unit": "MB"}},
                    "limit": {"ppt0": {"socket_power_limit": {"value": 750, "unit": "W"}}},
                    "partition": {"compute_partition": partition}}
        if kind == "metric":
            return {"temperature": {"edge": "N/A", "hotspot": {"value": 93, "unit": "C"}},
                    "power": {"throttle_status": "UNTHROTTLED"}, "pcie": {"width": 16},
                    "ecc": {"total_uncorrectable_count": uncorrectable * (gpu == 3)}}
        return {"bdf": f"0000:{gpu:02}:00.0", "links": [
            {"gpu": peer, "link_status": "ENABLED",
             "link_type": "SELF" if peer == gpu
             else "PCIE" if {gpu, peer} == set(broken) else "XGMI"}
            for peer in range(gpus)]}

    entries = [{"gpu": gpu} | entry(gpu) for gpu in range(gpus)]
    return json.dumps({"gpu_data": entries} if kind == "metric" else entries, indent=4) + "\n"


def rocm_smi(gpus=2):
    cards = {f"card{gpu}": {"Card Series": "AMD Instinct MI300X", "GPU use (%)": "N/A",
                            "VRAM Total Memory (B)": "206141652992"} for gpu in range(gpus)}
    return json.dumps(cards | {"system": {"Driver version": "6.10.5"}}) + "\n"
