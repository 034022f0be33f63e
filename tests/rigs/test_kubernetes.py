"""The manifests on a real control plane, and their command in a real torchrun."""

import contextlib
import json
import os
from pathlib import Path

import pytest

from checkpoint_files import digest, save
from kube import api_server
from kubernetes_job import HOSTILE, command_of, expand, load, pod_spec
from rig import daemon, run, wait_for

EXAMPLES = Path(__file__).parents[2] / "examples"
DGX = {"cpu": 112, "memory": "2000Gi", "pods": 110, "nvidia.com/gpu": 8,
       "rdma/rdma_shared_device_a": 63}

# NVIDIA's driver brings the real one. This takes any fields.
COMPUTE_DOMAINS = {
    "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
    "metadata": {"name": "computedomains.resource.nvidia.com"},
    "spec": {"group": "resource.nvidia.com", "scope": "Namespaced",
             "names": {"kind": "ComputeDomain", "plural": "computedomains"},
             "versions": [{"name": "v1beta1", "served": True, "storage": True, "schema": {
                 "openAPIV3Schema": {"type": "object",
                                     "x-kubernetes-preserve-unknown-fields": True}}}]}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("kube")) as started:
        started.create(COMPUTE_DOMAINS)
        started.kubectl("wait", "--for=condition=Established", "crd", "--all")
        yield started


def hardware(nodes=4, **cluster):
    return {"cluster": {"nodes": nodes, **cluster}}


DESIGNS = {
    "megatron": EXAMPLES / "deepseek-v3.yaml",
    "torchtitan-on-one-node": EXAMPLES / "finetune-7b.yaml",
    "oci": EXAMPLES / "oci-16-nodes.yaml",
    "nvl72": hardware(18, offer="BM.GPU.GB200.4"),
    "efa": hardware(offer="p5.48xlarge"),
    "amd": hardware(offer="BM.GPU.MI300X.8"),
    "largest": hardware(16384, node="dgx-h100"),
    "hostile": {"name": "=" + HOSTILE + "\n" + "x" * 80, "model": "llama3-8b",
                "training": {"tokens": "1B", "software": "deepspeed"},
                **hardware(2, offer="nebius-h100"),
                "deploy": {"shared_path": "/mnt/" + HOSTILE, "program": [HOSTILE, "a\nb"],
                           "image": "registry.example.com#team/trainer:1"}},
}


@pytest.mark.parametrize("name", DESIGNS)
def test_the_server_accepts(cluster, railyard, name):
    folder, _ = railyard.emit("kubernetes", DESIGNS[name])
    cluster.kubectl("apply", "-f", folder / "namespace.yaml")
    done = cluster.kubectl("apply", "-k", folder, "--dry-run=server", "--validate=strict",
                           "--warnings-as-errors", "-o", "json")
    objects = {each["kind"]: each for each in json.loads(done.stdout)["items"]}
    assert {"Namespace", "ResourceQuota", "NetworkPolicy", "Service", "Job"} <= set(objects)
    pod = objects["Job"]["spec"]["template"]["spec"]
    assert command_of(pod) == command_of(pod_spec(folder))
    for volume in pod["volumes"]:
        if "configMap" in volume:
            assert volume["configMap"]["name"] == objects["ConfigMap"]["metadata"]["name"]
            for file, content in objects["ConfigMap"]["data"].items():
                assert content == (folder / file).read_text()


@pytest.mark.parametrize("name", ["megatron", "amd", "largest"])
def test_the_agent_is_accepted_and_its_arguments_are_the_programs(cluster, railyard, name):
    folder, _ = railyard.emit("kubernetes", DESIGNS[name])
    cluster.kubectl("apply", "-f", folder / "namespace.yaml")
    done = cluster.kubectl("apply", "-k", folder / "agent", "--server-side", "--dry-run=server",
                           "--validate=strict", "--warnings-as-errors", "-o", "json")
    objects = {each["kind"]: each for each in json.loads(done.stdout)["items"]}
    pod = objects["DaemonSet"]["spec"]["template"]["spec"]
    assert pod["volumes"][0]["configMap"]["name"] == objects["ConfigMap"]["metadata"]["name"]
    railyard.write("mounted.json", objects["ConfigMap"]["data"]["design.json"])
    arguments = [word.replace("/etc/railyard/design.json", "mounted.json")
                 .replace("/var/log", "log").replace("$(NODE_NAME)", "n1.example")
                 for word in pod["containers"][0]["args"]]
    nowhere = [f"--{flag}=./none"
               for flag in ("nvml", "amd-smi", "kernel-log", "procfs-dir", "state-file")]
    status = railyard.json(*arguments, "--once", "--sysfs-dir=.", "--ignore=port-down", *nowhere)
    assert (status["node"], status["expected_gpus"]) == ("n1.example", 8)


