"""What `emit slurm` writes for different designs. tests/rigs gives it to a real Slurm."""

import os
import re
import subprocess
from collections import Counter

import pytest
from checkpoint_files import age, save

TEXT = "it's \"$(touch hacked)\" ${HOME} {{ x }} %j #\n=1"
JOB = {"model": "llama3-70b", "training": {"tokens": "100B"}}


def owned(gpu, nodes, **cluster):
    return {"cluster": {"gpu": gpu, "hosting": "owned", "nodes": nodes, **cluster}}


def lines(path):
    return [line.split("  #")[0] for line in path.read_text().splitlines()
            if line and not line.startswith("#")]


def directives(path):
    return re.findall(r"^#SBATCH (.*)", path.read_text(), re.M)


def value(folder, file, name):
    """A variable's words, as Bash reads them."""
    script = f'source ./{file}; for word in "${{{name}[@]}}"; do printf "%s\\0" "$word"; done'
    done = subprocess.run(["bash", "-ec", script], cwd=folder, capture_output=True, check=True)
    return done.stdout.decode().split("\0")[:-1]


def run_script(folder, script, hosts, *arguments, **environment):
    """Runs a batch script without Slurm, and returns its result and each srun's arguments."""
    tools = folder / "tools"
    tools.mkdir(exist_ok=True)
    for name, body in {
        "srun": f'printf "%s\\0" "$@" >"$(mktemp {tools}/call.XXXXXX)"',
        "scontrol": 'if [[ $2 == hostlist ]]; then paste -sd, "$3"; else tr , "\\n" <<<"$3"; fi',
        "squeue": 'echo "$SLURM_JOB_NODELIST"', "all_reduce_perf": "", "all_gather_perf": "",
    }.items():
        (tools / name).write_text(f"#!/bin/bash\n{body}\n")
        (tools / name).chmod(0o755)
    done = subprocess.run(
        ["bash", script, *arguments], cwd=folder, capture_output=True, text=True, env={
            "PATH": f"{tools}:{os.environ['PATH']}", "SLURM_JOB_ID": "7",
            "SLURMD_NODENAME": hosts[0], "SLURM_JOB_NODELIST": ",".join(hosts), **environment})
    return done, [path.read_text().split("\0")[:-1] for path in tools.glob("call.*")]


def test_three_tiers_become_units_and_pods(railyard):
    folder, _ = railyard.emit("slurm", owned("h100-sxm", 512, spare_nodes=0))
    tree = lines(folder / "topology.conf")
    assert tree[:16] == [f"SwitchName=unit{i + 1} Nodes=gpu[{32 * i + 1:03}-{32 * i + 32:03}]"
                         for i in range(16)]
    assert tree[16] == "SwitchName=pod1 Switches=unit[1-4]"
    assert tree[-1] == "SwitchName=fabric Switches=pod[1-4]"
    assert "--switches=16@1:00" in directives(folder / "train.sbatch")


@pytest.mark.parametrize("fabric", [{"topology": "rail-only"}, {"kind": "roce", "planes": 2}])
def test_islands_count_each_node_once(railyard, fabric):
    folder, _ = railyard.emit("slurm", owned("h100-sxm", 256, spare_nodes=0, fabric=fabric))
    ranges = re.findall(r"Nodes=gpu\[(\d+)-(\d+)\]", (folder / "topology.conf").read_text())
    assert [n for a, b in ranges for n in range(int(a), int(b) + 1)] == list(range(1, 257))
    assert len(value(folder, "acceptance.env", "FABRIC_ADAPTERS")) == (0 if "kind" in fabric else 8)


def test_a_providers_topology_is_not_invented(railyard, root):
    folder, _ = railyard.emit("slurm", root / "examples/oci-16-nodes.yaml")
    assert lines(folder / "topology.conf") == ["SwitchName=unit1 Nodes=gpu[001-016]"]
    assert "topology is unknown" in (folder / "README.md").read_text()
    assert not [option for option in directives(folder / "train.sbatch") if "switches" in option]


@pytest.mark.parametrize("version, hosting, nodes, blocks", [
    ("22.05", "owned", 36, False), ("23.11", "owned", 36, False), ("24.05.3", "owned", 36, True),
    ("24.11", "oci", 20, False), ("25.05", "oci", 20, True)])
