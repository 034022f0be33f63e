"""Mistakes get every error at once, each with a place and a remedy, and nothing is lost."""

import json

import pytest

GOOD = "model: llama3-8b\ntraining:\n  tokens: 10B\ncluster:\n  gpu: h200\n  nodes: 2\n"


def errors_of(railyard, text, *flags):
    findings = railyard.json("plan", railyard.write("spec.yaml", text), *flags, code=2)["findings"]
    assert all(finding["remedy"] and finding["message"] for finding in findings)
    return findings


def test_every_independent_error_comes_at_once_in_the_files_order(railyard):
    errors = errors_of(railyard, (
        "model: llama3-70b\n"
        "training:\n"
        "  tokens: lots\n"
        "  precison: bf16\n"
        "  software: megatron-cor\n"
        "goal: {deadline: 45, confidence: 90}\n"
        "cluster:\n"
        "  gpu: [h200, h100-sxn]\n"
        "  hosting: azur\n"))
    assert [(e["subject"], e["line"], e["column"]) for e in errors] == [
        ("training.tokens", 3, 11), ("training.precison", 4, 3), ("training.software", 5, 13),
        ("goal.deadline", 6, 18), ("goal.confidence", 6, 34), ("cluster.gpu", 8, 15),
        ("cluster.hosting", 9, 12)]
    assert all(error["file"].endswith("spec.yaml") for error in errors)


def test_an_error_is_shown_with_its_line_and_a_caret(railyard):
    railyard.write("spec.yaml", GOOD + "layout:\n  tp: 6\ngoals: {}\n")
    done = railyard.run("plan", "spec.yaml", code=2)
    assert done.stdout == ""
    assert " --> spec.yaml:8:7\n  |\n8 |   tp: 6\n  |       ^" in done.stderr
    assert "9 | goals: {}\n  | ^^^^^\n  = help: did you mean `goal`?" in done.stderr


@pytest.mark.parametrize("good, bad, remedy", [
    ("llama3-8b", "lama3-8b", "`llama3-8b`"),
    ("llama3-8b", "meta-llama/Llama-3-8B", "`llama3-8b`"),
    ("llama3-8b", "missing/config.json", "relative to the spec"),
    ("model: llama3-8b\n", "", "catalog models"),
    ("training:\n  tokens", "tokens", "`training.tokens`"),
    ("10B", "10B\n  seq_len: 4096", "`training.sequence_length`"),
    ("10B", "10B\n  deadline: 9d", "`goal.deadline`"),
    ("  tokens: 10B\n", "", "--tokens"),
    ("gpu: h200", "offer: BM.GPU.H100", "`BM.GPU.H100.8`"),
    ("gpu: h200", "gpus: h200", "`gpu` is which kind"),
    ("gpu: h200", "pricing: ondemand", "`on-demand`"),
    ("gpu: h200", "gpu: mi300x\n  hosting: aws", "oci"),
    ("nodes: 2", "nodes: 0", "at least 1"),
    ("nodes: 2", "nodes: 1e30", "at most"),
    ("nodes: 2", "nodes: 2\nversion: 2\nnew_section: 1", "newer railyard"),
    ("nodes: 2", "nodes: 2\nversion: '2'", "newer railyard"),
    ("llama3-8b", "30", "`30B`"),
    ("llama3-8b", "{layers: 1M, hidden: 4096, heads: 32, vocab: 32000}", "at most 4,096"),
    ("nodes: 2", f"nodes: 2\nlayout: {dict.fromkeys(['vp', 'shard_degree', 'tp'], [1] * 30)}",
     "shorten the lists"),
    ("10B", "1e30", "at most"),
    ("10B", ".nan", "2T"),
    ("nodes: 2", f"nodes: {list(range(1, 300))}", "shorten the list"),
    ("nodes: 2", f"spare_nodes: {list(range(100))}", "shorten the list"),
    ("gpu: h200", f"gpu: {[f'gpu{i}' for i in range(300)]}", "shorten the list"),
    ("nodes: 2", "nodes: 2\ncatalog: {gpus: {h200: {power_w: 1e300}}}", "at most"),
    ("nodes: 2", "nodes: 2\ncatalog: {models: {llama3-8b: {sequence_length: 2e9}}}", "at most"),
    ("nodes: 2", "nodes: 2\nquotes: {name: A, gpu: h200, per_gpu_hour: 2, term: 1us}", "at least"),
    ("nodes: 2", "nodes: 2\ncalibration: missing.json", "path"),
    ("10B", "10B\n  sequence_length: [1k, 2k, 3k, 4k, 5k, 6k, 7k, 8k, 9k]\n"
            "  global_batch_seqs: [8, 16, 32, 64, 128, 256, 512, 1024]", "at most 64"),
])
def test_one_mistake_gets_one_error_that_says_what_to_do(railyard, good, bad, remedy):
    [error] = errors_of(railyard, GOOD.replace(good, bad))
    assert remedy in error["remedy"]


