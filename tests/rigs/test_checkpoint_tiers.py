"""Checkpoints against the real PyTorch, rclone and MinIO, a full disk, and a lost mount."""

import contextlib
import os
import subprocess

import pytest
from checkpoint_files import MANIFEST, ODD_NAMES, TRACKER, digest, put, save
from object_store import ObjectStore
from rig import PREFIX, run, wait_for

SAVE = """
import sys, torch, torch.distributed.checkpoint as dcp
state = {f"w{i}": torch.rand(i + 1, 50) for i in range(400)} | {"relative_path": "x", "step": 3}
for way, options in enumerate([{}, {"thread_count": 3}, {"single_file_per_rank": False}]):
    writer = dcp.FileSystemWriter(f"{sys.argv[1]}/{way}/step-1", sync_files=False, **options)
    dcp.save(state, storage_writer=writer, no_dist=True)
torch.save(state, f"{sys.argv[1]}/legacy.pt")
"""


def test_what_pytorch_writes(railyard, tmp_path):
    run(PREFIX / "bin/python", "-c", SAVE, tmp_path)
    for way in "012":
        assert railyard.json("checkpoint", "latest", way)["whole_by"] == "shard-list"
        shards = sorted((tmp_path / way).glob("step-1/*.distcp"))
        for shard in {shards[0], shards[-1]}:
            content = shard.read_bytes()
            shard.write_bytes(content[:-1])
            assert shard.name in railyard.run("checkpoint", "latest", way, code=5).stderr
            shard.unlink()
            assert shard.name in railyard.run("checkpoint", "latest", way, code=5).stderr
            shard.write_bytes(content)
        marker = tmp_path / way / "step-1/.metadata"
        marker.write_bytes(marker.read_bytes()[:-1])
        assert "cut short" in railyard.run("checkpoint", "latest", way, code=5).stderr
    put(tmp_path / "old" / TRACKER, b"1")
    for cut, code in (None, 0), (-1, 5):
        put(tmp_path / "old/iter_0000001/mp_rank_00/model_optim_rng.pt",
            (tmp_path / "legacy.pt").read_bytes()[:cut])
        railyard.run("checkpoint", "latest", "old", code=code)


@contextlib.contextmanager
def mounted(*words):
    run("mount", *words)
    try:
        yield
    finally:
        run("umount", words[-1])


def test_a_full_disk_loses_nothing_and_can_be_pruned(railyard, tmp_path):
    source, small = tmp_path / "source", tmp_path / "small"
    small.mkdir()
    with mounted("-t", "tmpfs", "-o", "size=10m", "none", small):
        saved = [save(source, f"step-{step}", size=2 << 20) for step in range(2)]
        railyard.run("checkpoint", "sync", source, small)
        saved.append(save(source, "step-2", size=2 << 20))
        assert "disk-full" in railyard.run("checkpoint", "sync", source, small, code=1).stderr
        railyard.run("stage", source, small / "data", code=1)
        run("cp", "/dev/zero", small / "filler", code=1)
        assert railyard.json("checkpoint", "latest", small)["step"] == 1
        railyard.run("checkpoint", "prune", small, "--keep", "1", "--apply")
        (small / "filler").unlink()

        # Now it fills in the middle of the copy.
        process = subprocess.Popen([railyard.binary, "checkpoint", "sync", source, small,
                                    "--bandwidth", "1MB/s", "--newest"], stderr=subprocess.PIPE)
        wait_for(lambda: list(small.glob(".railyard-*/*/*.distcp")), "the copy")
        run("cp", "/dev/zero", small / "filler", code=1)
        assert process.wait() == 1 and b"no space left" in process.stderr.read()
        assert railyard.json("checkpoint", "latest", small)["step"] == 1
        assert digest(small / "step-1") == saved[1]
        (small / "filler").unlink()
        railyard.run("checkpoint", "sync", source, small)
        assert digest(small / "step-2") == saved[2]


