"""A file past a limit is refused with the limit, in little memory; one within it is read."""

import gzip
import json
import subprocess

import pytest
from sample_files import FAULTS, FILE, OUTPUTS, SAMPLES, SPEC, Sample

MB = 1_000_000


def refusal(railyard, name, content):
    return SAMPLES[name].run(railyard, content, code=2)["findings"]


def assert_refused(railyard, name, content, code, limit):
    [error] = refusal(railyard, name, content)
    assert error["code"] == code and limit in error["message"]


def numbered(pattern, count):
    return "".join(pattern.format(n) for n in range(count))


@pytest.fixture(scope="module", params=[b"\n", b"x"], ids=["newlines", "one line"])
def bomb(request):
    """8 MB that unpack to 8 GB."""
    return gzip.compress(request.param * 8 * MB) * 1000


# One of each way to read: whole, by lines, by hosts, by transcripts, by records.
@pytest.mark.parametrize("name", [
    "spec.yaml", "config.json", "runs.csv", "flows.csv", "faults.json", "plan.json", "bill.csv",
    "sacct.txt", "ibnetdiscover", "nccl-tests", "ior", "nvidia-smi.xml", "kernel-log"])
def test_a_gzip_bomb_after_an_honest_start(railyard, name, bomb):
    [error] = refusal(railyard, name, gzip.compress(SAMPLES[name].text.encode()) + bomb)
    assert error["code"] in ("file-too-large", "line-too-long", "too-large")
    assert "limit" in error["message"]


def test_a_gzip_bomb_in_a_pipe(railyard):
    packed = gzip.compress(OUTPUTS["kernel-log"].encode() + (b" " * 999 + b"\n") * 20_000)
    done = subprocess.run([railyard.binary, "inspect", "-"], input=packed, capture_output=True)
    assert done.returncode == 2 and b"over 200 times its size" in done.stderr


def test_a_small_file_may_shrink_without_limit(railyard):
    log = SAMPLES["kernel-log"]
    log.run(railyard, gzip.compress(log.text.encode() + (b" " * 999 + b"\n") * 10_000))


@pytest.mark.parametrize("name", ["spec.yaml", "flows.csv", "bill.csv", "plan.json", "ibstat"])
def test_an_endless_device(railyard, name):
    [error] = SAMPLES[name].run_on(railyard, "/dev/zero", code=2)["findings"]
    assert error["code"] == "not-text"


@pytest.mark.parametrize("name", ["nvidia-smi.csv", "dcgm-exporter", "sacct.txt", "iblinkinfo"])
def test_an_endless_line(railyard, name):
    text = SAMPLES[name].text
    [error] = refusal(railyard, name, text + "," * 5 * MB + "\n")
    assert (error["code"], error["line"]) == ("line-too-long", text.count("\n") + 1)


def test_a_minified_plan_is_one_long_line(railyard):
    plan = json.loads(SAMPLES["plan.json"].text) | {"notes": ["é€" * 1000] * 2000}
    SAMPLES["plan.json"].run(railyard, json.dumps(plan, ensure_ascii=False))


ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
ANCHORS = "a: " + numbered("&a{} [", 60) + "0, " * 50_000 + "]" * 60


@pytest.mark.parametrize("name, text, limit", [
    ("spec.yaml", ALIASES, "1,000,000 values"),
    ("spec.yaml", ANCHORS, "1,000,000 values"),
    ("spec.yaml", "a: " + "[" * 10_000, "64 levels"),
    ("spec.yaml", "".join(" " * n + "a:\n" for n in range(100)), "64 levels"),
    ("config.json", '{"a":' * 100_000, "64 levels"),
    ("faults.json", "[" * 100_000, "64 levels"),
    ("plan.json", '{"child_modules":[' * 100_000, "64 levels"),
    ("rocm-smi.json", '{"card0":' * 1000 + "1" + "}" * 1000 + "\n", "64 levels"),
], ids=["aliases", "anchors", "flow", "block", "config", "faults", "modules", "report"])
def test_documents_that_multiply_or_nest(railyard, name, text, limit):
    assert_refused(railyard, name, text, "document-too-large", limit)


