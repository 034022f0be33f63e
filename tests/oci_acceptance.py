"""All that the acceptance job gathers on healthy BM.GPU.H100.8 nodes, with made-up figures.

Run as a script, it writes the tutorial's folder again.
"""

import json
from pathlib import Path

import node_reports as reports
from benchmark_logs import GIB, fio_json, nccl_log

TUTORIAL = Path(__file__).resolve().parent.parent / "docs" / "tutorial"
PORTS = {f"mlx5_{number}": 100 if number in (2, 11) else 200 for number in range(18)}


def one_line(text):
    return json.dumps(json.loads(text), separators=(",", ":")) + "\n"


def node_files(host):
    return {f"nodes/{host}/{name}": text for name, text in {
        "nvidia-smi.xml": reports.smi_xml().replace("\t", ""),
        "topo.txt": reports.topology(beside=[gpu // 2 for gpu in range(16)]),
        "dmesg.txt": reports.CLEAN_LOG,
        "ibstat.txt": reports.ibstat(PORTS, "Ethernet"),
        "fio.json": one_line(fio_json(("write", 41), ("read", 78))),
        "dcgmi-diag.json": one_line(reports.dcgm_diag()),
        "burn-in.txt": reports.burn_in()}.items()}


def healthy_files(hosts, client_rate):
    """Each node gets `client_rate` GB/s from the file system."""
    files = {}
    for host in hosts:
        files |= node_files(host)
        files[f"collectives/node-{host}-all_reduce.log"] = nccl_log([host], 468)
        for way in ("read", "write"):
            files[f"storage/fio-{way}-{host}.json"] = one_line(fio_json((way, client_rate)))
    for pair in zip(hosts, hosts[1:] + (hosts[:1] if len(hosts) > 2 else [])):
        files[f"collectives/pair-{'-'.join(pair)}-all_reduce.log"] = nccl_log(pair, 450)
    if len(hosts) > 2:
        for collective, rate in (("all_reduce", 350), ("all_gather", 320)):
            files[f"collectives/cluster-{collective}.log"] = nccl_log(
                hosts, {8 * GIB: rate}, collective)
    return files | {"steps.tsv": "".join(f"{name}\tok\n" for name in sorted(files))}


def tutorial_files():
    """One port of the second node has come up at half its rate."""
    return healthy_files(["gpu001", "gpu002"], 9) | {
        "nodes/gpu002/ibstat.txt": reports.ibstat(PORTS | {"mlx5_7": 100}, "Ethernet")}


def save(files, folder):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


if __name__ == "__main__":
    save(tutorial_files(), TUTORIAL / "evidence")
