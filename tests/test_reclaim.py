"""`reclaim`: the whole chain, and each reason to keep a cluster."""

import json
import re
import signal
import urllib.error
import urllib.request

import pytest

from mock_oci import COMPARTMENT
from reclaim_world import FILES, NODES, SPEC, STEPS, agent_text, codes, until
from reclaim_world import saved_design_fixture, world_fixture  # noqa: F401

SPARE = NODES[-1]
COMMITTED = [{"gpu": "h100-sxm", "hosting": "owned", "nodes": 2},
             {"gpu": "h100-sxm", "pricing": "1-year", "nodes": 2}]


def test_an_idle_cluster_is_archived_and_then_terminated_once(world):
    seen = {}
    world.on_event = lambda event: seen.setdefault(event, world.steps()[-1:])
    result = world.run()
    assert result["verdict"] == "reclaimed"
    assert (result["idle_nodes"], result["archived_files"]) == (3, 5)
    assert world.releases() == [world.network] and not world.oci.rejected
    assert world.steps() == STEPS
    assert [seen[event] for event in ("notice", "copy", "check", "terminate")] == [
        ["notify"], ["archive"], ["verify"], ["terminate"]]
    assert {name: (world.archive / name).read_bytes() for name in FILES} == FILES
    assert [notice["event"] for notice in world.notices] == ["planned", "done"]
    assert "--hold" in world.notices[0]["text"]
    [request] = [call for call in world.oci.calls if call.method == "DELETE"]
    assert request.headers["if-match"] == "v1"
    assert world.run(code=5)["verdict"] == "already-reclaimed"
    assert len(world.releases()) == 1 and len(world.notices) == 2


def test_without_apply_it_changes_nothing(world):
    world.flags["--apply"] = None
    assert world.run()["verdict"] == "would-reclaim"
    assert not (world.releases() or world.notices or world.state.exists() or world.archive.exists())
    assert "would be reclaimed" in world.start().stdout.read()


@pytest.mark.parametrize("answer, code", [
    (agent_text("busy"), "node-busy"),
    (agent_text("hung"), "node-hung"),
    (agent_text("faulty"), "node-faulty"),
    (agent_text("unknown"), "node-unreadable"),
    (agent_text(gpus=7), "node-unreadable"),
    (agent_text(gpus=None), "node-unreadable"),
    (agent_text(age=None), "node-unreadable"),
    (agent_text(age=-5), "node-unreadable"),
    (agent_text(idle="NaN"), "node-unreadable"),
    (agent_text(idle="+Inf"), "node-unreadable"),
    (agent_text(idle="[N/A]"), "node-unreadable"),
    (agent_text("busy") + agent_text(), "node-unreadable"),
    (agent_text(age=121), "node-stale"),
    (agent_text(idle=1799), "node-idle-too-briefly"),
    (agent_text(name=SPARE, cluster="production"), "wrong-agent"),
    (agent_text(name=NODES[0]), "wrong-agent"),
    ("<html>Welcome</html>", "node-silent"),
    ((500, agent_text()), "node-silent"),
    (None, "node-silent"),
], ids=lambda value: value if isinstance(value, str) and value.startswith("node-") else "")
def test_one_spare_that_is_not_surely_idle_keeps_the_cluster(world, answer, code):
    world.agents[SPARE] = answer
    assert SPARE in world.refuses(code)
    assert not world.notices


def serve_prometheus(world, states, age="0", cluster="lab"):
    """`states` is a list of nodes, each with its state."""
    figures = {"railyard_gpu_sample_age_seconds": age, "railyard_node_gpus": "8",
               "railyard_node_idle_seconds": "7.2e+03", "railyard_node_state": "1",
               "railyard_agent_info": "1"}

    def answer(call):
        metric = re.search(r"query=(\w+)%7Bsite%3D%22a%22%7D", call.target)[1]
        series = [{"metric": {"node": node, "state": state, "cluster_name": cluster},
                   "value": [1.5, figures[metric]]} for node, state in states]
        return 200, {"status": "success", "data": {"resultType": "vector", "result": series}}
    world.server.route("GET", "/api/v1/query", answer)
    world.flags |= {"--agent-url": None, "--prometheus-url": world.server.url,
                    "--match": 'site="a"'}


def test_prometheus_must_vouch_for_each_node_once(world):
    idle = [(node, "idle") for node in NODES]
    for states, code in ((idle[:-1], "node-silent"), (idle + idle[:1], "node-unreadable"),
                         (idle + [("gpu004", "busy")], "node-not-designed")):
        serve_prometheus(world, states)
        world.refuses(code)
    serve_prometheus(world, idle, age="290")
    world.refuses("node-stale")
    serve_prometheus(world, idle, cluster="production")
    assert "of the cluster `production`" in world.refuses("wrong-agent")
    world.server.route("GET", ".*/query", lambda call: (400, {"status": "error", "error": "typo"}))
    assert "400, typo" in world.refuses("bad-prometheus-reply", code=1)
    serve_prometheus(world, idle)
    world.run()


