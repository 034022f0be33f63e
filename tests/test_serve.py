"""`railyard serve`: the API's results, and who and what it refuses."""

import contextlib
import gzip
import http.client
import io
import json
import os
import re
import signal
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

SMALL = "cluster: {offer: BM.GPU.H100.8, nodes: 4}"
TOKEN = "0123456789abcdef0123"


class Client:
    def __init__(self, process):
        self.process = process
        self.port = int(re.search(r":(\d+)/", process.stdout.readline())[1])

    def send(self, path, body=None, method=None, **headers):
        """Gives the status and the body. Headers are written `Like_This`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        with contextlib.closing(connection):
            connection.request(
                method or ("GET" if body is None else "POST"),
                path if path.startswith("/") else "/api/v1/" + path,
                body, {name.replace("_", "-"): value for name, value in headers.items()},
            )
            response = connection.getresponse()
            return response.status, response.read()

    def refusal(self, *args, **headers):
        status, body = self.send(*args, **headers)
        return status, json.loads(body)["findings"][0]["code"]


@contextlib.contextmanager
def serving(railyard, *flags, **environment):
    with subprocess.Popen(
        [railyard.binary, "serve", "--port", "0", *flags], cwd=railyard.folder,
        stdout=subprocess.PIPE, text=True, env={**os.environ, **environment},
    ) as process:
        try:
            yield Client(process)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def server(module_railyard):
    with serving(module_railyard) as client:
        yield client


@pytest.fixture(scope="module")
def slow_design(module_railyard):
    """Its step takes seconds to replay."""
    return module_railyard.run(
        "plan", "--model", "llama3-405b", "--tokens", "15T", "--offer", "BM.GPU.H100.8",
        "--nodes", "2048", "--set", "layout={tp: 8, pp: 16, vp: 8, cp: 1}", "--json",
    ).stdout


@pytest.mark.parametrize("name", ["llama3-70b", "owned-64-h100", "lab-year"])
def test_a_plan_is_the_command_lines(server, railyard, root, name):
    spec = root / "examples" / f"{name}.yaml"
    printed = railyard.run("plan", spec, "--json").stdout
    assert server.send("plan", spec.read_bytes()) == (200, printed.encode())


def test_keys_are_set_as_by_the_flag(server, railyard):
    body = {"spec": SMALL, "set": {"cluster.gpus": 64}}
    design = json.loads(server.send("plan", json.dumps(body))[1])
    assert design == railyard.json("plan", "-", "--set", "cluster.gpus=64", stdin=SMALL)


def test_what_would_be_passed_over_is_refused(server):
    misspelt = json.dumps({"spec": SMALL, "sett": {"cluster.gpus": 64}})
    assert server.refusal("plan", misspelt) == (400, "unknown-key")
    assert server.refusal("plan?gpus=64", SMALL) == (400, "usage")
    design = server.send("plan", SMALL)[1]
    assert server.send("plan", design)[0] == 200


def test_every_alternative_can_be_adopted(server, root):
    spec = (root / "examples" / "llama3-70b.yaml").read_text()
    lists = {"training.precision": ["bf16", "fp8"]}
    design = json.loads(server.send("plan", json.dumps({"spec": spec, "set": lists}))[1])
    assert len(design["alternatives"]) > 3
    for other in design["alternatives"]:
        body = json.dumps({"spec": spec, "set": {**lists, **other["pins"]}})
        adopted = json.loads(server.send("plan", body)[1])
        assert adopted["cost"]["total_usd"] == pytest.approx(other["total_usd"])


def test_bad_and_infeasible_specs(server):
    assert server.refusal("plan", "modle: llama3-8b") == (400, "unknown-key")
    assert server.send("plan", b"\xff\x00\x01")[0] == server.send("plan", "")[0] == 400
    status, body = server.send("plan", "{model: llama3-70b, training: {tokens: 2T},"
                                       " goal: {budget: 5}}")
    assert status == 422 and json.loads(body)["infeasible"]["reasons"][0]["limit"] == "goal.budget"


@pytest.mark.parametrize("spec", [
    "{model: PATH, training: {tokens: 1T}}",
    "{model: llama3-8b, training: {tokens: 1T}, calibration: PATH}",
    "{cluster: {node: dgx-h100, nodes: 2, cable_map: PATH}}",
    "{jobs: [{name: past, sacct: PATH}]}",
])
def test_no_path_in_a_request_is_opened(server, tmp_path, spec):
    # Opening a pipe that nobody writes to would hang.
    pipe = tmp_path / "config.json"
    os.mkfifo(pipe)
    status, code = server.refusal("plan", spec.replace("PATH", str(pipe)))
    assert status == 400 and code != "unknown-key"


def test_the_archive_holds_what_emit_writes(server, railyard):
    folder, _ = railyard.emit("all", SMALL)
    status, body = server.send("archive", (railyard.folder / "design.json").read_bytes())
    archive = zipfile.ZipFile(io.BytesIO(body))
    written = [path for path in folder.rglob("*")
               if path.is_file() and path.name != ".railyard-files"]
    assert status == 200 and len(archive.namelist()) == len(written) + 1
    for path in written:
        entry = archive.getinfo(str(path.relative_to(folder)))
        assert archive.read(entry) == path.read_bytes()
        assert bool(entry.external_attr >> 16 & 0o100) == os.access(path, os.X_OK)


def test_a_failed_spine_is_the_command_lines(server, railyard, root):
    design = railyard.run("plan", root / "examples" / "paid-for-256-h100.yaml", "--json").stdout
    printed = railyard.run("simulate", "step", "-", "--fail", "spine001", "--json", stdin=design)
    assert server.send("simulate/step?fail=spine001", design) == (200, printed.stdout.encode())
    assert server.send("simulate/step?fail=spoon", design)[0] == 400


def test_other_sites_and_names_are_refused(server):
    own = f"127.0.0.1:{server.port}"
    assert server.send("plan", SMALL, Origin=f"http://{own}")[0] == 200
    assert server.send("/", Host="localhost:9999")[0] == 200
    for origin in ["http://example.com", "null", "http://127.0.0.1:1"]:
        assert server.refusal("plan", SMALL, Origin=origin) == (403, "wrong-origin")
    for host in ["example.com", "127.0.0.1.example.com", f"{own}@example.com", "192.0.2.1"]:
        assert server.refusal("/", Host=host) == (403, "wrong-host")


def test_only_its_own_routes_exist(server):
    assert server.refusal("/../README.md") == (404, "no-route")
    assert server.refusal("plan") == server.refusal("/", method="DELETE") == (405, "wrong-method")


def test_a_body_is_bounded_however_it_is_sent(server):
    large = b"#" * 5_000_000
    assert server.refusal("plan", large) == (413, "too-large")
    assert server.refusal("plan", iter([large])) == (413, "too-large")
    packed = gzip.compress(large)
    assert server.refusal("plan", packed, Content_Encoding="gzip") == (413, "too-large")


def test_work_is_bounded(server, railyard, slow_design):
    assert server.refusal("plan", "cluster: {node: dgx-h100, nodes: 100000}") == (422, "too-large")
    with serving(railyard, "--time-limit", "1ms") as hasty:
        assert hasty.refusal("simulate/step", slow_design) == (422, "too-long")


@pytest.mark.parametrize("key", ["max_gpus", "fabric.grow_to", "fabric.extra_links"])
def test_no_key_gets_round_the_limit_on_a_plans_size(server, key):
    body = {"spec": "cluster: {node: dgx-h100, nodes: 4}", "set": {f"cluster.{key}": 500_000}}
    assert server.refusal("plan", json.dumps(body)) == (422, "too-large")


def test_a_design_of_few_nodes_and_very_many_switches_is_not_drawn(server):
    design = json.loads(server.send("plan", "cluster: {node: dgx-h100, nodes: 4}")[1])
    design["networks"]["compute"]["tiers"][0]["switches"] = 10_000_000
    assert server.refusal("report", json.dumps(design)) == (422, "too-large")


def test_a_later_turn_cancels_an_earlier_one(server, slow_design):
    with ThreadPoolExecutor() as pool:
        earlier = pool.submit(server.refusal, "simulate/step", slow_design, Railyard_Turn="tab 1")
        while not earlier.done():
            assert server.send("/api/page/spec", SMALL, Railyard_Turn="tab 2")[0] == 200
        assert earlier.result() == (409, "superseded")


def test_a_full_server_says_so_and_stops_cleanly(railyard, slow_design):
    with serving(railyard, "--queue", "0") as client, ThreadPoolExecutor(9) as pool:
        replies = [pool.submit(client.refusal, "simulate/step", slow_design) for _ in range(9)]
        assert next(as_completed(replies)).result() == (503, "busy")
        client.process.send_signal(signal.SIGTERM)
        assert client.process.wait(60) == 0
        assert (503, "stopping") in [reply.result() for reply in replies if not reply.exception()]


def test_listening_beyond_loopback_needs_a_token(railyard):
    refused = railyard.json("serve", "--host", "192.0.2.1", code=2)
    assert refused["findings"][0]["code"] == "needs-token"
    railyard.run("serve", "--token-file", railyard.write("short", "abc\n"), code=2)
    token = railyard.write("token", TOKEN + "\r\n")
    with serving(railyard, "--token-file", token, "--allow-host", "Plans.example") as client:
        assert client.refusal("plan", SMALL) == (401, "wrong-token")
        assert client.refusal("/api/page/choices", Authorization=f"Bearer {TOKEN}x")[0] == 401
        assert client.refusal("plan", SMALL, Authorization=f"Bearer {TOKEN}{TOKEN}")[0] == 401
        bearer = f"Bearer {TOKEN}"
        assert client.send("plan", SMALL, Authorization=bearer, Host="plans.example")[0] == 200
        assert client.send("/")[0] == 200


def test_a_port_that_is_taken(server, railyard):
    refused = railyard.run("serve", "--port", server.port, code=1)
    assert "address already in use" in refused.stderr
