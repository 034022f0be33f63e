"""What each release left on a cluster, in tests/released/: every later one must understand it.

The files there are never changed. A release that adds to a format adds a folder of its own.
"""

import calendar
import json
import os
import shutil
import time
from pathlib import Path

import pytest
from checkpoint_files import MANIFEST, TRACKER, digest, flip, put, save
from reclaim_world import STEPS, codes, saved_design_fixture, world_fixture  # noqa: F401
from stand_in_node import Node, build_nvml

RELEASES = sorted(path for path in Path(__file__).with_name("released").iterdir() if path.is_dir())
WHOLE = "iter_0000020"


def rewrite(path, **changes):
    """Changes the file's record, or each of a journal's."""
    lines = path.read_text().splitlines() if path.suffix == ".jsonl" else [path.read_text()]
    path.write_text("".join(json.dumps(json.loads(line) | changes) + "\n" for line in lines))


def records(folder):
    return [path for path in folder.rglob("*") if path.suffix in (".json", ".jsonl")]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    for name in "checkpoints", "archive", "dataset", "reclaim", "health-check":
        shutil.copytree(request.param / name, tmp_path / "stored" / name)
    return tmp_path / "stored"


@pytest.fixture(params=["as written", "a newer minor version"])
def stored(request, release):
    for path in records(release) if request.param != "as written" else []:
        major = json.loads(path.read_text().splitlines()[0] if path.suffix == ".jsonl"
                           else path.read_text())["format_version"].split(".")[0]
        rewrite(path, format_version=f"{major}.99", added_later={"a": [1]})
    return release


def states(railyard, *words):
    return [each["state"] for each in railyard.json("checkpoint", "sync", *words)["checkpoints"]]


def test_a_checkpoint_is_judged_by_its_manifest(railyard, stored):
    folder = stored / "checkpoints" / WHOLE
    manifest = json.loads((folder / MANIFEST).read_text())
    found = railyard.json("checkpoint", "latest", folder.parent)
    assert (found["name"], found["whole_by"], found["findings"]) == (WHOLE, "manifest", [])
    assert (found["files"], found["size_bytes"]) == (
        len(digest(folder)), sum(file["bytes"] for file in manifest["files"]))
    saved = calendar.timegm(time.strptime(found["saved_at"], "%Y-%m-%dT%H:%M:%SZ"))
    assert saved == manifest["save"]["saved_us"] // 10**6
    for name in digest(folder):
        flip(folder / name, 0)
        assert "does not match" in railyard.run("checkpoint", "latest", folder.parent,
                                                code=5).stderr
        flip(folder / name, 0)


def test_an_archive_is_restored_and_judged_by_its_objects(railyard, stored, tmp_path):
    remote = f":local:{stored}/archive"
    railyard.run("checkpoint", "latest", remote, "--restore", "back")
    assert digest(tmp_path / "back" / WHOLE) == digest(stored / "checkpoints" / WHOLE)
    flip(stored / "archive" / WHOLE / "__0_0.distcp")
    assert "does not match" in railyard.run("checkpoint", "latest", remote, code=5).stderr


def saved_long_ago(folder, step):
    save(folder, f"iter_{step:07}")
    put(folder / TRACKER, b"%d" % step)
    for path in folder.rglob("*"):
        os.utime(path, (1000, 1000))
    return folder


def test_what_was_pruned_is_not_brought_back(railyard, stored, tmp_path):
    for step, state in (10, "skipped"), (11, "copied"):
        source = saved_long_ago(tmp_path / str(step), step)
        assert states(railyard, source, stored / "checkpoints") == [state]


def last_node(folder):
    """The copy of step 30 has the parts of two nodes, and waits for this one."""
    put(folder / "iter_0000030/__2_0.distcp", b"x" * 48)
    return folder


def test_a_copy_that_was_under_way_is_finished(railyard, stored, tmp_path):
    tier = stored / "checkpoints"
    assert states(railyard, last_node(tmp_path / "node"), tier, "--attempt", "7.0") == ["copied"]
    found = railyard.json("checkpoint", "latest", tier)
    assert (found["step"], found["files"]) == (30, 4) and not list(tier.glob(".railyard-incoming*"))


def test_a_staged_dataset_is_not_copied_again(railyard, stored, tmp_path):
    source = shutil.copytree(stored / "dataset", tmp_path / "source")
    for file in json.loads((source / MANIFEST).read_text())["files"]:
        os.utime(source / file["path"], ns=(0, file["modified_us"] * 1000))
    (source / MANIFEST).unlink()
    assert railyard.json("stage", source, stored / "dataset")["copied_files"] == 0


def use_state(world, folder):
    world.state = world.flags["--state-dir"] = folder


def test_a_finished_reclaim_is_not_repeated(world, stored):
    use_state(world, stored / "reclaim/finished")
    world.use_command()
    assert world.run(code=5)["verdict"] == "already-reclaimed" and not world.releases()