@pytest.mark.parametrize("state", ["RUNNING", "PENDING", "COMPLETING", "SUSPENDED", "NEW_KIND"])
def test_a_job_keeps_it(world, state):
    world.queue(f"6 COMPLETED\\n7 {state}\\n")
    assert f"1 job that has not ended, such as `7 {state}`" in world.refuses("jobs-in-queue")


def test_jobs_that_have_ended_do_not(world):
    world.queue("6 COMPLETED\\n7 FAILED\\n8_2 CANCELLED\\n")
    world.run()


@pytest.mark.parametrize("body", ["exit 1", "kill -9 $$", "echo 'squeue: error: late' >&2", None])
def test_a_queue_that_cannot_be_read_is_not_empty(world, body):
    world.program("squeue", body) if body else (world.folder / "squeue").unlink()
    world.refuses("queue-unreadable", code=1)


def test_a_users_own_filter_hides_no_job(world):
    world.environment["SQUEUE_USERS"] = "ada"
    world.program("squeue", '[[ -v SQUEUE_USERS ]] || echo "7 RUNNING"')
    world.refuses("jobs-in-queue")


def test_a_hold_keeps_it_until_it_is_lifted(world):
    world.control("--hold", "demo on\nMonday")
    assert "Monday" in world.refuses("held")
    world.control("--lift-hold")
    world.run()
    assert codes(world.control("--hold", "late")) == ["hold-too-late"]


def test_a_hold_can_run_out_and_an_unreadable_one_counts(world):
    world.control("--hold", "demo", "--hold-for", "3d")
    assert "until 2" in world.refuses("held")
    path = world.state / "hold.json"
    hold = json.loads(path.read_text()) | {"until": "2020-01-01T00:00:00Z"}
    for text in ("", "{", json.dumps(hold | {"format_version": "2.0"})):
        path.write_text(text)
        assert "cannot be read" in world.refuses("held")
    path.write_text(json.dumps(hold))
    world.run()


def test_a_hold_does_not_shorten_an_earlier_one(world):
    for reason, more, kept in (("a day", ["--hold-for", "1d"], "a day"),
                               ("an hour", ["--hold-for", "1h"], "a day"),
                               ("for good", [], "for good"),
                               ("a week", ["--hold-for", "7d"], "for good")):
        assert ("longer-hold" in codes(world.control("--hold", reason, *more))) == (reason != kept)
        assert world.refuses("held").endswith(kept)


def test_a_hold_ends_the_grace_period_and_only_one_reclaim_runs(world):
    world.flags["--grace"] = "1h"
    first = world.start("--json")
    until(lambda: world.steps() == ["notify", "wait"])
    world.refuses("already-running")
    assert codes(world.control("--reset", code=1)) == ["already-running"]
    world.control("--hold", "wait for me")
    assert codes(world.finish(first, 5)) == ["held"]
    assert world.steps()[-1] == "cancelled" and not world.releases()
    assert [notice["event"] for notice in world.notices] == ["planned", "cancelled"]


def test_a_hold_that_comes_too_late_says_so(world):
    answers = []
    world.at("terminate", lambda: answers.append(world.control("--hold", "stop", code=1)))
    world.run()
    assert codes(answers[0]) == ["hold-too-late"]


@pytest.mark.parametrize("step", ["notify", "archive", "verify", "last-check"])
@pytest.mark.parametrize("code", ["node-busy", "jobs-in-queue", "held"])
def test_a_change_of_mind_at_any_step_keeps_it(world, step, code):
    world.at(step, {"node-busy": lambda: world.agents.update({SPARE: agent_text("busy")}),
                    "jobs-in-queue": lambda: world.queue("9 PENDING"),
                    "held": lambda: world.control("--hold", "no")}[code])
    world.refuses(code)
    assert world.steps()[-1] == "cancelled"


def test_the_last_check_waits_for_samples_from_after_the_archive(world):
    """Work begins, but the spare's last sample, a minute old, still shows it idle."""
    answers = iter([agent_text(age=60)] * 2)
    world.at("verify", lambda: world.server.route(
        "GET", f"/agents/{SPARE}", lambda call: (200, next(answers, agent_text("busy")))))
    world.refuses("node-busy")