def test_xml_expands_no_entity_and_takes_any_depth(railyard):
    entities = '<!ENTITY e0 "ha">' + "".join(
        f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    text = OUTPUTS["nvidia-smi.xml"].replace('SYSTEM "nvsmi_device_v12.dtd"', f"[{entities}]")
    text = text.replace("</gpu>", "<a>" * 200_000 + "&e11;" + "</a>" * 200_000 + "</gpu>")
    assert SAMPLES["nvidia-smi.xml"].run(railyard, text)["gpu_count"] == 1


@pytest.mark.parametrize("hosts", ["node[1-999999999]", "r[1-999]u[1-999]n[1-999]",
                                   "a[1-200000],b[1-200000]"])
def test_a_host_list_that_multiplies(railyard, hosts):
    [error] = refusal(railyard, "topology.conf", f"SwitchName=s Nodes={hosts}\n")
    assert "262,144 names" in error["message"]
    spec = {"cluster": {"node": "dgx-h100", "nodes": 2, "host_names": hosts}}
    [error] = Sample("spec.json", "", ("plan", FILE)).run(railyard, spec, code=2)["findings"]
    assert "262,144 names" in error["message"] + error["remedy"]


@pytest.mark.parametrize("name, number", [
    ("ibnetdiscover", "[1]\t"), ("iblinkinfo", " 1[  ] ==("), ("flows.csv", "\n1,"),
    ("amd-smi-topology.json", '"gpu": 1,')])
def test_a_number_sizes_nothing(railyard, name, number):
    text = SAMPLES[name].text.replace(number, number.replace("1", "2000000000"), 1)
    assert refusal(railyard, name, text)[0]["line"] > 0


FAR_GPU = '[{"gpu": 255, "bdf": "0", "links": [{"gpu": 0, "link_type": "XGMI"}]}]\n'


@pytest.mark.parametrize("name, make, limit", [
    ("amd-smi-topology.json", lambda: FAR_GPU * 400, "20,000,000 pairs of GPUs"),
    ("nvidia-smi-list", lambda: numbered("GPU {0}: H100 (UUID: GPU-{0})\n", 300), "256 GPUs"),
    ("nvidia-smi-list", lambda: numbered("n{}: No devices were found\n", 263_000), "262,144 hosts"),
    ("ibstat", lambda: numbered(OUTPUTS["ibstat"].replace("_0", "_{}"), 1100), "1,024 ports"),
    ("ibnetdiscover", lambda: OUTPUTS["ibnetdiscover"] + "DR path failed\n" * 4_000_000,
     "4,000,000 nodes and links"),
    ("topology.conf", lambda: ("BlockSizes=" + "1," * 999 + "1\n") * 2001, "2,000,000 names"),
    ("topology.conf", lambda: "SwitchName=s Nodes=" + "node,\\\n" * 900_000, "4,000,000 bytes"),
], ids=["pairs", "gpus", "hosts", "ports", "links", "names", "continued"])
def test_counts(railyard, name, make, limit):
    assert_refused(railyard, name, make(), "too-large", limit)


def test_a_row_of_endless_cells(railyard):
    text = SAMPLES["flows.csv"].text + "," * MB
    assert_refused(railyard, "flows.csv", text, "table-too-large", "20,000 columns")


@pytest.mark.parametrize("name, make", [
    ("spec.yaml", lambda: SPEC + numbered("key{}: 1\n", 50_000)),
    ("spec.yaml", lambda: SPEC + "key: 1\n" * 50_000),
    ("faults.json", lambda: json.dumps([FAULTS[0] | {"event_type": "other"}] * 50_000)),
    ("flows.csv", lambda: "src,dst,bytes\n" + "0,1,many\n" * 50_000),
    ("runs.csv", lambda: SAMPLES["runs.csv"].text + "run,other\n" * 20_000),
    ("bill.csv", lambda: "BilledCost,BillingCurrency\n" + "much,USD\n" * 50_000),
], ids=["unknown keys", "repeated keys", "events", "flows", "runs", "charges"])
def test_one_mistake_many_times_gives_few_findings(railyard, name, make):
    assert 0 < len(refusal(railyard, name, make())) <= 200
