"""What users stored with a release opens whole, and what they wrote against it keeps working."""

import json
import re
import shutil
from pathlib import Path

import pytest

from released_files import answer_to, flags_of_each_command, ordered_parts
from test_report import held_in

RELEASED = Path(__file__).parent / "released"


def each(pattern):
    paths = sorted(RELEASED.glob(pattern))
    assert paths, pattern
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(RELEASED)))


def lost(stored, opened, path=""):
    """Where `opened`, which may have more keys, lacks or changes something of `stored`."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        return [place for key in stored
                for place in lost(stored[key], opened.get(key, "absent"), f"{path}.{key}")]
    if isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        return [place for pair in zip(stored, opened) for place in lost(*pair, path + "[]")]
    exact = not isinstance(stored, float)
    return [] if opened == (stored if exact else pytest.approx(stored, rel=1e-12)) else [path]


@each("*/flags.json")
def test_every_command_and_flag_is_still_there(railyard, path):
    now = flags_of_each_command(railyard.binary)
    for command, flags in json.loads(path.read_text()).items():
        assert set(flags) <= set(now[command]), command


@each("*/answers.json")
def test_every_exit_code_and_json_key_is_still_there(railyard, path):
    for call, then in json.loads(path.read_text()).items():
        now = answer_to(railyard.binary, call, path.parent)
        assert now["exit"] == then["exit"], call
        assert not set(then["keys"]) - set(now["keys"]), call


@each("*/specs/*")
def test_a_spec_still_asks_for_the_same(railyard, path):
    then = json.loads((path.parent.parent / "designs" / f"{path.stem}.json").read_text())["spec"]
    assert lost(then, railyard.json("plan", path)["spec"]) == []


@each("*/designs/*")
def test_a_design_opens_whole_and_orders_the_same_parts(railyard, path):
    stored = json.loads(path.read_text())
    opened = held_in(railyard.run("report", path, "-o", "-").stdout)["design"]
    assert [note["message"] for note in stored.pop("findings")] == \
        [note["message"] for note in opened["findings"]]
    del stored["format_version"]
    assert lost(stored, opened) == []
    then = json.loads((path.parent.parent / "parts.json").read_text())[path.name]
    assert then and lost(then, ordered_parts(railyard.binary, path)) == []


@each("*/profile.json")
def test_a_profile_opens_whole(railyard, path):
    design = railyard.json("plan", "--model", "llama3-8b", "--tokens", "1T", "--calibration", path)
    stored = json.loads(path.read_text())["calibration"]
    assert lost(stored, design["resolved"]["calibration"]) == []


@pytest.mark.parametrize("name, command", [
    ("designs/rented-run.json", ["show"]),
    ("profile.json", ["plan", "--model", "llama3-8b", "--tokens", "1T", "--calibration"]),
])
def test_a_newer_minor_version_opens_and_a_newer_major_one_is_refused(railyard, name, command):
    later = {**json.loads((RELEASED / "0.1" / name).read_text()), "added_later": {"a": 1}}
    railyard.run(*command, railyard.write("minor.json", {**later, "format_version": "1.99"}))
    major = railyard.write("major.json", {**later, "format_version": "2.0"})
    [finding] = railyard.json(*command, major, code=2)["findings"]
    assert "2" in finding["message"] and "railyard" in finding["remedy"]
    assert finding["file"].endswith("major.json")


def test_a_newer_spec_is_refused_for_its_version_alone(railyard):
    spec = "version: 2\nmodel: llama3-8b\ntraining: {tokens: 1T}\nadded_later: true\n"
    [finding] = railyard.json("plan", "-", stdin=spec, code=2)["findings"]
    assert (finding["subject"], finding["line"]) == ("version", 1)


@pytest.fixture(scope="module")
def repriced(module_railyard, root):
    """The program as a later release might be: its prices, powers and constants all differ."""
    program = Path(module_railyard.binary).read_bytes()
    figure = rb'((?:usd\w*|power_\w+|_efficiency"): [\d.]*?)([1-9])'
    other_digit = bytes.maketrans(b"123456789", b"234567898")
    for path in root.glob("data/*"):
        shipped = path.read_bytes()
        assert shipped in program, path
        changed = re.sub(figure, lambda m: m[1] + m[2].translate(other_digit), shipped)
        program = program.replace(shipped, changed)
    later = type(module_railyard)(module_railyard.folder)
    later.binary = str(module_railyard.write("later", program))
    shutil.copymode(module_railyard.binary, later.binary)
    return later


def everything_from(railyard, design, folder):
    railyard.run("emit", "all", design, "-o", folder)
    railyard.run("report", design, "-o", folder / "report.html")
    made = {path.relative_to(folder): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}
    for command in ("show", "estimate", "simulate step", "simulate run", "simulate collective"):
        made[command] = railyard.run(*command.split(), design, "--json", code=None).stdout
    return made


@each("0.1/designs/*")
def test_a_design_gives_the_same_files_after_the_catalog_changes(railyard, repriced, path):
    [spec] = path.parent.parent.glob(f"specs/{path.stem}.*")
    assert repriced.json("plan", spec)["cost"] != railyard.json("plan", spec)["cost"]
    before = everything_from(railyard, path, railyard.folder / "before")
    after = everything_from(repriced, path, railyard.folder / "after")
    assert len(before) > 30 and [name for name in before if before[name] != after[name]] == []