def test_work_that_came_and_went_during_the_grace_period_keeps_it(world):
    world.agents[SPARE] = agent_text(idle=0.2)
    world.flags |= {"--idle-after": "0.1s", "--max-age": "3s", "--grace": "3.5s"}
    world.refuses("node-idle-too-briefly")
    assert world.steps()[-2:] == ["recheck", "cancelled"]


@pytest.mark.parametrize("cluster", COMMITTED)
def test_committed_capacity_is_never_reclaimed(world, railyard, cluster):
    railyard.run("plan", railyard.write("spec.json", SPEC | {"cluster": cluster}), "-o", "own.json")
    world.design = "own.json"
    world.refuses("committed")
    assert not world.events


def test_nobody_told_means_nothing_done(world):
    world.server.route("POST", "/secret", lambda call: (503, ""))
    world.refuses("notice-failed", "notice-failed", code=1)
    assert "copy" not in world.events and "secret" not in world.log()


def test_notices_reach_a_command_and_alertmanager(world):
    world.server.route("POST", "/api/v2/alerts", lambda call: (200, ""))
    world.run("--alertmanager-url", world.server.url,
              "--notify-command", 'cat >"$RAILYARD_CLUSTER-$RAILYARD_EVENT"')
    assert (world.folder / "lab-planned").read_text() == world.notices[0]["text"] + "\n"
    alerts = [call.json()[0] for call in world.server.calls if call.target == "/api/v2/alerts"]
    assert [alert["labels"]["alertname"] for alert in alerts] == ["ReclaimPlanned", "ReclaimDone"]


def test_a_failed_copy_keeps_it(world):
    world.at("archive", lambda: world.archive.write_text("in the way"))
    world.refuses("archive-failed", code=1)
    assert world.notices[-1]["event"] == "failed"


def test_a_flipped_byte_in_the_archive_keeps_it(world):
    shard = world.archive / "checkpoints/step-10/0.distcp"
    world.at("verify", lambda: shard.write_bytes(b"w" * 4999 + b"x"))
    world.refuses("archive-unverified", code=1)
    assert "* checkpoints/step-10/0.distcp" in (world.state / "verified.txt").read_text()


def test_a_filter_in_rclones_settings_cannot_thin_the_archive(world):
    world.environment["RCLONE_MAX_SIZE"] = "1K"
    assert "4 files, and the workspace held 5" in world.refuses("archive-unverified", code=1)


def test_names_that_are_not_utf8_or_differ_only_in_their_accents_are_archived(world):
    for name in "\udcff\udcfe", "e\u0301", "\u00e9", "x\n= y":
        (world.workspace / name).write_text("odd")
    assert world.run()["archived_files"] == 9


def test_a_file_written_after_its_copy_keeps_it(world):
    world.at("last-check", lambda: (world.workspace / "empty").write_text("results"))
    world.refuses("workspace-changed")


def test_an_excluded_path_may_change_and_is_left_out(world):
    logs = world.workspace / "logs [a]*"
    logs.mkdir()
    world.on_event = lambda event: (logs / "now").write_text(event)
    assert world.run("--exclude", logs, "--exclude", "empty")["archived_files"] == 4
    assert not (world.archive / logs.name / "now").exists()


@pytest.mark.parametrize("flag, value, code", [("--workspace-dir", "unmounted", "bad-workspace"),
                                               ("--workspace-dir", "absent", "bad-workspace"),
                                               ("--archive", "typo:x", "archive-unreachable"),
                                               ("--rclone", "./absent", "archive-unreachable")])
def test_an_archive_that_cannot_work_is_found_before_the_notice(world, flag, value, code):
    (world.folder / "unmounted").mkdir()
    world.flags[flag] = value
    world.refuses(code, code=1)
    assert not world.notices


@pytest.mark.parametrize("change, code, exit_code", [
    ({"displayName": "production"}, "wrong-cluster-network", 1),
    ({"instancePools": [{"size": 4}]}, "wrong-cluster-network", 1),
    ({"etag": ""}, "wrong-cluster-network", 1),
    ({"lifecycleState": "SCALING"}, "network-not-running", 5)])
def test_only_the_designs_network_is_terminated(world, change, code, exit_code):
    world.at("verify", lambda: world.oci.networks[world.network].update(change))
    world.refuses(code, code=exit_code)
    world.refuses(code, code=exit_code)


def test_a_network_that_changes_at_the_last_moment_stays(world):
    world.at("terminate", lambda: world.oci.networks[world.network].update(etag="v2"))
    assert "412, NoEtagMatch" in world.refuses("oci-refused", code=1)
    world.run()


