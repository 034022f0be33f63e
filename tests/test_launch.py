"""The job's arguments and environment, read from the Kubernetes Job that carries them."""

import dataclasses
import json
import math
import runpy
import sys
import tomllib
import types
from pathlib import Path

import pytest

import megatron_rules
from kubernetes_job import HOSTILE, program_of

EXAMPLES = sorted((Path(__file__).parent.parent / "examples").glob("*.yaml"))


def spec(model="llama3-8b", nodes=2, layout=None, deploy=None, cluster=None, **training):
    return {"model": model, "training": {"tokens": "10B", **training}, "layout": layout or {},
            "cluster": {"nodes": nodes, **(cluster or {"offer": "coreweave-h200"})},
            "deploy": deploy or {}}


def launch(railyard, given):
    folder, design = railyard.emit("kubernetes", given)
    words, environment = program_of(folder)
    return types.SimpleNamespace(words=words, environment=environment, design=design, folder=folder,
                                 notes=(folder / "README.md").read_text())


def checked_megatron(job):
    """The arguments, once they pass Megatron-LM's rules and say what the design says."""
    design, layout = job.design, job.design["layout"]
    a = megatron_rules.parse(job.words[1:])
    world = layout["tp"] * layout["pp"] * layout["cp"] * layout["dp"]
    blackwell = design["resolved"]["gpu"]["generation"] == "blackwell"
    assert megatron_rules.check(a, world, job.environment, blackwell) == layout["dp"]
    assert len(megatron_rules.chunks_of(a)) == layout["pp"] * layout["vp"]
    assert (a.tensor_model_parallel_size, a.context_parallel_size, a.micro_batch_size) == (
        layout["tp"], layout["cp"], layout["micro_batch"])
    assert (a.expert_model_parallel_size or 1) == layout["ep"]
    assert (a.recompute_granularity or "none") == layout["recompute"]
    assert a.train_iters == math.ceil(
        design["training"]["tokens"] / (a.global_batch_size * a.seq_length))
    return a


def checked_torchtitan(job):
    config = tomllib.loads((job.folder / "torchtitan.toml").read_text())
    layout, degrees, training = job.design["layout"], config["parallelism"], config["training"]
    dp = degrees["data_parallel_replicate_degree"] * degrees["data_parallel_shard_degree"]
    assert (dp, degrees["tensor_parallel_degree"], degrees["pipeline_parallel_degree"]) == (
        layout["dp"], layout["tp"], layout["pp"])
    assert training["global_batch_size"] % (training["local_batch_size"] * dp) == 0
    assert config["checkpoint"]["keep_latest_k"] != 1
    return config


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_passes_its_frameworks_rules(railyard, example):
    job = launch(railyard, example)
    assert "will not start" not in job.notes
    if "layout" not in job.design:
        assert job.words == ["all_reduce.py"]
    elif job.design["training"]["software"].startswith("megatron"):
        a = checked_megatron(job)
        step = job.design["step"]["time_s"]
        assert abs(a.save_interval * step - job.design["run"]["checkpoint_interval_s"]) <= step
    else:
        checked_torchtitan(job)


def parameters(a):
    """Of the matrices that the arguments describe."""
    hidden, heads, branches = a.hidden_size, a.num_attention_heads, 3 if a.swiglu else 2
    attention = 2 * hidden * a.kv_channels * (heads + (a.num_query_groups or heads))
    if a.multi_latent_attention:
        rope = a.qk_pos_emb_head_dim
        attention = (a.q_lora_rank * (hidden + heads * (a.qk_head_dim + rope)) + hidden * rope
                     + a.kv_lora_rank * (hidden + heads * (a.qk_head_dim + a.v_head_dim))
                     + heads * a.v_head_dim * hidden)
    sparse = a.num_layers if a.num_experts else 0
    if a.moe_layer_freq:
        sparse = sum(megatron_rules.layer_flags(a.moe_layer_freq))
    experts = sparse and (a.num_experts * a.moe_ffn_hidden_size
                          + (a.moe_shared_expert_intermediate_size or 0))
    widths = sparse * experts + (a.num_layers - sparse) * a.ffn_hidden_size
    tables = 2 if a.untie_embeddings_and_output_weights else 1
    return a.num_layers * attention + (branches * widths + tables * a.vocab_size) * hidden


@pytest.mark.parametrize("model, billions", [
    ("llama3.2-1b", 1.24), ("gpt3-175b", 174.6), ("mixtral-8x7b", 46.7), ("gpt-oss-120b", 116.8),
    ("llama4-maverick", 400.7), ("qwen3-30b-a3b", 30.5), ("deepseek-v3", 671.0)])
def test_the_arguments_build_a_model_of_the_published_size(railyard, model, billions):
    a = checked_megatron(launch(railyard, spec(model, 32, global_batch_seqs=1024)))
    assert parameters(a) / 1e9 == pytest.approx(billions, rel=0.005)