def test_a_file_system_that_is_not_mounted_is_not_empty(railyard, tmp_path):
    (tmp_path / "nfs").mkdir()
    save(tmp_path / "source", "step-1")
    table = railyard.write("fstab", f"nas:/export {tmp_path}/nfs nfs hard 0 0\n")
    with mounted("--bind", table, "/etc/fstab"):
        for words in ["latest", "nfs/run"], ["sync", "source", "nfs/run"], ["prune", "nfs/run"]:
            assert "is not mounted" in railyard.run("checkpoint", *words, code=1).stderr
        assert "is not mounted" in run(railyard.binary, "checkpoint", "latest", "run",
                                       cwd=tmp_path / "nfs", code=1).stderr
        assert not os.listdir(tmp_path / "nfs")
        with mounted("-t", "tmpfs", "none", tmp_path / "nfs"):
            railyard.run("checkpoint", "latest", "nfs/run", code=5)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ObjectStore(tmp_path_factory.mktemp("store")) as store:
        yield store.start()


@pytest.fixture
def remote(server, monkeypatch, tmp_path):
    for name, value in server.settings.items():
        monkeypatch.setenv(name, value)
    return f"store:bucket/{tmp_path.name} *"


def states(railyard, *words):
    return [each["state"] for each in railyard.json("checkpoint", "sync", *words)["checkpoints"]]


def test_to_the_store_and_back(railyard, server, remote, tmp_path):
    source, back = tmp_path / "source", tmp_path / "back"
    railyard.run("checkpoint", "latest", remote, code=5)
    for name in [*ODD_NAMES, os.fsdecode(b"\xff")]:
        put(source / "iter_0000009" / name, b"odd")
    for step in 8, 9, 10:
        save(source, f"iter_{step:07}")
    put(source / TRACKER, b"10")
    assert states(railyard, source, remote) == ["copied"] * 3
    assert states(railyard, source, remote, "--newest") == ["present"]
    assert server.rclone("cat", f"{remote}/{TRACKER}").stdout == "10"

    server.rclone("rcat", f"{remote}/iter_0000010/__1_0.distcp", input="x" * 3000)
    done = railyard.run("checkpoint", "latest", remote)
    assert done.stdout == f"{remote}/iter_0000009\n" and "does not match" in done.stderr
    railyard.run("checkpoint", "latest", remote, "--restore", back)
    assert digest(back / "iter_0000009") == digest(source / "iter_0000009")
    assert (back / TRACKER).read_text() == "9"

    assert states(railyard, source, remote, "--newest") == ["copied"]
    railyard.run("checkpoint", "prune", remote, "--keep", "1", "--apply")
    assert server.rclone("lsf", "--dirs-only", remote).stdout == "iter_0000010/\n"
    assert states(railyard, source, remote) == ["present", "skipped", "skipped"]


def test_a_store_that_goes_away_in_the_middle(railyard, server, remote, tmp_path):
    source = tmp_path / "source"
    first = save(source, "step-1", ranks=3)
    railyard.run("checkpoint", "sync", source, remote)

    def restored(name):
        found = railyard.json("checkpoint", "latest", remote, "--restore", name)
        return digest(tmp_path / found["path"])

    second = save(source, "step-1", seed=1, size=1 << 20, ranks=3)
    process = subprocess.Popen([railyard.binary, "checkpoint", "sync", source, remote,
                                "--bandwidth", "400kB/s"], stderr=subprocess.PIPE)
    wait_for(lambda: "replacement" in server.rclone("lsf", remote).stdout, "the upload")
    server.close()
    assert process.wait() == 1 and b"tier-unreachable" in process.stderr.read()
    assert railyard.run("checkpoint", "latest", remote, code=1).stdout == ""
    railyard.run("checkpoint", "prune", remote, "--apply", code=1)
    assert railyard.json("checkpoint", "latest", source, remote)["tier"] == str(source)

    server.start()
    assert restored("before") == first
    railyard.run("checkpoint", "sync", source, remote)
    assert restored("after") == second
    assert server.rclone("lsf", remote).stdout == "step-1/\n"


def test_a_dataset_from_the_store(railyard, server, remote, tmp_path):
    source, copy = tmp_path / "source", tmp_path / "copy"
    for name in ODD_NAMES:
        put(source / name, name.encode())
    railyard.run("stage", remote, copy, code=5)
    for copied in len(ODD_NAMES), 3:  # a name with a control character is fetched every time
        server.rclone("sync", source, remote)
        assert railyard.json("stage", remote, copy)["copied_files"] == copied
        assert digest(copy) == digest(source) and (copy / MANIFEST).exists()
        put(source / "more", b"later")