@pytest.mark.parametrize("software, copies", [("megatron-core", True), ("torchtitan", False)])
def test_the_checkpoint_component(cluster, railyard, tmp_path, software, copies):
    shared, scratch = tmp_path / f"shared {HOSTILE}", tmp_path / f"scratch {HOSTILE}"
    folder, _ = railyard.emit("kubernetes", {
        "model": "llama3-8b", "training": {"tokens": "1B", "software": software},
        "name": "kept", **hardware(2, offer="nebius-h100"),
        "deploy": {"shared_path": str(shared), "scratch_path": str(scratch),
                   "archive": f":local:{tmp_path}/archive"}})
    with open(folder / "kustomization.yaml", "a") as file:
        file.write("components: [checkpoints]\n")
    cluster.kubectl("apply", "-f", folder / "namespace.yaml")
    done = cluster.kubectl("apply", "-k", folder, "--dry-run=server", "--validate=strict",
                           "--warnings-as-errors", "-o", "json")
    pods = {each["kind"]: each["spec"]["template"]["spec"]
            for each in json.loads(done.stdout)["items"] if "template" in each.get("spec", {})}
    local = scratch / "checkpoints-kept"
    last = command_of(pods.pop("Job"))[0][-1].replace("$$", "$")
    assert (last == f"--save={local}") == ("DaemonSet" in pods) == copies

    saved = save(local if copies else shared / "checkpoints/kept", "step-1")
    with contextlib.ExitStack() as running:
        for container in (each for pod in pods.values() for each in pod["containers"]):
            words = [expand(word, {"HOME": "/expanded"}).replace("=30s", "=1s")
                     for word in container["args"]]
            running.enter_context(daemon(railyard.binary, *words, log=tmp_path / "pods.log"))
        wait_for(lambda: digest(tmp_path / "archive/step-1") == saved, "the archive")


def test_the_server_refuses_a_misspelt_field(cluster, railyard):
    folder, _ = railyard.emit("kubernetes", DESIGNS["efa"])
    job = folder / "job.yaml"
    job.write_text(job.read_text().replace("subdomain", "subDomain"))
    cluster.kubectl("apply", "-f", folder / "namespace.yaml")
    assert "subDomain" in cluster.kubectl("apply", "-k", folder, "--dry-run=server", code=1).stderr


def test_pods_get_a_node_each_under_one_leaf(cluster, railyard):
    hall, _ = railyard.emit("kubernetes", hardware(64, node="dgx-h100", spare_nodes=0), "hall")
    labels = (hall / "node-labels.txt").read_text()
    unit_of = {word: line.split()[-1] for line in labels.splitlines()
               for word in line.split() if "=" not in word}
    assert len(unit_of) == 64 and len(set(unit_of.values())) > 1
    cluster.add_nodes(unit_of, DGX)
    for line in labels.splitlines():
        cluster.kubectl("label", "--overwrite", "nodes", *line.split())

    small = hardware(12, node="dgx-h100", spare_nodes=0)
    folder, _ = railyard.emit("kubernetes", {"name": "packed", **small})

    def placed():
        pods = [pod["spec"] for pod in cluster.get("pods", "-n", "train-packed")["items"]]
        return len(pods) == 12 and all("nodeName" in pod for pod in pods) and pods

    with cluster.scheduling():
        cluster.kubectl("apply", "-f", folder / "namespace.yaml", "-f", folder / "quota.yaml")
        wait_for(lambda: cluster.get("quota/packed", "-n", "train-packed")["status"], "the quota")
        cluster.kubectl("apply", "-k", folder)
        pods = wait_for(placed, "the pods to be placed")
        one_more = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "more"},
                    "spec": pod_spec(folder)}
        refused = cluster.kubectl("create", "-n", "train-packed", "-f", "-",
                                  input=json.dumps(one_more), code=1)
    assert "exceeded quota" in refused.stderr
    assert len({pod["nodeName"] for pod in pods}) == 12
    assert len({unit_of[pod["nodeName"]] for pod in pods}) == 1
    master = next(word for word in command_of(pods[0])[0] if word.startswith("--master_addr="))
    assert master.split("=")[1] in {f"{pod['hostname']}.{pod['subdomain']}" for pod in pods}


REPORT = """import json, os, sys
with open(f"rank{os.environ['RANK']}.json", "w") as file:
    json.dump([os.environ["WORLD_SIZE"], os.environ["GROUP_RANK"], sys.argv[1:]], file)
"""


def test_two_pods_meet_and_their_ranks_get_the_users_words(railyard, tmp_path):
    words = [HOSTILE, "$(JOB_COMPLETION_INDEX)", "a\nb"]
    folder, _ = railyard.emit("kubernetes", {
        "name": "pair", **hardware(2, offer="BM.GPU.L40S.4"),
        "deploy": {"program": ["report.py", *words]}})
    (tmp_path / "report.py").write_text(REPORT)
    service = load(folder, "service.yaml")["metadata"]["name"]
    hosts = railyard.write("hosts", f"127.0.0.1 localhost pair-0.{service} {os.uname().nodename}\n")
    with contextlib.ExitStack() as stack:
        run("mount", "--bind", hosts, "/etc/hosts")
        stack.callback(run, "umount", "/etc/hosts")
        pods = []
        for index in 1, 0:
            command, settings = command_of(pod_spec(folder), index)
            pods.append(stack.enter_context(daemon(
                *command, env=os.environ | settings, cwd=tmp_path, log=tmp_path / "pods.log")))
        assert [pod.wait(240) for pod in pods] == [0, 0], (tmp_path / "pods.log").read_text()
    for rank in range(8):
        seen = json.loads((tmp_path / f"rank{rank}.json").read_text())
        assert seen == ["8", str(rank // 4), words]
