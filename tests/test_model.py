"""The `model` command: presets, Hugging Face config.json files and inline shapes."""

import csv
import json
from pathlib import Path

import pytest

COUNTS = [json.loads(line) for line in
          (Path(__file__).parent / "data" / "model_counts.jsonl").read_text().splitlines()]

LLAMA = {"model_type": "llama", "num_hidden_layers": 32, "hidden_size": 4096,
         "num_attention_heads": 32, "num_key_value_heads": 8, "intermediate_size": 14336,
         "vocab_size": 128256}
# 2 * 128,256 * 4,096 + 32 * (4,096 * (2 * 4,096 + 2 * 1,024 + 3 * 14,336) + 2 * 4,096) + 4,096
LLAMA_PARAMS = 8_030_261_248


def read(railyard, config, code=0):
    return railyard.json("model", railyard.write("config.json", config), code=code)


def without(config, *keys):
    return {key: value for key, value in config.items() if key not in keys}


def codes(result):
    return [(finding["severity"], finding["code"]) for finding in result["findings"]]


def test_published_configs_match_transformers_exactly(railyard, shared):
    folder = shared / "samples" / "models"
    rows = list(csv.DictReader((folder / "expected.csv").open()))
    assert len(rows) >= 30
    for row in rows:
        result = railyard.json("model", folder / row["file"])
        assert result["total_params"] == int(row["total_params"]), row["file"]
        assert result["active_params"] == int(row["active_params"]), row["file"]
        assert all(severity == "info" for severity, _ in codes(result)), row["file"]


@pytest.mark.parametrize("case", COUNTS, ids=lambda case: case["config"]["model_type"])
def test_other_sizes_match_transformers(railyard, case):
    result = read(railyard, case["config"])
    assert result["total_params"] == pytest.approx(case["total"], rel=1e-3)
    assert result["active_params"] == pytest.approx(case["active"], rel=1e-3)
    assert sum(result["breakdown_params"].values()) == result["total_params"]


@pytest.mark.parametrize("preset, sample", [
    ("llama2-7b", "llama-2-7b"), ("llama3-70b", "llama-3-70b"), ("llama3-405b", "llama-3.1-405b"),
    ("deepseek-v2", "deepseek-v2-236b"),
    *((name, name) for name in (
        "llama-3.2-1b llama-4-maverick gpt-oss-120b mixtral-8x7b gemma-3-27b qwen2.5-72b qwen3-32b "
        "qwen3-235b-a22b qwen3-next-80b-a3b deepseek-v3 kimi-k2 glm-4.5 nemotron-h-56b").split()),
])
def test_a_preset_has_the_shape_of_its_published_config(railyard, shared, preset, sample):
    published = railyard.json("model", shared / "samples" / "models" / f"{sample}.json")["shape"]
    assert without(railyard.json("model", preset)["shape"], "name") == without(published, "name")


def test_text_gives_the_answer_first(railyard):
    lines = railyard.run("model", "DeepSeek-V3").stdout.splitlines()
    assert lines[0] == "deepseek-v3: 671B parameters, 37.6B active per token"
    assert any("8 of 256" in line for line in lines)


def test_a_misspelt_preset_gets_a_suggestion(railyard):
    assert "did you mean `llama3-70b`?" in railyard.run("model", "lama3-70b", code=2).stderr


def test_a_folder_and_standard_input(railyard):
    (railyard.folder / "my-8b").mkdir()
    railyard.write("my-8b/config.json", LLAMA)
    result = railyard.json("model", "my-8b")
    assert (result["name"], result["total_params"]) == ("my-8b", LLAMA_PARAMS)
    assert railyard.json("model", "-", stdin=json.dumps(LLAMA))["total_params"] == LLAMA_PARAMS


def test_a_file_saved_on_windows(railyard):
    text = json.dumps(LLAMA, indent=2).replace("\n", "\r\n")
    assert read(railyard, text.encode("utf-16"))["total_params"] == LLAMA_PARAMS


def test_a_printed_shape_reads_back_as_an_inline_shape(railyard):
    preset = railyard.json("model", "qwen3-next")
    inline = railyard.json("model", railyard.write("spec.yaml", {"model": preset["shape"]}))
    assert inline["shape"] == preset["shape"]
    assert inline["total_params"] == preset["total_params"]


def test_an_unknown_family_is_refused_by_name(railyard):
    (finding,) = read(railyard, {**LLAMA, "model_type": "rwkv7"}, code=2)["findings"]
    assert "`rwkv7`" in finding["message"]
    assert "inline shape" in finding["remedy"]
    assert finding["line"] == 2


def test_an_unknown_family_with_a_known_class_is_read_with_a_warning(railyard):
    result = read(railyard, {**LLAMA, "model_type": "mine", "architectures": ["LlamaForCausalLM"]})
    assert result["total_params"] == LLAMA_PARAMS
    assert codes(result) == [("warning", "assumed-model-family")]