def test_an_interrupted_reclaim_starts_again(world, stored):
    use_state(world, stored / "reclaim/interrupted")
    before = world.steps()
    world.run()
    assert world.steps() == [*before, "interrupted", *STEPS] and "at `verify`" in world.log()


def test_a_termination_that_was_accepted_is_seen_out(world, stored):
    use_state(world, stored / "reclaim/accepted")
    target = json.loads((world.state / "journal.jsonl").read_text().splitlines()[-1])["target"]
    world.oci.networks[target] = world.oci.networks[world.network] | {
        "id": target, "lifecycleState": "TERMINATED"}
    assert world.run()["target"] == target
    assert world.steps() == STEPS and not world.releases()


def test_a_hold_holds(world, stored):
    use_state(world, stored / "reclaim/held")
    assert world.refuses("held") == "ada holds the cluster: demo on Monday"
    world.control("--lift-hold")
    use_state(world, stored / "reclaim/held-for-a-time")
    rewrite(world.state / "hold.json", until="2999-01-01T00:00:00Z")
    assert "until 2999-01-01T00:00:00Z" in world.refuses("held")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build_nvml(tmp_path_factory.mktemp("nvml"))


def drained_node(folder, library, state):
    node = Node(folder, library)
    node.start_slurm()
    node.write("state/check.json", state.read_text())
    node.set_in_slurm("IDLE+DRAIN", json.loads(state.read_text())["reason"])
    return node


def test_a_node_that_was_drained_for_an_xid_returns_after_a_reboot(railyard, stored, library):
    node = drained_node(railyard.folder / "node", library, stored / "health-check/check.json")
    check = "agent", "--check", "--node=gpu001", *node.flags()
    assert "Xid 79" in railyard.json(*check, code=4)["findings"][0]["message"]
    kept = json.loads((node.root / "state/check.json").read_text())
    for key, value in json.loads((stored / "health-check/check.json").read_text()).items():
        assert key in ("format_version", "added_later") or kept[key] == value
    node.boot("second")
    assert [railyard.json(*check)["action"] for _ in range(2)] == ["none", "resume"]


def make_newer(paths):
    """A new major version may have changed any other key, too."""
    for path in paths:
        rewrite(path, format_version="99.0", kind="renamed")


@pytest.mark.parametrize("newer, commands", [
    (f"{WHOLE}/{MANIFEST}", ["latest", "prune", "sync 20"]),
    (".railyard-pruned.json", ["prune", "sync 10"]),
    (".railyard-incoming-30/*.lead.json", ["prune", "sync 30"]),
    (".railyard-incoming-30/????????????????.json", ["prune"])])
def test_a_tier_of_a_newer_major_version_is_left_alone(railyard, release, newer, commands):
    tier = release / "checkpoints"
    save(tier, "step-5" if "latest" in commands else "step-40")
    make_newer(tier.glob(newer))
    before = contents(tier)
    for command in commands:
        verb, *step = command.split()
        words = [saved_long_ago(railyard.folder / step[0], int(step[0])), tier] if step else [tier]
        words += ["--keep", "1", "--apply"] if verb == "prune" else []
        assert codes(railyard.json("checkpoint", verb, *words, code=2)) == ["format-version"]
        assert contents(tier) == before


def test_an_upload_and_a_dataset_of_a_newer_major_version_are_left_alone(railyard, release):
    make_newer(records(release))
    put(release / "archive" / WHOLE / ".railyard-unfinished", b"")
    source = saved_long_ago(railyard.folder / "source", 20)
    before = contents(release)
    for words in (["checkpoint", "sync", source, f":local:{release}/archive"],
                  ["stage", source, release / "dataset", "--force"]):
        assert codes(railyard.json(*words, code=2)) == ["format-version"]
    assert contents(release) == before


def test_state_of_a_newer_major_version_is_left_alone(railyard, world, release, library):
    make_newer(records(release))
    before = {path: path.read_bytes() for path in records(release)}
    use_state(world, release / "reclaim/interrupted")
    assert "has format 99.0" in world.refuses("format-version", code=1)
    assert codes(world.control("--reset", code=1)) == ["format-version"]
    use_state(world, release / "reclaim/held")
    assert "has format 99.0" in world.refuses("held")
    for words in ["--hold", "mine"], ["--lift-hold"]:
        assert codes(world.control(*words, code=1)) == ["format-version"]
    assert {path: path.read_bytes() for path in before} == before

    state = release / "health-check/check.json"
    node = drained_node(railyard.folder / "node", library, state)
    checked = railyard.json("agent", "--check", "--node=gpu001", *node.flags())
    assert codes(checked) == ["format-version"]
    assert (node.root / "state/check.json").read_bytes() == before[state]
