"""Time and memory must grow in proportion: each input at its usual size, and at ten times that.

Prints the table of docs/limits.md, and fails if ten times the input costs over 20 times as much.
Usage: scaling.py PROGRAM
"""

import importlib
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MOST_GROWTH = 20
LEAST_SECONDS = 0.02  # shorter times are below what the clock resolves

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
acceptance = importlib.import_module("oci_acceptance")
bills = importlib.import_module("bills")
checkpoints = importlib.import_module("checkpoint_files")
logs = importlib.import_module("benchmark_logs")
reports = importlib.import_module("node_reports")
samples = importlib.import_module("sample_files")
terraform = importlib.import_module("terraform_plans")

PROGRAM = str(Path(sys.argv[1]).resolve())
# Writes an input of a size into a folder, and gives the command that reads it.
Case = Callable[[Path, int], str]


def of_file(command: str, make: Callable[[int], object]) -> Case:
    def case(folder: Path, size: int) -> str:
        content = make(size)
        (folder / "input").write_text(content if isinstance(content, str) else json.dumps(content))
        return command
    return case


def of_design(command: str, spec: Callable[[int], object], then: Case | None = None) -> Case:
    def case(folder: Path, size: int) -> str:
        subprocess.run([PROGRAM, "plan", "-", "-o", "design.json"], cwd=folder, check=True,
                       input=json.dumps(spec(size)).encode(), capture_output=True)
        return then(folder, size) if then else command
    return case


def owned(nodes: int) -> object:
    return {"cluster": {"gpu": "h100-sxm", "hosting": "owned", "nodes": nodes}}


def training(nodes: int) -> object:
    return {"model": "llama3-70b", "training": {"tokens": "2T", "global_batch_seqs": 8 * nodes},
            "cluster": {"offer": "BM.GPU.H100.8", "nodes": nodes, "spare_nodes": 0},
            "layout": {"tp": 8, "pp": 4, "vp": 1, "cp": 1, "micro_batch": 1}}


def job_list(jobs: int) -> object:
    return {"cluster": {"offer": "nebius-h100"}, "jobs": [
        {"name": f"job-{job}", "gpus": 8, "hours": 2, "start": f"{job % 300} days",
         "max_wait": "1 day"} for job in range(jobs)]}


def run_table(rows: int) -> object:
    header, row = samples.RUNS.splitlines(keepends=True)[:2]
    return header + "".join(f"{number}-{row}" for number in range(rows))


def flow_list(flows: int) -> object:
    draw = random.Random(1)
    return "src,dst,bytes,start_s\n" + "".join(
        f"{draw.randrange(512)},{512 + draw.randrange(512)},{draw.randrange(1, 10**7)},{n / 1e5}\n"
        for n in range(flows))


def evidence(folder: Path, nodes: int) -> str:
    hosts = [f"gpu{node + 1:03}" for node in range(nodes)]
    acceptance.save(acceptance.healthy_files(hosts, 9), folder / "evidence")
    return "verify design.json evidence"


def shards(folder: Path, count: int) -> str:
    checkpoints.save(folder / "from", "step-1", ranks=count)
    checkpoints.age(folder / "from", 600)
    return "checkpoint sync from to"


def dataset(folder: Path, files: int) -> str:
    for number in range(files):
        checkpoints.put(folder / "from" / str(number // 100) / str(number), bytes(1000))
    return "stage from to"


CASES: list[tuple[str, int, str, Case]] = [
    ("`plan`, owned", 512, "nodes", of_file("plan input", owned)),
    ("`plan`, a mix", 1000, "jobs", of_file("plan input", job_list)),
    ("`estimate --runs`", 500, "rows", of_file("estimate --runs input", run_table)),
    ("`report`, owned", 512, "nodes", of_design("report design.json -o report.html", owned)),
    ("`emit all`, owned", 512, "nodes", of_design("emit all design.json -o deploy", owned)),
    ("`simulate step`", 128, "nodes", of_design("simulate step design.json", training)),
    ("`simulate flows`", 20_000, "flows", of_file(
        "simulate flows input --leaves 32 --hosts-per-leaf 32 --spines 32", flow_list)),
    ("`inspect`, nccl-tests", 256, "runs", of_file("inspect input", lambda runs: runs * (
        logs.nccl_log(["a", "b"], {1 << power: 10.0 * power for power in range(20, 34)})))),
    ("`inspect`, dcgm-exporter", 512, "nodes", of_file("inspect input", lambda nodes: "".join(
        reports.dcgm_metrics(host=f"gpu{node}") for node in range(nodes)))),
    ("`inspect`, a kernel log", 100_000, "lines", of_file(
        "inspect input", lambda lines: reports.CLEAN_LOG * (lines // 2))),
    ("`verify`, a whole folder", 96, "nodes", of_design("", training, evidence)),
    ("`audit`", 1000, "resources", of_file("audit input", lambda count: terraform.plan(
        {f"oci_core_vcn.n{n}": {"cidr_blocks": ["10.0.0.0/16"]} for n in range(count)}))),
    ("`spend`, a bill", 30_000, "rows", of_file("spend input", lambda rows: bills.table(
        [bills.machines(f"{n}.25", n % 365, 24) for n in range(rows)]))),
    ("`spend`, sacct", 50_000, "jobs", of_file("spend input", lambda jobs: bills.sacct(
        *(bills.job(n, n % 365, 2, 8) for n in range(jobs))))),
    ("`checkpoint sync`", 512, "shards", shards),
    ("`stage`", 2000, "files", dataset),
]


def measure(case: Case, size: int) -> tuple[float, float]:
    """Processor seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = ["/usr/bin/time", "-qf", "%U %S %M", "-o", "used", PROGRAM]
        done = subprocess.run(command + case(folder, size).split(), cwd=folder, capture_output=True)
        assert done.returncode in (0, 4), done.stderr.decode()
        user, system, kibibytes = map(float, (folder / "used").read_text().split())
        return user + system, kibibytes * 1024 / 1e6


def main() -> int:
    print("| Command | Usual size | Takes | Ten times takes |\n|---|---|---|---|")
    worst = 0.0
    for name, size, unit, case in CASES:
        usual, tenfold = measure(case, size), measure(case, 10 * size)
        worst = max(worst, tenfold[0] / max(usual[0], LEAST_SECONDS), tenfold[1] / usual[1])
        cells = [f"{seconds:.2f} s, {megabytes:,.0f} MB" for seconds, megabytes in (usual, tenfold)]
        print(f"| {name} | {size:,} {unit} | {' | '.join(cells)} |", flush=True)
    print(f"\nThe most that any grew is {worst:.1f} times; the limit is {MOST_GROWTH}.")
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