def test_a_known_wrapper_does_not_vouch_for_an_unknown_text_model(railyard):
    config = {"model_type": "llava", "architectures": ["LlavaForConditionalGeneration"],
              "text_config": {**LLAMA, "model_type": "mine", "architectures": None}}
    assert codes(read(railyard, config, code=2)) == [("error", "unknown-model-family")]


def test_a_nested_model_takes_its_familys_defaults_and_says_so(railyard):
    # Gemma 3 4B as published; transformers counts 3,880,263,168 in its text model.
    result = read(railyard, {
        "model_type": "gemma3", "tie_word_embeddings": None,
        "vision_config": {"hidden_size": 1152, "num_hidden_layers": 27},
        "text_config": {"model_type": "gemma3_text", "hidden_size": 2560, "sliding_window": 1024,
                        "intermediate_size": 10240, "num_hidden_layers": 34}})
    assert result["total_params"] == 3_880_263_168
    assert result["shape"]["sliding_layers"] == 29
    assert codes(result) == [("info", "text-model-only"), ("info", "model-default")]


def test_a_default_vocabulary_is_a_warning(railyard):
    result = read(railyard, without(LLAMA, "vocab_size"))
    assert codes(result) == [("warning", "model-default")]
    assert "`vocab_size` 32000" in result["findings"][0]["message"]


def test_experts_in_a_dense_family_are_not_dropped_silently(railyard):
    result = read(railyard, {**LLAMA, "num_local_experts": 8})
    assert codes(result) == [("warning", "model-key-ignored")]


@pytest.mark.parametrize("keys, sliding_layers", [
    ({"model_type": "llama", "sliding_window": 512}, 0),
    ({"model_type": "qwen2", "sliding_window": 512}, 0),
    ({"model_type": "qwen2", "use_sliding_window": True, "max_window_layers": 20}, 12),
    ({"model_type": "mistral"}, 32),
    ({"model_type": "mistral", "sliding_window": None}, 0),
    ({"model_type": "gemma2"}, 16),
    ({"model_type": "gemma2", "layer_types": ["sliding_attention"] + ["full_attention"] * 31}, 1),
])
def test_sliding_windows(railyard, keys, sliding_layers):
    shape = read(railyard, {**LLAMA, **keys})["shape"]
    assert shape.get("sliding_layers", 32 if "sliding_window" in shape else 0) == sliding_layers


def test_every_missing_size_is_named(railyard):
    result = read(railyard, without(LLAMA, "hidden_size", "num_hidden_layers"), code=2)
    assert [f["subject"] for f in result["findings"]] == ["num_hidden_layers", "hidden_size"]


@pytest.mark.parametrize("key, value", [
    ("hidden_size", -1), ("hidden_size", "wide"), ("hidden_size", None), ("hidden_size", 1e30),
    ("num_attention_heads", 0), ("num_key_value_heads", 5), ("num_hidden_layers", 2.5),
    ("num_hidden_layers", 10**8), ("vocab_size", [1]), ("attention_bias", "perhaps"),
])
def test_a_bad_value_is_one_error_at_its_line(railyard, key, value):
    config = {**LLAMA, key: value}
    (finding,) = read(railyard, config, code=2)["findings"]
    assert finding["line"] == 2 + list(config).index(key)


@pytest.mark.parametrize("keys, words", [
    ({"model_type": "gemma2", "layer_types": ["full_attention"]}, "1 layers are listed"),
    ({"model_type": "gemma2", "layer_types": ["hyena"] * 32}, "`hyena`"),
    ({"model_type": "nemotron_h", "hybrid_override_pattern": "M-Q*" * 8}, "`Q`"),
    ({"model_type": "nemotron_h"}, "`hybrid_override_pattern` is missing"),
    ({"model_type": "mixtral", "num_local_experts": 4, "num_experts_per_tok": 5}, "5 of 4 experts"),
    ({"model_type": "mixtral", "num_local_experts": 0}, "`num_experts` must be above zero"),
])
def test_impossible_layers_are_refused(railyard, keys, words):
    assert words in read(railyard, {**LLAMA, **keys}, code=2)["findings"][-1]["message"]


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"model_type": "llama", "hidden'])
def test_a_file_that_is_no_config_is_bad_input(railyard, content):
    assert read(railyard, content, code=2)["findings"][0]["file"].endswith("config.json")


@pytest.mark.parametrize("size, count", [
    ("300M", 3e8), ("1B", 1e9), ("1.5b", 1.5e9), ("7B", 7e9), ("30 billion", 3e10), ("2T", 2e12),
])
def test_a_size_gives_a_dense_model_of_that_size(railyard, size, count):
    model = railyard.json("model", size)
    assert model["total_params"] == pytest.approx(count, rel=0.03)
    shape = model["shape"]
    assert shape["layers"] % 4 == 0 and shape["heads"] % 8 == 0
    assert 50 < shape["hidden"] / shape["layers"] < 200
    assert railyard.json("model", railyard.write("shape.yaml", shape))["shape"] == shape