@pytest.mark.parametrize("model, pp, vp, layers", [
    ("llama3-70b", 9, 1, [9] * 8 + [8]),
    ("llama3-8b", 4, 2, [8] * 4),
    ("llama3-8b", 2, 17, [16, 16]),  # the embedding and the head each fill a chunk
    ("llama3-8b", 5, 6, [6, 7, 7, 7, 5]),  # priced with 4 on the last stage, too few for 6 chunks
])
def test_stages_hold_the_layers_that_were_priced(railyard, model, pp, vp, layers):
    layout = {"tp": 8, "pp": pp, "vp": vp, "cp": 1, "micro_batch": 1}
    job = launch(railyard, spec(model, pp, layout, global_batch_seqs=180))
    chunks = megatron_rules.chunks_of(checked_megatron(job))
    assert ["".join(chunks[stage::pp]).count("t") for stage in range(pp)] == layers
    assert ("more layers than were priced" in job.notes) == (pp == 5)


@pytest.mark.parametrize("layout, training, words", [
    ({"tp": 2, "zero": 3}, {}, ["--use-megatron-fsdp", "optim_grads_params"]),
    ({"tp": 1, "pp": 1, "zero": 1, "shard_degree": 8}, {},
     ["--num-distributed-optimizer-instances"]),
    ({"recompute": "full"}, {"precision": "fp16"}, ["--fp16", "uniform"]),
    ({"recompute": "selective"}, {"precision": "fp8"}, ["--fp8-format", "layernorm"]),
    ({"recompute": "selective"}, {"flash_attention": False}, ["unfused", "core_attn"]),
])
def test_recipes(railyard, layout, training, words):
    job = launch(railyard, spec(layout=layout, **training))
    checked_megatron(job)
    assert set(words) <= set(job.words)


def test_a_mamba_hybrid_keeps_its_layer_counts(railyard):
    job = launch(railyard, spec("nemotron-h-56b", 8, {"pp": 2, "vp": 1}))
    a = checked_megatron(job)
    assert job.words[0].endswith("pretrain_mamba.py")
    assert (round(118 * a.hybrid_attention_ratio), round(118 * a.hybrid_mlp_ratio)) == (10, 54)


@pytest.mark.parametrize("given, note", [
    (spec("qwen3-30b-a3b", layout={"tp": 8}), "as planned:** megatron-core refuses more"),
    (spec(lora_rank=16), "adapters of rank 16"),
    (spec("qwen3-next", 8), "cannot tell Megatron-LM of its gated attention"),
    (spec(software="nanotron"), "priced for Nanotron"),
    (spec("mixtral-8x7b", 4, software="fsdp"), "cannot tell torchtitan of its experts"),
])
def test_what_a_framework_cannot_do_is_said(railyard, given, note):
    assert note in launch(railyard, given).notes


def test_measured_work_gets_no_arguments(railyard):
    model = {"gpu": "h200", "step_time": "0.8s", "micro_batch": 8, "gradient_size": "5 GB"}
    job = launch(railyard, spec(model, deploy={"program": ["diffuse.py"]})
                 | {"training": {"samples": 256_000, "global_batch_seqs": 256}})
    assert job.words == ["diffuse.py"]
    assert "8 samples on each GPU at a time and 256 a step, for 1,000 steps" in job.notes


def test_the_users_options_win_and_the_rest_are_marked(railyard):
    program = ["train.py", "--lr=1e-5", "--mock-data", "--save-interval", "7"]
    job = launch(railyard, spec(deploy={"program": program, "tokenizer": "--odd"}))
    assert job.words[:5] == program
    a = checked_megatron(job)
    assert (a.lr, a.save_interval, a.tokenizer_model) == (1e-5, 7, "--odd")
    placeholders = next(line for line in job.notes.splitlines() if "Placeholders" in line)
    assert "--weight-decay 0.1" in placeholders and "--lr " not in placeholders


def test_torchtitan_gets_every_layer_once_and_the_users_text(railyard):
    path = f"/mnt/shared/{HOSTILE}\n\x7f😀"
    layout = {"tp": 4, "pp": 3, "vp": 2, "cp": 1, "zero": 3, "micro_batch": 1}
    job = launch(railyard, spec("llama3-70b", 12, layout, {"data_path": path}, precision="fp8",
                                software="torchtitan", global_batch_seqs=96))
    config = checked_torchtitan(job)
    assert job.words == ["-m", "torchtitan.train", "--job.config_file", "torchtitan.toml"]
    assert (config["model"]["name"], config["model"]["flavor"]) == ("llama3", "70B")
    assert config["training"]["dataset_path"] == path
    parts = config["parallelism"]["module_fqns_per_model_part"]
    layers = [f"layers.{i}" for i in range(80)]
    assert len(parts) == 6
    assert sum(parts, []) == ["tok_embeddings", *layers, "norm", "output"]


