"""`railyard stage`."""

import os
import random
import subprocess
import time

import pytest
from checkpoint_files import MANIFEST, ODD_NAMES, digest, flip, put


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    for index, name in enumerate([*ODD_NAMES, "deep/er/part.bin", "empty"]):
        put(folder / name, b"" if name == "empty" else random.Random(index).randbytes(200_000))
    return folder


def test_a_dataset_is_copied_and_then_only_what_differs(railyard, data, tmp_path):
    copy = tmp_path / "nvme/data"
    (data / "no files").mkdir()
    (data / "link").symlink_to("a b")
    os.mkfifo(data / "pipe")
    assert railyard.json("stage", data, copy)["copied_files"] == 13
    assert digest(copy) == digest(data) and (copy / "no files").is_dir()
    assert os.listdir(copy.parent) == ["data"] and not (copy / "link").is_symlink()
    assert railyard.json("stage", data, copy)["copied_files"] == 0

    flip(copy / "100%")
    assert railyard.json("stage", data, copy, "--quick")["copied_files"] == 0
    put(data / "-rf", b"changed")
    (data / "deep/er/part.bin").unlink()
    put(copy / "mine", b"stays")
    result = railyard.json("stage", data, copy)
    assert (result["copied_files"], result["removed_files"]) == (2, 1)
    (copy / "mine").unlink()
    assert digest(copy) == digest(data)
    assert [path.name for path in copy.glob(".railyard-*")] == [MANIFEST]


def test_a_source_with_a_manifest_is_held_to_it(railyard, data, tmp_path):
    railyard.run("stage", data, "first")
    flip(tmp_path / "first/a b")
    assert "does not match" in railyard.run("stage", "first", "second", code=4).stderr
    assert not (tmp_path / "second").exists()


def test_mistakes_change_nothing(railyard, data, tmp_path):
    railyard.run("stage", data, "copy")
    (tmp_path / "nothing").mkdir()
    railyard.run("stage", "nothing", "copy", code=5)
    for source, target in ("typo", "copy"), (data, data / "in"), (data, data), (data, "s:x"):
        railyard.run("stage", source, target, code=2)
    (data / "broken").symlink_to("lost")
    assert "broken" in railyard.run("stage", data, "copy", code=1).stderr
    assert digest(tmp_path / "copy") == digest(data)


def test_a_copy_of_another_source_loses_files_only_by_force(railyard, data, tmp_path):
    railyard.run("stage", data, "shared")
    railyard.run("stage", "shared", "scratch")
    railyard.run("stage", data, "scratch")  # the same files, from another tier
    (tmp_path / "scratch/a b").unlink()
    assert "would lose 1 file" in railyard.run("stage", "scratch", "shared", code=2).stderr
    assert digest(tmp_path / "shared") == digest(data)
    assert railyard.json("stage", "scratch", "shared", "--force")["removed_files"] == 1


@pytest.mark.parametrize("exists", [False, True])
def test_a_kill_never_shows_part_of_a_file(railyard, data, tmp_path, exists):
    copy = tmp_path / "copy"
    if exists:
        copy.mkdir()
    whole = digest(data)
    patience = 0.005
    while not (copy / MANIFEST).exists():
        assert digest(copy).items() <= whole.items() and copy.exists() == exists
        process = subprocess.Popen([railyard.binary, "stage", data, copy, "--bandwidth", "20MB/s"])
        time.sleep(patience := patience * 1.3)
        process.kill()
        process.wait()
    assert digest(copy) == whole
