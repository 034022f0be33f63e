"""Checkpoints as frameworks write them, without the frameworks."""

import hashlib
import os
import pickle
import random
import sys
import time
import types
from pathlib import Path
from unittest import mock

TRACKER = "latest_checkpointed_iteration.txt"
MANIFEST = ".railyard-manifest.json"
ODD_NAMES = ["a b", "-rf", "new\nline", "tab\t", "100%", "%41", 'q"\\', "ü/日本", " #*[x]", "a:b"]


def metadata(sizes, protocol=4, save_id="0"):
    """A pickle of PyTorch's classes' names, with two items in each shard."""
    name = "torch.distributed.checkpoint.filesystem"
    module = types.ModuleType(name)
    module.Metadata = type("Metadata", (), {"__module__": name})
    module._StorageInfo = type("_StorageInfo", (), {"__module__": name})
    root = module.Metadata()
    root.storage_data, root.save_id = {}, save_id
    for path, size in sizes.items():
        for offset, length in (size // 3, size - size // 3), (0, size // 3):
            item = root.storage_data[path, offset, length] = module._StorageInfo()
            vars(item).update(relative_path=path, offset=offset, length=length)
    with mock.patch.dict(sys.modules, {name: module, "torch": module}):
        return pickle.dumps(root, protocol)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def save(nodes, name, seed=0, size=3000, ranks=2, marker=None):
    """Gives each node `ranks` shards, and then the first the marker. Returns the whole's digest."""
    nodes = [nodes] if isinstance(nodes, Path) else nodes
    draw = random.Random(f"{name} {seed}")
    files = {f"__{rank}_0.distcp": draw.randbytes(size) for rank in range(ranks * len(nodes))}
    for rank, (path, content) in enumerate(files.items()):
        put(nodes[rank // ranks] / name / path, content)
    listed = metadata(dict.fromkeys(files, size), save_id=str(seed))
    files[".metadata"] = listed if marker is None else marker
    put(nodes[0] / name / ".metadata", files[".metadata"])
    return {path: hashlib.sha1(content).hexdigest() for path, content in files.items()}


def digest(folder):
    """Of the user's files."""
    return {str(path.relative_to(folder)): hashlib.sha1(path.read_bytes()).hexdigest()
            for path in Path(folder).rglob("*")
            if path.is_file() and not str(path.relative_to(folder)).startswith(".railyard-")}


def flip(path, offset=7):
    """As a failing drive does: the size and the time stay."""
    status = path.stat()
    content = bytearray(path.read_bytes())
    content[offset] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def age(folder, seconds):
    for path in [folder, *folder.rglob("*")]:
        os.utime(path, ns=(0, path.stat().st_mtime_ns - seconds * 10**9))


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
