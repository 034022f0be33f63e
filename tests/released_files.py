"""What is kept of each release in tests/released. To add one: released_files.py PROGRAM FOLDER."""

import csv
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Run in the release's folder. A script that reads their JSON must keep finding every key.
CALLS = [
    "plan specs/rented-run.yaml", "plan specs/owned-roce.yaml", "plan specs/job-mix.yaml",
    "plan specs/quotes.yaml", "plan --model llama3-405b --tokens 15T --deadline 1h",
    "plan --model no-such-model --tokens 1T", "model llama3-8b", "catalog gpus",
    "estimate designs/rented-run.json", "estimate --runs runs.csv",
    "show designs/owned-roce.json", "compare designs/rented-run.json designs/owned-roce.json",
    "sweep specs/rented-run.yaml --vary goal.deadline=30d,60d",
    "fabric --nodes 64 --rails 8 --switch-ports 64",
    "simulate step designs/rented-run.json", "simulate run designs/rented-run.json --replays 100",
    "simulate collective designs/owned-roce.json --nodes 2",
]
# Maps whose keys are data, such as the catalog's ids, and not names of the interface.
OPEN_MAPS = {"resolved", "spec", "pins", "together"}


def run(program, *words, folder=None):
    return subprocess.run([program, *map(str, words)], cwd=folder, capture_output=True, text=True)


def flags_of_each_command(program):
    names = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  +[A-Z]", run(program, "--help").stdout, re.M)
    return {name: re.findall(r"^  (?:-\w, )?(--[\w-]+)",
                             run(program, *name.split(), "--help").stdout, re.M)
            for name in names}


def key_paths(value, path=""):
    if isinstance(value, list):
        return set().union(*(key_paths(item, path + "[]") for item in value))
    if not isinstance(value, dict) or path.rpartition(".")[2] in OPEN_MAPS:
        return {path}
    return {path}.union(*(key_paths(item, f"{path}.{key}") for key, item in value.items()))


def answer_to(program, call, release):
    done = run(program, *call.split(), "--json", folder=release)
    return {"exit": done.returncode, "keys": sorted(key_paths(json.loads(done.stdout)) - {""})}


def ordered_parts(program, design):
    """A digest of each column of the parts, cables and addresses, to which more may be added."""
    digests = {}
    with tempfile.TemporaryDirectory() as folder:
        done = run(program, "emit", "parts", design, "-o", folder)
        assert done.returncode == 0, done.stderr
        for sheet in sorted(Path(folder).glob("*.csv")):
            for heading, *cells in zip(*csv.reader(sheet.open(encoding="utf-8-sig"))):
                digest = hashlib.sha256("\n".join(cells).encode()).hexdigest()
                digests[f"{sheet.stem}: {heading}"] = digest[:12]
    return digests


def record(program, release):
    (release / "designs").mkdir(exist_ok=True)
    run(program, "calibrate", "runs.csv", "-o", "profile.json", folder=release).check_returncode()
    for spec in sorted(release.glob("specs/*")):
        run(program, "plan", f"specs/{spec.name}", "-o", f"designs/{spec.stem}.json",
            folder=release).check_returncode()
    kept = {"flags": flags_of_each_command(program),
            "answers": {call: answer_to(program, call, release) for call in CALLS},
            "parts": {design.name: ordered_parts(program, design)
                      for design in sorted(release.glob("designs/*"))}}
    for name, content in kept.items():
        rows = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items()]
        (release / f"{name}.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    record(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]))