def test_nvl72_has_blocks_where_slurm_can_take_them(railyard, version, hosting, nodes, blocks):
    folder, _ = railyard.emit("slurm", {**owned("gb200", nodes, hosting=hosting, spare_nodes=0),
                                        "deploy": {"slurm_version": version}})
    conf, topology = lines(folder / "slurm.conf"), lines(folder / "topology.conf")
    assert f"TopologyPlugin=topology/{'block' if blocks else 'tree'}" in conf
    assert ("SwitchType=switch/nvidia_imex" in conf) == blocks
    assert topology[0] == f"{'Block' if blocks else 'Switch'}Name=domain1 Nodes=gpu[001-018]"
    assert (topology[-1] == "BlockSizes=18") == blocks
    assert ("need Slurm 2" in (folder / "README.md").read_text()) != blocks


# Experts span 8 nodes. A rack of 18 holds two such segments, or four of 4, or nine of 2.
@pytest.mark.parametrize("nodes, spares, segment", [
    (32, 4, 8), (64, 8, 8), (72, 0, 2), (72, 18, 8)])
def test_a_segment_holds_the_experts_unless_the_job_would_never_start(
        railyard, nodes, spares, segment):
    folder, _ = railyard.emit("slurm", {
        "model": "qwen3-30b-a3b", "training": {"tokens": "100B", "global_batch_seqs": 2304},
        "layout": {"tp": 1, "cp": 1, "pp": 1, "ep": 32}, "deploy": {"slurm_version": "25.05"},
        **owned("gb200", nodes, spare_nodes=spares)})
    assert f"--segment={segment}" in directives(folder / "train.sbatch")
    assert ("may straddle" in (folder / "README.md").read_text()) == (segment < 8)


def test_a_mix_has_a_partition_for_each_priority(railyard, root):
    folder, design = railyard.emit("slurm", root / "examples/lab-year.yaml")
    tiers = re.findall(r"^PartitionName=(\w+) PriorityTier=(\d)",
                       (folder / "slurm.conf").read_text(), re.M)
    assert tiers == [("train", "1"), ("priority1", "2"), ("priority2", "3")]
    options = directives(folder / "train.sbatch")
    layout = design["layout"]
    assert f"--nodes={layout['tp'] * layout['pp'] * layout['cp'] * layout['dp'] // 8}" in options
    assert "--partition=priority2" in options


def test_amd_nodes_have_their_own_devices_and_tools(railyard):
    folder, _ = railyard.emit("slurm", owned("mi300x", 2))
    assert lines(folder / "gres.conf") == [
        "Name=gpu Type=mi300x File=/dev/dri/renderD[128,136,144,152,160,168,176,184] "
        "Flags=amd_gpu_env"]
    assert value(folder, "acceptance.env", "GPU_VENDOR") == ["amd"]
    assert value(folder, "acceptance.env", "GDS_PATH") == [""]


def test_a_container_gets_the_users_text_as_text(railyard):
    shared = railyard.folder / "it's $(shared)"
    shared.mkdir()
    folder, _ = railyard.emit("slurm", {**JOB, **owned("h100-sxm", 8), "name": TEXT, "deploy": {
        "program": ["train.py", TEXT], "data_path": f"/{TEXT}", "shared_path": str(shared),
        "image": f"registry.example:5000/{TEXT[:22]}:1", "scratch_path": "/no/such/folder"}})
    done, (call,) = run_script(folder, "train.sbatch", ["a", "b"], "--last")
    assert done.returncode == 0, done.stderr
    assert f"--container-image=registry.example:5000#{TEXT[:22]}:1" in call
    assert f"--container-mounts={shared}:{shared},{folder}:{folder}" in call
    assert "NCCL_DEBUG" in next(word for word in call if word.startswith("--container-env="))
    program = call[call.index("./torchrun-node.sh") + 1:]
    assert program[:2] == ["train.py", TEXT] and program[-1] == "--last"
    assert f"/{TEXT}" in program
    assert "--ntasks-per-node=1" in call
    assert (folder / "plugstack.conf").exists() and not (folder / "hacked").exists()