def test_a_shape_that_torchtitan_lacks_becomes_a_flavor(railyard, monkeypatch):
    job = launch(railyard, spec("llama2-13b", software="fsdp"))
    config = checked_torchtitan(job)
    fields = "dim n_layers n_heads n_kv_heads vocab_size multiple_of ffn_dim_multiplier".split()
    flavors = {"8B": dataclasses.make_dataclass("ModelArgs", fields)(*[None] * 7)}
    train_spec = types.SimpleNamespace(model_args=flavors)
    monkeypatch.setitem(sys.modules, "torchtitan.models.llama3",
                        types.SimpleNamespace(get_train_spec=lambda: train_spec))
    runpy.run_path(str(job.folder / (config["experimental"]["custom_import"] + ".py")))
    added = flavors[config["model"]["flavor"]]
    scaled = int(added.ffn_dim_multiplier * int(8 * added.dim / 3))
    assert math.ceil(scaled / added.multiple_of) * added.multiple_of == 13824
    assert (added.dim, added.n_layers, added.vocab_size) == (5120, 40, 32000)


@pytest.mark.parametrize("model, flavor", [
    ("llama3-8b", "8B"), ("qwen3-30b-a3b", "30B-A3B"), ("deepseek-v3", "671B"),
    ({"layers": 32, "hidden": 4096, "heads": 32, "kv_heads": 8, "ffn_hidden": 11008,
      "vocab": 128256}, "design"),
    ({"layers": 32, "hidden": 4096, "heads": 32, "ffn_hidden": 14336, "vocab": 128256}, "design"),
])
def test_only_the_same_shape_is_taken_for_one_that_torchtitan_ships(railyard, model, flavor):
    job = launch(railyard, spec(model, 32, software="torchtitan", sequence_length=4096,
                                global_batch_seqs=1024))
    assert checked_torchtitan(job)["model"]["flavor"] == flavor


def test_deepspeeds_batch_sizes_agree(railyard):
    job = launch(railyard, spec(software="deepspeed", layout={"zero": 2}))
    name = job.words[job.words.index("--deepspeed_config") + 1]
    config = json.loads((job.folder / name).read_text())
    assert config["train_batch_size"] == job.design["layout"]["dp"] * (
        config["train_micro_batch_size_per_gpu"] * config["gradient_accumulation_steps"])
    assert config["zero_optimization"]["stage"] == 2 and "--no-pipeline-parallel" in job.words


VCN = {"NCCL_SOCKET_IFNAME": "^rdma,ib,lo,docker"}
OCI = {"NCCL_IB_TC": "41", "NCCL_IB_SL": "0", "NCCL_IB_GID_INDEX": "3", "NCCL_IB_TIMEOUT": "22",
       "NCCL_IB_SPLIT_DATA_ON_QPS": "0", **VCN}
OWNED = {"node": "dgx-h100"}


@pytest.mark.parametrize("cluster, deploy, expected", [
    ({"offer": "BM.GPU.H200.8"}, {},
     OCI | {"NCCL_IB_HCA": "=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_10,mlx5_11"}),
    ({"offer": "BM.GPU.MI300X.8"}, {}, OCI | {"HSA_NO_SCRATCH_RECLAIM": "1"}),
    ({"offer": "BM.GPU.GB200.4"}, {}, VCN | {"NCCL_MNNVL_ENABLE": "1", "NCCL_CUMEM_ENABLE": "1"}),
    ({"offer": "p5.48xlarge"}, {}, {"FI_PROVIDER": "efa", "FI_EFA_USE_HUGE_PAGE": "0"}),
    ({"offer": "a3-megagpu-8g"}, {}, {}),
    (OWNED | {"fabric": {"kind": "roce"}}, {"socket_interface": "bond0"},
     {"NCCL_IB_TC": "106", "NCCL_SOCKET_IFNAME": "=bond0", "GLOO_SOCKET_IFNAME": "bond0"}),
    (OWNED | {"nodes": 64, "fabric": {"kind": "roce", "topology": "rail-only"}}, {},
     {"NCCL_IB_TC": "106", "NCCL_CROSS_NIC": "0"}),
])
def test_the_environment_is_exactly_what_the_hardware_needs(railyard, cluster, deploy, expected):
    job = launch(railyard, {"cluster": {"nodes": 4, **cluster}, "deploy": deploy})
    assert job.environment == {"NCCL_DEBUG": "WARN", **expected}


@pytest.mark.parametrize("software, framework", [
    ("megatron-core", "megatron-core"), ("deepspeed", "deepspeed"), ("nanotron", "megatron-core")])
def test_a_layout_that_the_launcher_refuses_is_named(railyard, software, framework):
    model = {"layers": 16, "hidden": 2048, "heads": 16, "kv_heads": 4, "vocab": 32000}
    notes = launch(railyard, spec(model, layout={"tp": 8}, software=software)).notes.split()
    assert f"will not start as planned:** {framework} refuses more tensor" in " ".join(notes)
