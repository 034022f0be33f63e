"""`checkpoint sync`, `latest` and `prune` on one node's folders."""

import json
import os
import pickle
import shutil
import subprocess
import time

import pytest
from checkpoint_files import (MANIFEST, ODD_NAMES, TRACKER, age, digest, eventually, flip, metadata,
                              put, save)

SHARD = "__1_0.distcp"


@pytest.fixture
def a(tmp_path):
    return tmp_path / "a"


@pytest.fixture
def b(tmp_path):
    return tmp_path / "b"


def sync(railyard, *words, code=0):
    result = railyard.json("checkpoint", "sync", *words, code=code)
    return {entry["name"]: entry["state"] for entry in result["checkpoints"]}


def latest(railyard, *words):
    return railyard.run("checkpoint", "latest", *words).stdout.rstrip("\n")


def test_whole_checkpoints_are_copied_once_and_ordered_by_number(railyard, a, b):
    saved = {name: save(a, name) for name in ("step-9", "step-10", "step-100")}
    (a / "step-100/.metadata").unlink()
    put(a / "notes.txt", b"mine")
    before = sorted(a.rglob("*"))
    assert sync(railyard, a, b) == {"step-100": "waiting", "step-10": "copied", "step-9": "copied"}
    assert sorted(os.listdir(b)) == ["step-10", "step-9"] and sorted(a.rglob("*")) == before
    assert digest(b / "step-10") == saved["step-10"]
    assert railyard.json("checkpoint", "sync", a, b)["copied_bytes"] == 0
    done = railyard.run("checkpoint", "latest", a, b)
    assert done.stdout == f"{a}/step-10\n" and "step-100`: it has no `.metadata`" in done.stderr
    assert latest(railyard, b, a) == f"{b}/step-10"


def test_nothing_yet_is_exit_5_and_bad_arguments_are_2(railyard, a, b):
    assert railyard.json("checkpoint", "latest", a, code=5)["path"] is None
    assert "there is no folder" in railyard.run("checkpoint", "sync", a, b, code=2).stderr
    a.mkdir()
    assert railyard.run("checkpoint", "latest", a, code=5).stdout == ""
    railyard.run("checkpoint", "sync", a, b, code=5)
    for words in (["sync", a, f"{a}/."], ["sync", a, b, "--bandwidth", "fast"],
                  ["sync", a, railyard.write("file", "")], ["sync", "x:a", "y:b"],
                  ["prune", a, "--watch", "--interval", "1e30s"],
                  ["prune", a, "--keep", "0"], ["latest", a, "--share", "2/2"]):
        railyard.run("checkpoint", *words, code=2)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_missing_and_short_shards_are_seen(railyard, a, protocol):
    save(a, "step-1")
    sizes = {"__0_0.distcp": 3000, SHARD: 5 << 30}
    save(a, "step-2", marker=metadata(sizes, protocol))
    os.truncate(a / "step-2" / SHARD, (5 << 30) - 1)
    done = railyard.run("checkpoint", "latest", a)
    assert done.stdout == f"{a}/step-1\n" and "5,368,709,119 bytes" in done.stderr
    os.truncate(a / "step-2" / SHARD, 5 << 30)
    assert railyard.json("checkpoint", "latest", a)["whole_by"] == "shard-list"
    (a / "step-2" / SHARD).unlink()
    assert f"`{SHARD}` is missing" in railyard.run("checkpoint", "latest", a).stderr


class Trap:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize("marker", [
    b"", b"done\n", b"{}", b"\x80\x04meta", b"\x80\x06later", pickle.dumps({"step": 1}),
    pickle.dumps(Trap())])
def test_someones_own_marker_says_that_the_save_ended(railyard, a, b, marker):
    saved = save(a, "step-1", marker=marker)
    assert railyard.json("checkpoint", "latest", a)["whole_by"] == "marker"
    assert sync(railyard, a, b) == {"step-1": "copied"}
    assert digest(b / "step-1") == saved and not (railyard.folder / "ran").exists()