def test_a_folder_that_pyxis_would_misread_is_refused(railyard):
    shared = railyard.folder / "a,b"
    shared.mkdir()
    folder, _ = railyard.emit("slurm", {
        **owned("h100-sxm", 2), "deploy": {"image": "/i.sqsh", "shared_path": str(shared)}})
    done, calls = run_script(folder, "train.sbatch", ["a"], "train.py")
    assert (done.returncode, calls) == (2, []) and "cannot mount" in done.stderr


def test_hardware_alone_takes_a_program_when_submitted(railyard):
    folder, _ = railyard.emit("slurm", owned("h100-sxm", 2))
    done, calls = run_script(folder, "train.sbatch", ["a", "b"])
    assert (done.returncode, calls) == (2, []) and "no program" in done.stderr
    done, calls = run_script(folder, "train.sbatch", ["a", "b"], "x.py", SLURM_RESTART_COUNT="11")
    assert (done.returncode, calls) == (1, []) and "giving up" in done.stderr
    done, (call,) = run_script(folder, "train.sbatch", ["a", "b"], "x.py")
    assert done.returncode == 0 and call[-1] == "x.py"
    assert not (folder / "plugstack.conf").exists()


@pytest.mark.parametrize("count, pairs_each", [(1, 0), (2, 1), (3, 2), (6, 2), (7, 2)])
def test_acceptance_puts_each_node_in_two_pairs(railyard, count, pairs_each):
    folder, _ = railyard.emit("slurm", {
        **owned("h100-sxm", 8), "deploy": {"shared_path": str(railyard.folder)}})
    hosts = [f"n{i}" for i in range(count)]
    run_script(folder, "acceptance.sbatch", hosts, BURN_IN_S="0", AS_ROOT="true")
    steps = (folder / "acceptance-7/steps.tsv").read_text()
    pairs = re.findall(r"pair-(\w+)-(\w+)-all_reduce", steps)
    assert re.findall(r"(\S+)-all_gather", steps) == re.findall(r"(\S+)-all_reduce", steps)
    assert len({frozenset(pair) for pair in pairs}) == len(pairs)
    met = Counter(host for pair in pairs for host in pair)
    assert [met[host] for host in hosts] == [pairs_each] * count


def test_acceptance_takes_its_sizes_from_the_design(railyard):
    folder, design = railyard.emit("slurm", {
        **owned("gb200", 36, spare_nodes=0), "acceptance": {"burn_in": "2 hours"}})
    assert value(folder, "acceptance.env", "BURN_IN_S") == ["7200"]
    assert value(folder, "acceptance.env", "PAIR_GROUPS") == ["gpu[001-018]", "gpu[019-036]"]
    for floor in design["acceptance"]["collectives"]:
        assert value(folder, "acceptance.env", f"{floor['span'].upper()}_BYTES") == \
            [str(round(floor["size_bytes"]))]


def test_the_rent_of_the_burn_in_is_said(railyard, root):
    folder, design = railyard.emit("slurm", root / "examples/oci-16-nodes.yaml")
    said = re.search(r"takes 3 days, which is \$([\d.]+)k", (folder / "README.md").read_text())
    assert 1000 * float(said[1]) == pytest.approx(design["cost"]["total_usd"] * 72 / 730, rel=0.01)


@pytest.mark.parametrize("taken", [False, True])
def test_a_restart_clears_an_earlier_starts_saves_only_once_they_are_copied(railyard, taken):
    scratch, shared = railyard.folder / "scratch", railyard.folder / "shared"
    folder, _ = railyard.emit("slurm", {
        "model": "llama3-8b", "training": {"tokens": "1T"}, "cluster": {"gpu": "h200", "nodes": 2},
        "deploy": {"scratch_path": str(scratch), "checkpoint_path": str(shared)}})
    earlier = scratch / "checkpoints-7/0"
    save(earlier, "step-5")
    age(earlier, 600)
    if taken:
        save(railyard.folder / "other", "step-5", seed=1)
        railyard.run("checkpoint", "sync", "other", shared)
    (folder / "tools").mkdir()
    (folder / "tools/railyard").symlink_to(railyard.binary)
    done, _ = run_script(folder, "checkpoints-node.sh", ["gpu001"], "prepare",
                         SLURM_RESTART_COUNT="1", SLURM_JOB_NUM_NODES="1")
    assert done.returncode == 0, done.stderr
    assert (shared / "step-5/.metadata").exists() and earlier.exists() == taken