@pytest.mark.parametrize("content", [
    "", "# only a comment\n", "[]", "just words", "model: [", "model: a\nmodel: b", b"\x00\x01\x02",
    '{"kind": "design"}', '{"model_type": "llama", "hidden_size": 4096}',
])
def test_a_file_that_is_no_spec_gets_one_error(railyard, content):
    assert len(errors_of(railyard, content)) == 1


def test_a_bad_flag_is_pointed_at(railyard):
    railyard.write("spec.yaml", GOOD)
    stderr = railyard.run("plan", "spec.yaml", "--gpu", "h200,b2000", "--set", "layout.tq=2",
                          code=2).stderr
    assert "| --gpu h200,b2000\n  |            ^^^^^\n" in stderr
    assert "has no key `tq`" in stderr


def test_no_arguments_get_an_example(railyard):
    assert "--model llama3-70b" in railyard.run("plan", code=2).stderr


@pytest.mark.parametrize("tokens, deadline, budget", [
    ("10B", "42d", "$8M"), ("1e10", "6 weeks", "8M USD"), ("10 billion", "1008h", "8,000,000"),
])
def test_quantities_are_read_as_people_write_them(railyard, tokens, deadline, budget):
    text = GOOD.replace("10B", tokens) + f"goal:\n  deadline: {deadline}\n  budget: {budget}\n"
    spec = railyard.json("plan", "-", stdin=text)["spec"]
    assert spec["training"]["tokens"] == 1e10
    assert (spec["goal"]["deadline_days"], spec["goal"]["budget_usd"]) == (42, 8e6)


def test_a_forgotten_unit_of_tokens_is_questioned(railyard):
    findings = railyard.json("plan", "-", stdin=GOOD.replace("10B", "10"))["findings"]
    assert [(finding["code"], finding["line"]) for finding in findings] == [("under-one-step", 3)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spec_saved_on_windows_reads_the_same(railyard, encoding):
    saved = railyard.write("spec.yaml", GOOD.replace("\n", "\r\n").encode(encoding))
    assert railyard.json("plan", saved) == railyard.json("plan", "-", stdin=GOOD)


def test_a_spec_pasted_from_a_web_page_reads_the_same(railyard):
    pasted = "```yaml\n" + GOOD.replace(" ", "\u00a0") + "```\n"
    assert railyard.json("plan", "-", stdin=pasted) == railyard.json("plan", "-", stdin=GOOD)


@pytest.mark.parametrize("flags, code", [(["--tokens", "some"], 2), (["--deadline", "1min"], 3)])
def test_an_older_design_survives_a_failure(railyard, flags, code):
    older = railyard.write("design.json", "older")
    railyard.run("plan", "-", *flags, "-o", older, stdin=GOOD, code=code)
    assert older.read_text() == "older"


def test_the_design_never_replaces_the_spec(railyard):
    [error] = errors_of(railyard, GOOD, "-o", "./spec.yaml")
    assert error["code"] == "output-is-input"
    assert (railyard.folder / "spec.yaml").read_text() == GOOD


def test_a_folder_that_is_not_there_is_a_failure_of_the_surroundings(railyard):
    done = railyard.run("plan", "-", "-o", "nowhere/design.json", "--json", stdin=GOOD, code=1)
    assert json.loads(done.stdout)["findings"][0]["code"] == "cannot-write"
