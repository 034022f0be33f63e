"""The monitoring files in promtool and amtool, and in a live Prometheus."""

import contextlib
import http.server
import json
import re
import shlex
import threading
import urllib.parse
import urllib.request

import pytest
import yaml

from alert_cases import DESIGNS, MOUNT, cases_for, series
from rig import daemon, run, wait_for


@pytest.fixture(scope="module", params=DESIGNS)
def emitted(request, module_railyard):
    return request.param, *module_railyard.emit("monitoring", DESIGNS[request.param], request.param)


def alerts_in(folder):
    groups = yaml.safe_load((folder / "rules.yml").read_text())["groups"]
    return {rule["alert"]: rule for group in groups for rule in group["rules"] if "alert" in rule}


def test_the_tools_accept_every_file(emitted, tmp_path):
    _, folder, _ = emitted
    assert "WARNING" not in run("promtool", "check", "config", folder / "prometheus.yml").stdout
    run("amtool", "check-config", folder / "alertmanager.yml")
    panels = json.loads((folder / "dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    rules = [{"record": f"query{index}", "expr": query} for index, query in enumerate(queries)]
    (tmp_path / "panels.yml").write_text(json.dumps({"groups": [{"name": "x", "rules": rules}]}))
    run("promtool", "check", "rules", tmp_path / "panels.yml")


@pytest.mark.parametrize("severity, receiver",
                         [("critical", "page"), ("warning", "ticket"), ("info", "nobody")])
def test_routes(emitted, severity, receiver):
    run("amtool", "config", "routes", "test", "--config.file", emitted[1] / "alertmanager.yml",
        "--verify.receivers", receiver, f"severity={severity}")


def rule_test(case, readings, fires, interval):
    expected = [{"labels": series("", **case.labels), "value": 1}] if fires else []
    query = (f"max without (alertname, alertstate, severity) "
             f"(ALERTS{{alertname='{case.alert}', alertstate='firing'}})")
    return {"name": f"{case.alert} {'fires' if fires else 'is quiet'}", "interval": interval,
            "input_series": [{"series": name, "values": values}
                             for name, values in readings.items()],
            "promql_expr_test": [
                {"expr": query, "eval_time": f"{case.minutes}m", "exp_samples": expected}]}


def test_every_alert_has_a_firing_case_and_a_quiet_one(emitted, tmp_path):
    name, folder, design = emitted
    cases, alerts = cases_for(name, design), alerts_in(folder)
    assert sorted(case.alert for case in cases) == sorted(alerts)
    tests = {"1m": [], "5m": []}
    for case in cases:
        summary = alerts[case.alert]["annotations"]["summary"]
        assert set(re.findall(r"\$labels\.(\w+)", summary)) <= set(case.labels), case.alert
        interval = "1m" if case.minutes <= 60 else "5m"
        for fires, all_readings in ((True, [case.firing, *case.more_firing]),
                                    (False, [case.quiet, *case.more_quiet])):
            assert all(all_readings), case.alert
            tests[interval] += [rule_test(case, each, fires, interval) for each in all_readings]
    for interval, some in tests.items():
        path = tmp_path / f"every-{interval}.yml"
        path.write_text(json.dumps({"rule_files": [str(folder / "rules.yml")],
                                    "evaluation_interval": interval, "tests": some}))
        run("promtool", "test", "rules", path)


def made_up_adapter(sysfs):
    """The files from which node_exporter reads one InfiniBand port."""
    counters = "link_downed link_error_recovery port_rcv_errors port_xmit_data symbol_error".split()
    files = {"board_id": "MT_1", "fw_ver": "28.0", "hca_type": "MT4129",
             "ports/1/state": "4: ACTIVE",
             "ports/1/phys_state": "5: LinkUp", "ports/1/rate": "400 Gb/sec (4X NDR)",
             **{f"ports/1/counters/{counter}": "0" for counter in counters}}
    for name, content in files.items():
        path = sysfs / "class/infiniband/mlx5_0" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content + "\n")


@contextlib.contextmanager
def exporter(port, text):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write(text.encode())

    with http.server.HTTPServer(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def fetch(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
            return json.load(answer)
    except OSError:
        return None


def query(expression):
    answer = fetch("http://127.0.0.1:9090/api/v1/query?query=" + urllib.parse.quote(expression))
    return answer["data"]["result"] if answer else []


def arguments_in(path):
    """Those that Debian's unit takes from this file of /etc/default."""
    return shlex.split(path.read_text(), comments=True)[0].removeprefix("ARGS=").split()


@contextlib.contextmanager
def live(folder, tmp_path):
    """The emitted configuration, at one scrape a second. Only the first node can be reached."""
    config = folder / "prometheus.yml"
    config.write_text(config.read_text().replace("30s", "1s"))
    node = yaml.safe_load((folder / "nodes.yml").read_text())[0]["targets"][0]
    (tmp_path / "hosts").write_text(f"127.0.0.1 localhost {node}\n")
    with contextlib.ExitStack() as stack:
        run("mount", "--bind", tmp_path / "hosts", "/etc/hosts")
        stack.callback(run, "umount", "--lazy", "/etc/hosts")
        stack.enter_context(daemon(
            "prometheus-alertmanager", f"--config.file={folder}/alertmanager.yml",
            f"--storage.path={tmp_path}/alerts", *arguments_in(folder / "alertmanager.env"),
            log=tmp_path / "alertmanager.log"))
        wait_for(lambda: fetch("http://127.0.0.1:9093/api/v2/status"), "Alertmanager")
        stack.enter_context(daemon(
            "prometheus", f"--config.file={config}", f"--storage.tsdb.path={tmp_path}/series",
            *arguments_in(folder / "prometheus.env"), log=tmp_path / "prometheus.log"))
        yield node


def summary_of(alert):
    def find():
        alerts = fetch("http://127.0.0.1:9093/api/v2/alerts") or []
        return next((each for each in alerts if each["labels"]["alertname"] == alert), None)
    return wait_for(find, alert)["annotations"]["summary"]


def test_a_real_node_exporter_has_our_names_and_an_xid_reaches_alertmanager(railyard, tmp_path):
    folder, _ = railyard.emit("monitoring", DESIGNS["infiniband"])
    made_up_adapter(tmp_path / "sys")
    run("mount", "-t", "tmpfs", "tmpfs", "/mnt")
    run("mount", "--mkdir", "-t", "tmpfs", "-o", "size=1M", "tmpfs", MOUNT)
    run("ip", "link", "add", "eth0", "type", "veth", "peer", "name", "eth1")
    readings = 'DCGM_FI_DEV_XID_ERRORS{gpu="3",UUID="GPU-1",device="nvidia3",Hostname="x"} 79\n'
    with daemon("prometheus-node-exporter", *arguments_in(folder / "node-exporter.env"),
                f"--path.sysfs={tmp_path}/sys", log=tmp_path / "exporter.log"), \
            exporter(9400, readings), live(folder, tmp_path) as node:
        assert summary_of("GpuXidFatal") == f"GPU 3 of {node} reported Xid 79."
        wait_for(lambda: query("node:ports:count == 1"), "the port to be counted")
        wait_for(lambda: query("ALERTS{alertname='StorageFull'}"), "the file system to be seen")
        used = (folder / "rules.yml").read_text() + (folder / "dashboard.json").read_text()
        # Not every kernel keeps pressure figures.
        for metric in set(re.findall(r"\bnode_(?!pressure)\w+", used)):
            assert query(f"{metric}{{node='{node}'}}"), metric
        pending = fetch("http://127.0.0.1:9090/api/v1/alerts")["data"]["alerts"]
        full = next(each for each in pending if each["labels"]["alertname"] == "StorageFull")
        assert full["annotations"]["summary"].startswith(MOUNT + " has 1.049MB free")
        groups = fetch("http://127.0.0.1:9090/api/v1/rules")["data"]["groups"]
        assert not [rule["lastError"] for group in groups for rule in group["rules"]
                    if "lastError" in rule]


def test_amds_prefix_and_gpu_label_are_taken_off(railyard, tmp_path):
    folder, _ = railyard.emit("monitoring", DESIGNS["amd"])
    with exporter(5000, 'amd_gpu_ecc_uncorrect_total{gpu_id="5",hostname="x"} 2\n'), \
            live(folder, tmp_path) as node:
        summary = summary_of("GpuEccUncorrected")
    assert summary == f"GPU 5 of {node} has 2 uncorrected memory errors."