def test_auto_finds_the_one_live_network_of_the_name(world):
    world.credentials = world.oci.instance_flags()
    world.flags["--oci-cluster-network"] = "auto"
    world.oci.add_network("other", 3)
    twin = world.oci.add_network("lab", 3)
    assert "2 cluster networks" in world.refuses("wrong-cluster-network", code=1)
    world.oci.networks[twin]["lifecycleState"] = "TERMINATED"
    world.run()
    assert any(f"compartmentId={COMPARTMENT}" in call.target for call in world.oci.calls)
    assert world.run(code=5)["verdict"] == "already-reclaimed"
    rebuilt = world.oci.add_network("lab", 3)
    world.run()
    assert world.releases() == [world.network, rebuilt]


def test_a_command_runs_once_until_it_is_reset(world):
    world.use_command()
    world.run()
    assert world.run(code=5)["verdict"] == "already-reclaimed"
    assert world.releases() == ["lab"]
    world.control("--reset")
    world.run()
    assert world.releases() == ["lab", "lab"]


@pytest.mark.parametrize("flags, words", [
    ({"--oci-cluster-network": None}, "how to give the nodes back"),
    ({"--oci-cluster-network": "ocid1.instance.oc1..x"}, "no cluster network's OCID"),
    ({"--oci-cluster-network": "auto"}, "needs a compartment"),
    ({"--release-command": "true"}, "exclude each other"),
    ({"--oci-cluster-network": None, "--release-command": " "}, "is empty"),
    ({"--notify-url-file": None}, "nobody would be told"),
    ({"--archive": None}, "no archive"),
    ({"--archive": "store/bucket"}, "names no remote"),
    ({"--state-dir": "work/state"}, "journal lies within"),
    ({"--exclude": "../store"}, "not within"),
    ({"--agent-url": "http://127.0.0.1:1/metrics"}, "speak for every node"),
    ({"--grace": "soon"}, "cannot be `soon`"),
    ({"--match": 'site="a"'}, "does nothing without `--prometheus-url`"),
    ({"--token-file": "token"}, "does nothing without `--listen`"),
    ({"--listen": True}, "needs a token")])
def test_unsafe_settings_are_refused(world, flags, words):
    world.flags |= flags
    assert words in world.run(code=2)["findings"][0]["message"]
    assert not world.events


def listen(world):
    world.start("--listen", "--port", 0, "--token-file", world.railyard.write("token", "t" * 32))
    port = until(lambda: re.search(r"port (\d+)", world.log()))[1]

    def post(token="t" * 32, status="firing", body=None, **labels):
        usual = {"alertname": "ClusterIdle", "cluster": "lab"}
        alert = {"status": status, "labels": usual | labels}
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/alerts", body or json.dumps({"alerts": [alert]}).encode(),
            {"Authorization": f"Bearer {token}", "Content-Type": "application/json"})
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(request) as reply:
                return json.load(reply)["started"]
        except urllib.error.HTTPError as error:
            return error.code
    return post


def test_the_webhook_heeds_only_its_own_alert_from_a_known_caller(world):
    post = listen(world)
    assert [post(token=""), post(token="u" * 32), post(body=b"[")] == [401, 401, 400]
    assert [post(status="resolved"), post(alertname="NodesIdle"), post(cluster="b")] == [False] * 3
    assert not world.events
    world.agents[SPARE] = agent_text("busy")
    assert post() is True
    until(lambda: "lab is kept: 1 node reported being busy" in world.log())
    world.agents[SPARE] = agent_text()
    until(lambda: post() and "reclaimed before" in world.log())
    assert len(world.releases()) == 1 and "t" * 32 not in world.log()


def test_stopping_the_webhook_in_the_grace_period_cancels(world):
    world.flags["--grace"] = "1h"
    post = listen(world)
    assert post() is True
    until(lambda: "wait" in world.steps())
    assert post() is False
    world.process.send_signal(signal.SIGTERM)
    assert world.process.wait() == 0
    assert world.steps() == ["notify", "wait", "cancelled"]


@pytest.mark.parametrize("cluster, release", [
    (SPEC["cluster"], "--oci-cluster-network auto"),
    (SPEC["cluster"] | {"nodes": 1, "spare_nodes": 0}, "--release-command"),
    (COMMITTED[0], None), (COMMITTED[1], None)])
def test_monitoring_installs_a_dry_run_and_only_where_it_saves(railyard, cluster, release):
    folder, _ = railyard.emit("monitoring", {"cluster": cluster})
    assert ("reclaim" in (folder / "alertmanager.yml").read_text()) == bool(release)
    assert (folder / "railyard-reclaim.service").exists() == bool(release)
    if release:
        assert "--apply" not in (folder / "railyard-reclaim.service").read_text()
        assert f"\nOPTIONS=\n#OPTIONS=--apply {release}" in (folder / "reclaim.env").read_text()