def test_a_marker_that_is_cut_anywhere_or_points_outside_is_damage(railyard, a, b):
    whole = metadata({"__0_0.distcp": 3, SHARD: 3})
    markers = [whole[:cut] for cut in range(1, len(whole))] + [metadata({"../outside": 3})]
    put(a / "outside", b"abc")
    for step, marker in enumerate(markers):
        save(a, f"step-{step}", size=3, marker=marker)
    findings = railyard.json("checkpoint", "latest", a, code=5)["findings"]
    assert [f["code"] for f in findings].count("checkpoint-damaged") == len(markers)
    assert set(sync(railyard, a, b).values()) == {"skipped"} and not b.exists()


def legacy(folder, step, cut=0):
    for rank in "00", "01":
        content = b"PK\3\4" + bytes(100) + b"PK\5\6" + bytes(18 - cut)
        put(folder / f"iter_{step:07}/mp_rank_{rank}/model_optim_rng.pt", content)


def test_megatrons_tracker_decides_and_follows(railyard, a, b):
    legacy(a, 900)
    save(a, "iter_0001000")
    legacy(a, 1100)
    put(a / TRACKER, b"1000\n")
    assert list(sync(railyard, a, b).values()) == ["waiting", "copied", "copied"]
    assert (b / TRACKER).read_text() == "1000"
    (b / TRACKER).unlink()  # as after a kill
    sync(railyard, a, b)
    assert (b / TRACKER).read_text() == "1000"

    put(a / TRACKER, b"1100")
    legacy(a, 1100, cut=5)
    assert "cut short" in railyard.run("checkpoint", "latest", a).stderr
    legacy(a, 1100)
    sync(railyard, a, b)
    assert (b / TRACKER).read_text() == "1100"
    flip(b / "iter_0001100/mp_rank_01/model_optim_rng.pt")
    assert latest(railyard, b, "--restore", b) == f"{b}/iter_0001000"
    assert (b / TRACKER).read_text() == "1000" and not (b / "iter_0001100").exists()
    assert len(list(b.glob(".railyard-set-aside-1100-*/mp_rank_01/*.pt"))) == 1


def test_deepspeeds_tracker_too(railyard, a, b):
    for step in 5, 10:
        put(a / f"global_step{step}/mp_rank_00_model_states.pt", b"weights")
    put(a / "latest", b"global_step5")
    assert sync(railyard, a, b) == {"global_step10": "waiting", "global_step5": "copied"}
    assert (b / "latest").read_text() == "global_step5"


def test_a_flipped_byte_is_passed_over_never_passed_on_and_mended(railyard, a, b, tmp_path):
    save(a, "step-1")
    saved = save(a, "step-2")
    sync(railyard, a, b)
    flip(b / "step-2" / SHARD)
    done = railyard.run("checkpoint", "latest", b)
    assert done.stdout == f"{b}/step-1\n" and "does not match its checksum" in done.stderr
    assert latest(railyard, b, a) == f"{a}/step-2"
    assert latest(railyard, b, "--quick") == f"{b}/step-2"
    assert sorted(latest(railyard, b, "--share", f"{i}/3")[-1] for i in range(3)) == ["1", "2", "2"]
    assert sync(railyard, b, tmp_path / "c", code=4) == {"step-2": "failed", "step-1": "copied"}
    assert latest(railyard, b, "--restore", tmp_path / "d") == f"{tmp_path}/d/step-1"

    assert sync(railyard, a, b) == {"step-2": "mended", "step-1": "present"}
    flip(a / "step-2" / SHARD)
    sync(railyard, a, b)
    (a / "step-2" / SHARD).touch()
    assert sync(railyard, a, b)["step-2"] == "skipped"
    assert digest(b / "step-2") == saved


def test_a_step_saved_again_replaces_the_first_and_not_the_reverse(railyard, a, b, tmp_path):
    save(a, "step-1", ranks=3)
    sync(railyard, a, b)
    second = save(tmp_path / "again", "step-1", seed=1)
    assert sync(railyard, tmp_path / "again", b) == {"step-1": "copied"}
    assert sync(railyard, a, b) == {"step-1": "skipped"}
    assert digest(b / "step-1") == second and os.listdir(b) == ["step-1"]


