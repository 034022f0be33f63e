"""`railyard agent --check` on a stand-in node, with stand-ins for Slurm's commands."""

import json

import pytest
from stand_in_node import SPINNING, WORKING, Node, build_nvml, gpu


@pytest.fixture(scope="module")
def made(module_railyard):
    spec = module_railyard.write("spec.yaml", {"cluster": {"node": "dgx-h100", "nodes": 2}})
    module_railyard.run("plan", spec, "-o", "design.json")
    return build_nvml(module_railyard.folder), module_railyard.folder / "design.json"


@pytest.fixture
def node(tmp_path, made, monkeypatch):
    monkeypatch.setenv("SLURMD_NODENAME", "gpu001")
    node = Node(tmp_path / "node", made[0])
    node.start_slurm()
    return node


@pytest.fixture
def check(railyard, node, made):
    def run(*options, code=0):
        return railyard.json("agent", "--check", "--design", made[1], *node.flags(), *options,
                             code=code)
    return run


def actions(check, count, code=0):
    return [check(code=code)["action"] for _ in range(count)]


def test_a_faulty_node_is_drained_once_and_returns_after_two_passes(node, check):
    assert actions(check, 1) == ["none"]
    node.set_gpus(7 * gpu())
    node.set_port(0, "1: DOWN")
    assert check("--dry-run", code=4)["action"] == "drain"
    assert actions(check, 2, code=4) == ["drain", "none"]
    assert "Reason=railyard: 7 of 8 GPUs found (and 1 more) [" in (node.root / "node").read_text()
    node.set_gpus(8 * gpu())
    node.set_port(0)
    assert actions(check, 3) == ["none", "resume", "none"]


@pytest.mark.parametrize("state, reason", [
    ("IDLE+DRAIN", "new firmware"), ("DOWN", "railyard: 7 of 8 GPUs found"),
    ("IDLE+DRAIN", "railyard: 7 of 8 GPUs found : leave it out"),
    ("IDLE+DRAIN+REBOOT_REQUESTED", "railyard: 7 of 8 GPUs found"),
])
def test_an_administrator_has_the_last_word(node, check, state, reason):
    node.set_gpus(7 * gpu())
    assert actions(check, 1, code=4) == ["drain"]
    node.set_in_slurm(state, reason)
    assert actions(check, 1, code=4) == ["none"]
    node.set_gpus(8 * gpu())
    assert actions(check, 3) == ["none"] * 3


def test_a_reason_that_only_looks_like_ours_is_not(node, check):
    node.set_in_slurm("IDLE+DRAIN", "railyard: 7 of 8 GPUs found")
    assert actions(check, 3) == ["none"] * 3


def test_an_xid_holds_until_a_reboot_though_the_log_drops_it(node, check):
    node.log_xid(79)
    reason = check(code=4)["reason"]
    node.write("kmsg", "")
    assert actions(check, 3, code=4) == ["none"] * 3
    node.boot("second")
    node.set_in_slurm("DOWN+DRAIN", reason + " : reboot issued")
    assert actions(check, 2) == ["none", "resume"]


def test_resuming_a_node_forgives_its_xid_but_not_the_next(railyard, node, check):
    node.log_xid(119)
    assert actions(check, 1, code=4) == ["drain"]
    node.set_in_slurm("IDLE")
    assert actions(check, 2) == ["none", "none"]
    assert railyard.json("agent", "--once", *node.flags())["findings"] == []
    node.log_xid(119)
    assert actions(check, 1, code=4) == ["drain"]


def test_a_drain_that_slurm_refused_forgives_nothing(node, check):
    node.log_xid(79)
    node.program("scontrol", '[[ $1 == show ]] && cat node')
    assert check(code=1)["action"] == "none"
    node.start_slurm()
    assert actions(check, 1, code=4) == ["drain"]


def test_a_node_that_keeps_failing_stays_out(node, check):
    for expected in "resume", "resume", "none":
        node.set_port(0, "1: DOWN")
        assert actions(check, 1, code=4) == ["drain"]
        node.set_port(0)
        assert actions(check, 2) == ["none", expected]
    assert "3 times in a day" in check()["reason"]


def test_a_hung_driver_drains_and_an_unread_source_returns_nothing(node, check):
    node.write("hang", "")
    assert check("--interval=1s", code=4)["reason"] == "railyard: the GPUs cannot be read"
    (node.root / "hang").unlink()
    (node.root / "kmsg").unlink()
    assert actions(check, 3) == ["none"] * 3
    assert [finding["code"] for finding in check()["findings"]] == ["unchecked"]


@pytest.mark.parametrize("content, kept", [("{", False), ('{"format_version": "2.0"}', True)])
def test_a_bad_state_file_does_not_stop_a_drain(node, check, content, kept):
    state = node.write("state/check.json", content)
    node.log_xid(79)
    result = check(code=4)
    assert result["action"] == "drain" and result["findings"][-1]["severity"] == "warning"
    assert json.loads(state.read_text())["format_version"] == ("2.0" if kept else "1.0")


def test_a_file_of_another_kind_is_not_written_over(node, check, made):
    state = node.write("state/check.json", made[1].read_text())
    assert [finding["code"] for finding in check()["findings"]] == ["wrong-state-file"]
    assert state.read_text() == made[1].read_text()


def test_by_hand_it_only_reports(node, check, monkeypatch):
    monkeypatch.delenv("SLURMD_NODENAME")
    node.log_xid(79)
    assert actions(check, 1, code=4) == ["none"] and not (node.root / "state").exists()


def test_a_hung_job_is_requeued_only_if_asked_for_and_still_hung(railyard, node, check):
    node.run_job()
    node.set_gpus(8 * SPINNING)
    with node.agent(railyard.binary, "--interval=0.05s", "--hung-after=0.3s") as agent:
        agent.until(lambda status: status["jobs"] and status["jobs"][0]["hung"])
        armed = "--requeue-hung", "--port=" + agent.url.split(":")[-1].strip("/")
        assert check(armed[1])["requeued_jobs"] == []
        assert check(*armed, "--dry-run")["requeued_jobs"] == ["7"]

        # The check's own view: the GPUs work again, or the job has been started anew.
        other = Node(node.root / "other", node.root / "libnvidia-ml.so.1")
        other.run_job()
        other.set_gpus(8 * WORKING)
        command = "agent", "--check", *other.flags(), *armed, "--dry-run"
        assert railyard.json(*command)["requeued_jobs"] == []
        other.set_gpus(8 * SPINNING)
        assert railyard.json(*command)["requeued_jobs"] == ["7"]
        other.write("jobs", "7|2026-03-01T11:00:00|0|ada\n")
        assert railyard.json(*command)["requeued_jobs"] == []

        assert not (node.root / "requeued").exists()
        assert check(*armed)["requeued_jobs"] == ["7"]
        assert (node.root / "requeued").read_text() == "7\n"
