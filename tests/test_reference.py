"""`init`, the schemas, completion and the manual page, each through what consumes it."""

import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

EXAMPLES = sorted(Path(__file__).parent.glob("../examples/*.yaml"))


@pytest.fixture(scope="module")
def schemas(module_railyard):
    found = {kind: json.loads(module_railyard.run("schema", kind).stdout)
             for kind in ("spec", "design")}
    for schema in found.values():
        jsonschema.Draft7Validator.check_schema(schema)
    return found


@pytest.fixture(scope="module")
def commands(module_railyard):
    overview = module_railyard.run("--help").stdout
    return re.findall(r"^  ([a-z]+(?: [a-z]+)?)  +[A-Z]", overview, re.M)


def as_an_editor_reads(text):
    return json.loads(json.dumps(yaml.safe_load(text), default=str))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_examples_and_their_designs_match_the_schemas(railyard, schemas, example):
    jsonschema.validate(as_an_editor_reads(example.read_text()), schemas["spec"])
    design = railyard.json("plan", example)
    jsonschema.validate(design, schemas["design"])
    jsonschema.validate(design["spec"], schemas["spec"])


@pytest.mark.parametrize("spec", [
    {"training": {"precison": "bf16"}}, {"goal": {"minimize": "money"}}, {"jobs": [{"gpus": []}]},
])
def test_the_schema_catches_slips(schemas, spec):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(spec, schemas["spec"])


def sections(schema, wrap=lambda section: section):
    """Each map of the spec: its keys, and a function that puts such a map in its place."""
    if "properties" in schema:
        yield list(schema["properties"]), wrap
    for key, part in schema.get("properties", {}).items():
        yield from sections(part, lambda section, key=key: wrap({key: section}))
    if "properties" in schema.get("items", {}):
        yield from sections(schema["items"], lambda section: wrap([section]))
    for choice in schema.get("anyOf", []):
        yield from sections(choice, wrap)


def test_the_schema_has_exactly_the_keys_that_plan_takes(railyard, schemas):
    found = list(sections(schemas["spec"]))
    assert len(found) > 20
    for keys, wrap in found:
        spec = wrap({**dict.fromkeys(keys), "zzzzzzzzzzzz": 1})
        findings = railyard.json("plan", "-", stdin=json.dumps(spec), code=2)["findings"]
        unknown = [each for each in findings if each["code"].startswith("unknown")]
        assert [each["subject"].endswith("zzzz") for each in unknown] == [True], spec
        remedy = unknown[0]["remedy"]
        more = re.search(r"one of (\d+) more", remedy)
        assert remedy.count("`") // 2 + int(more[1] if more else 0) == len(keys), remedy


def test_the_starting_spec_plans_with_and_without_its_comments(railyard, schemas):
    railyard.run("init", "-o", "spec.yaml")
    text = (railyard.folder / "spec.yaml").read_text()
    assert text == railyard.run("init").stdout
    railyard.run("plan", "spec.yaml")
    railyard.run("init", "-o", "spec.yaml", code=2)
    whole = re.sub(r"# ( *[a-z_]+:( .*)?)$", r"\1", text, flags=re.M)
    assert "rack_power" in yaml.safe_load(whole)["site"]
    jsonschema.validate(yaml.safe_load(whole), schemas["spec"])
    railyard.run("plan", "-", stdin=whole)


def test_each_commands_help_opens_with_its_example_and_fits_the_page(railyard, commands):
    assert {"plan", "simulate step", "man"} < set(commands)
    for command in ["", *commands]:
        text = railyard.run(*command.split(), "--help").stdout
        assert text.startswith("Example:\n") and f"railyard {command}" in text.split("\n\n")[0]
        assert max(map(len, text.splitlines())) <= 100, command


def test_man_renders_every_command_without_a_warning(railyard, commands):
    shown = subprocess.run(["man", "--warnings", "-l", "-"], input=railyard.run("man").stdout,
                           capture_output=True, text=True, env={**os.environ, "MANWIDTH": "200"})
    assert (shown.returncode, shown.stderr) == (0, "")
    for command in commands:
        assert f"\n   railyard {command}" in shown.stdout
    assert "'6 weeks'" in shown.stdout


SHELLS = {
    "bash": 'source <("$0" completion bash); COMP_LINE="$0 $1"; COMP_POINT=${#COMP_LINE};'
            ' _railyard "$0"; echo "${COMPREPLY[@]}"',
    "zsh": 'compdef() { :; }; compadd() { echo ${(P)2}; }; _files() { echo; };'
           ' source <("$0" completion zsh); words=("$0" "${(@s: :)1}"); CURRENT=$#words; _railyard',
}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("line, words", [
    ("si", "simulate"),
    ("simulate ", "step run collective flows"),
    ("plan --dead", "--deadline"),
    ("plan spec.yaml --gpu gb", "gb200 gb300"),
    ("plan --minimize ", "cost time energy gpus"),
    ("simulate step design.json --routing ", "dmodk ecmp spray"),
    ("emit --force s", "switches slurm"),
    ("show design.json ra", "racks"),
    ("emit slurm ", ""),
])
def test_completion(railyard, shell, line, words):
    done = subprocess.run([shell, "-c", SHELLS[shell], railyard.binary, line],
                          capture_output=True, text=True, check=True)
    assert done.stdout.split() == words.split()