def test_a_replacement_that_a_kill_left_is_offered_and_then_put_right(railyard, a, b):
    saved = save(a, "step-1")
    sync(railyard, a, b)
    (b / "step-1").rename(b / "step-1.replacement")
    assert latest(railyard, b) == f"{b}/step-1.replacement"
    assert latest(railyard, b, "--restore", b) == f"{b}/step-1" and os.listdir(b) == ["step-1"]
    shutil.copytree(b / "step-1", b / "step-1.replacement")
    assert sync(railyard, a, b) == {"step-1": "present"}
    assert os.listdir(b) == ["step-1"] and digest(b / "step-1") == saved


def test_a_manifest_cannot_lead_outside_and_a_newer_one_is_refused(railyard, a, b, tmp_path):
    save(a, "step-1")
    sync(railyard, a, b)
    path = b / "step-1" / MANIFEST
    text = path.read_text()
    assert json.loads(text)["kind"] == "manifest"
    shutil.copy(b / "step-1" / SHARD, b / "outside")
    for name in "../outside", f"{b}/outside", "%2E%2E/outside":
        path.write_text(text.replace(SHARD, name))
        done = railyard.run("checkpoint", "latest", b, "--restore", tmp_path / "c", code=5)
        assert "leaves its folder" in done.stderr and not (tmp_path / "c").exists()
    path.write_text(text.replace('"1.0"', '"2.0"'))
    for command in "latest", "prune":
        assert "has format 2.0" in railyard.run("checkpoint", command, b, code=2).stderr


@pytest.mark.parametrize("key, value", [("bytes", 1e30), ("bytes", 2**64 - 1), ("bytes", 2**62),
                                        ("modified_us", -2**63), ("modified_us", 0.5)])
def test_an_impossible_number_in_a_manifest_is_damage(railyard, a, b, key, value):
    save(a, "step-1")
    sync(railyard, a, b)
    manifest = json.loads((b / "step-1" / MANIFEST).read_text())
    manifest["files"][0][key] = value
    (b / "step-1" / MANIFEST).write_text(json.dumps(manifest))
    assert f"`{key}` is impossible" in railyard.run("checkpoint", "latest", b, code=5).stderr


def test_a_checkpoint_that_cannot_be_read_is_never_passed_over_in_silence(railyard, a):
    save(a, "step-1")
    rclone = railyard.write("rclone", '#!/bin/sh\n[ "$1" != cat ] || exit 4\nexec rclone "$@"\n')
    rclone.chmod(0o755)
    railyard.run("checkpoint", "latest", f":local:{a}", "--rclone", rclone, code=1)
    (a / "step-1/frozen.pt").symlink_to("lost")
    damaged = railyard.json("checkpoint", "latest", a, code=5)["findings"][0]
    assert damaged["code"] == "checkpoint-damaged" and "leads nowhere" in damaged["message"]


def test_a_source_that_has_lost_a_shard_does_not_replace_its_copy(railyard, a, b, tmp_path):
    saved = save(a, "step-1", marker=b"done")
    archive = tmp_path / "archive"
    for tier in b, f":local:{archive}":
        sync(railyard, a, tier)
    (a / "step-1" / SHARD).unlink()
    assert sync(railyard, a, f":local:{archive}") == {"step-1": "skipped"}
    put(a / "step-1" / SHARD, b"cut")
    assert sync(railyard, a, b) == {"step-1": "skipped"}
    assert digest(b / "step-1") == digest(archive / "step-1") == saved


def test_an_upload_deletes_no_files_of_others(railyard, a, b):
    for step in 1, 2:
        save(a, f"step-{step}")
    put(b / "step-1" / SHARD, b"begun by hand")
    put(b / "step-2/model.safetensors", b"mine")
    assert sync(railyard, a, f":local:{b}") == {"step-2": "skipped", "step-1": "copied"}
    assert os.listdir(b / "step-2") == ["model.safetensors"]


def test_odd_names(railyard, tmp_path):
    a, b = tmp_path / "a: $(x)\n", tmp_path / "-b *"
    for name in [*ODD_NAMES, os.fsdecode(b"\xff\xfe")]:
        put(a / "step-1" / name, os.fsencode(name))
    save(a, "step-1")
    sync(railyard, a, b)
    assert railyard.json("checkpoint", "latest", b)["files"] == len(ODD_NAMES) + 4
    assert digest(b / "step-1") == digest(a / "step-1")


def test_names_that_differ_only_in_their_accents_reach_a_remote(railyard, a, b):
    for name in "e\u0301", "\u00e9":
        put(a / "step-1" / name, name.encode())
    save(a, "step-1")
    sync(railyard, a, f":local:{b}")
    assert digest(b / "step-1") == digest(a / "step-1")


def start(railyard, *words):
    return subprocess.Popen([railyard.binary, "checkpoint", *map(str, words)],
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_file_that_changes_under_the_copy_is_copied_again(railyard, a, b):
    save(a, "step-1", size=3 << 20, ranks=1, marker=b"")
    process = start(railyard, "sync", a, b, "--bandwidth", "3MB/s")
    eventually(lambda: any(p.stat().st_size for p in b.glob(".railyard-*/*/*.distcp")))
    saved = save(a, "step-1", seed=1, size=3 << 20, ranks=1, marker=b"")
    assert process.wait() == 0 and digest(b / "step-1") == saved


def test_a_killed_copy_is_resumed(railyard, a, b):
    saved = save(a, "step-1", size=2 << 20, ranks=3)
    process = start(railyard, "sync", a, b, "--bandwidth", "4MB/s", "--threads", "1")
    eventually(lambda: list(b.glob(".railyard-*/*/__2_0.distcp")))
    process.kill()
    process.wait()
    first, second = sorted(b.glob(".railyard-*/*/*.distcp"))[:2]
    flip(second)
    inode = first.stat().st_ino
    sync(railyard, a, b)
    assert digest(b / "step-1") == saved and (b / "step-1" / first.name).stat().st_ino == inode


def test_the_cap_is_for_all_threads_together(railyard, a, b):
    save(a, "step-1", size=500_000, ranks=8)
    began = time.monotonic()
    sync(railyard, a, b, "--bandwidth", "4MB/s")
    assert time.monotonic() - began > 0.9


def test_watching_copies_what_comes_and_clears_the_source(railyard, a, b):
    process = start(railyard, "sync", a, b, "--watch", "--interval", "50ms", "--prune-source")
    for step in 1, 2:
        save(a, f"step-{step}")
        eventually((b / f"step-{step}").exists)
    eventually(lambda: os.listdir(a) == ["step-2"])
    process.terminate()
    assert process.wait() == 0


def test_the_source_keeps_what_is_no_checkpoint_or_came_after_the_safe_one(railyard, a, b):
    save(a, "step-6")
    sync(railyard, a, b)
    shutil.rmtree(a / "step-6")
    put(a / "step-1/notes.txt", b"mine")
    put(a / "step-2" / SHARD, b"abandoned")
    (a / "step-3").mkdir()
    age(a, 60)
    for step in 4, 10:
        save(a, f"step-{step}")
    age(a, 60)
    put(a / "step-5" / SHARD, b"the run went back, and is writing this")
    (a / "step-6").mkdir()
    sync(railyard, a, b, "--prune-source")
    assert sorted(os.listdir(a)) == ["step-1", "step-10", "step-5", "step-6"]


def test_a_link_back_to_the_source_is_no_copy(railyard, a, b):
    b.mkdir()
    for name in "step-1", "step-2":
        save(a, name)
        (b / name).symlink_to(a / name)
    assert set(sync(railyard, a, b, "--prune-source", "--strict", code=4).values()) == {"skipped"}
    assert sorted(os.listdir(a)) == ["step-1", "step-2"]


def test_every_waits_until_the_newest_there_is_old(railyard, a, b):
    for step in 1, 2:
        save(a, f"step-{step}")
    age(a, 3600)
    assert sync(railyard, a, b, "--every", "2h") == {"step-2": "copied"}
    save(a, "step-3")
    assert sync(railyard, a, b, "--every", "2h") == {"step-3": "skipped"}
    assert sync(railyard, a, b, "--every", "30min") == {"step-3": "copied"}


def test_prune_is_a_dry_run_and_then_takes_only_older_checkpoints(railyard, a, b):
    for step in 10, 20, 30, 40, 50, 100:
        save(a, f"step-{step}")
    sync(railyard, a, b)
    flip(b / "step-100" / SHARD)
    for name in "step-1/__0_0.distcp", "step-2/notes.txt", "step-3", "step-4.bak/x", "logs/x":
        put(b / name, b"x")
    age(b, 3 * 86400)
    for name in "step-5", "step-200":
        put(b / name / SHARD, b"being written")
    (b / "step-6").symlink_to(a / "step-10")
    (b / ".railyard-lock-10-reading").write_text("another host")
    before = set(os.listdir(b))
    words = "checkpoint", "prune", b, "--keep", "1", "--keep-every", "20"
    assert "Would remove 3 folders" in railyard.run(*words).stdout and set(os.listdir(b)) == before
    done = railyard.run(*words, "--apply")
    assert before - set(os.listdir(b)) == {"step-1", "step-30"}, done.stdout
    assert "it is being copied" in done.stdout and (a / "step-10" / SHARD).exists()
    assert sync(railyard, a, b)["step-30"] == "skipped"


def prune(railyard, tier, *words):
    railyard.run("checkpoint", "prune", tier, "--keep", "1", "--apply", *words)
    return sorted(int(path.name[5:]) for path in tier.glob("step-*"))


def test_prune_keeps_what_links_lead_to(railyard, a):
    for step in range(1, 7):
        save(a, f"step-{step}")
    (a / "best").symlink_to("step-2/")
    (a / "step-6/frozen").symlink_to(a / "step-4/frozen")
    (a / "step-4/frozen").symlink_to(f"../step-3/{SHARD}")
    (a / "step-5/frozen").symlink_to(f"../step-1/{SHARD}")
    assert prune(railyard, a) == [2, 3, 4, 6]


def test_prune_keeps_a_multiple_that_is_damaged(railyard, a):
    for step in 10, 15, 21:
        save(a, f"step-{step}")
        (a / f"step-{step}" / SHARD).write_bytes(b"x" * (3000 if step == 21 else 1))
    age(a, 3 * 86400)
    assert prune(railyard, a, "--keep-every", "10") == [10, 21]


def test_a_run_that_went_back_is_still_copied_and_kept(railyard, a, b):
    for step in 50, 90, 100:
        save(a, f"step-{step}")
    age(a, 3600)
    sync(railyard, a, b)
    assert prune(railyard, b) == [100]
    for step in 60, 70:
        time.sleep(0.02)
        save(a, f"step-{step}")
    assert sync(railyard, a, b) == {"step-100": "present", "step-90": "skipped",
                                    "step-70": "copied", "step-60": "copied", "step-50": "skipped"}
    assert prune(railyard, b) == [70, 100]
    assert sync(railyard, a, b)["step-60"] == "skipped"


def test_prune_leaves_all_when_none_is_sound(railyard, a, b):
    for step in 1, 2:
        save(a, f"step-{step}")
    sync(railyard, a, b)
    for step in 1, 2:
        flip(b / f"step-{step}" / SHARD)
    age(b, 3 * 86400)
    railyard.run("checkpoint", "prune", b, "--keep", "1", "--apply")
    assert sorted(os.listdir(b)) == ["step-1", "step-2"]


def test_a_tier_that_cannot_be_reached_is_not_empty(railyard, a, b):
    gone = ["--rclone", "false"]
    assert "unreachable" in railyard.run("checkpoint", "latest", a, "s:x", *gone, code=1).stderr
    b.symlink_to("lost")
    railyard.run("checkpoint", "latest", b, code=1)
    save(a, "step-1")
    done = railyard.run("checkpoint", "latest", a, "s:x", *gone)
    assert done.stdout == f"{a}/step-1\n" and "may hold a newer" in done.stderr
    assert railyard.run("checkpoint", "latest", "s:x", a, *gone, code=1).stdout == ""


def test_metrics_give_the_time_of_the_save(railyard, a, b):
    def metrics(code):
        railyard.run("checkpoint", "latest", b, "--metrics", "m.prom", code=code)
        lines = (railyard.folder / "m.prom").read_text().splitlines()
        return dict(line.split() for line in lines if not line.startswith("#"))

    assert metrics(5) == {"railyard_checkpoint_timestamp_seconds": "0"}
    save(a, "step-7")
    os.utime(a / "step-7/.metadata", (0, 1700000000))
    sync(railyard, a, b)
    assert railyard.json("checkpoint", "latest", b)["saved_at"] == "2023-11-14T22:13:20Z"
    assert metrics(0) == {"railyard_checkpoint_timestamp_seconds": "1700000000",
                          "railyard_checkpoint_step": "7"}
