"""`calibrate`, and the reading of tables of runs."""

import json
from statistics import median

import pytest

from measurements import as_csv, errors, predict, read

RUNS = read("runs.csv")


def rows_of(source):
    return [row for row in RUNS if row["source"] == source]


def slowed(rows, factor):
    return [{**row, "step_time_s": float(row["step_time_s"]) * factor} for row in rows]


def calibrate(railyard, rows):
    return railyard.json("calibrate", "-", "-o", "site.json", stdin=as_csv(rows))


def test_three_runs_from_a_slower_site_cut_the_error_on_its_others(railyard):
    rows = slowed(rows_of("dgxc"), 1.3)
    given, others = rows[::6], [row for i, row in enumerate(rows) if i % 6]
    result = calibrate(railyard, given)["step_time"]
    assert result["cross_validated"]["count"] == 3
    assert result["cross_validated"]["median_error"] < result["before"]["median_error"] / 2
    before = median(errors(others, predict(railyard, others)))
    after = median(errors(others, predict(railyard, others, "--calibration", "site.json")))
    assert before > 0.2
    assert after < 0.08


@pytest.mark.parametrize("source", ["simumax-b200", "aleph-alpha", "torchao-mi300x"])
def test_three_runs_of_a_left_out_source_cut_the_error_on_its_others(railyard, source):
    seen = railyard.write("seen.csv", as_csv([row for row in RUNS if row["source"] != source]))
    railyard.run("calibrate", "--from-scratch", seen, "-o", "without.json")
    rows = rows_of(source)
    given = [rows[0], rows[len(rows) // 2], rows[-1]]
    others = [row for row in rows if row not in given]
    railyard.run("calibrate", "-", "--calibration", "without.json", "-o", "site.json",
                 stdin=as_csv(given))
    before, after = (median(errors(others, predict(railyard, others, "--calibration", profile)))
                     for profile in ("without.json", "site.json"))
    assert after < 0.7 * before


def test_one_run_is_enough_and_leaves_the_rest_near_the_shipped_constants(railyard, root):
    row = rows_of("dgxc")[0]
    slow = 1.2 * predict(railyard, [row])[0]["step_time_s"]
    result = calibrate(railyard, [{**row, "step_time_s": slow}])
    assert result["step_time"]["after"]["median_error"] < 0.02
    assert "cross_validated" not in result["step_time"]
    shipped = json.loads((root / "data" / "calibration.json").read_text())["calibration"]
    constants = {constant["name"]: constant["value"] for constant in result["constants"]}
    assert constants.pop("site.factor") > 1.1
    for name, value in constants.items():
        assert value == pytest.approx(shipped["constants"][name], rel=0.1), name
        if not name.startswith(("hopper", "kernels", "software")):
            assert value == shipped["constants"][name]


def test_a_plan_uses_the_profile(railyard):
    calibrate(railyard, slowed(rows_of("dgxc"), 1.3))
    spec = ("model: llama3-8b\ntraining: {tokens: 100B}\ngoal: {minimize: cost}\n"
            "cluster: {gpu: h100-sxm, nodes: 4}\n")
    plain = railyard.json("plan", railyard.write("a.yaml", spec))
    tuned = railyard.json("plan", railyard.write("b.yaml", spec + "calibration: site.json\n"))
    assert tuned["step"]["time_s"] / plain["step"]["time_s"] == pytest.approx(1.27, abs=0.07)


def test_collectives_on_a_slower_network_are_learnt(railyard):
    rows = [row for row in read("collectives.csv") if row["net_kind"] == "tcpxo"]
    usual = railyard.json("estimate", "--collectives", "-", stdin=as_csv(rows))["rows"]
    slow = [{**row, "time_us": 1.25 * found["time_us"]} for row, found in zip(rows, usual)]
    result = calibrate(railyard, slow)["collectives"]
    assert result["after"]["median_error"] < result["before"]["median_error"] / 2


def test_a_time_in_the_wrong_unit_is_pointed_at(railyard):
    rows = rows_of("dgxc")[:4]
    findings = calibrate(railyard, rows[:3] + slowed(rows[3:], 1000))["findings"]
    assert [(found["code"], found["line"]) for found in findings] == [("unexplained-run", 5)]


def test_bad_rows_are_all_named_and_the_old_profile_survives(railyard):
    old = railyard.write("site.json", "old")
    rows = [{**RUNS[0], "gpu": "a100-80bg"}, {**RUNS[1], "tp": 4}, {**RUNS[2], "seq_len": "long"}]
    findings = railyard.json("calibrate", "-", "-o", old, stdin=as_csv(rows), code=2)["findings"]
    assert [found["line"] for found in findings] == [2, 3, 4]
    assert "a100-80gb" in findings[0]["remedy"]
    assert old.read_text() == "old"


def test_runs_without_times_cannot_calibrate(railyard):
    done = railyard.run("calibrate", "-", stdin=as_csv(RUNS[:2], without=["step_time_s"]), code=2)
    assert "step_time_s" in done.stderr


def test_the_profile_never_replaces_a_table(railyard):
    table = railyard.write("runs.csv", as_csv(RUNS[:2]))
    railyard.run("calibrate", table, "-o", table, code=2)
    assert table.read_text().startswith("id,")


@pytest.mark.parametrize("change, message", [
    ({"format_version": "2.0"}, "format 2.0"),
    ({"kind": "design"}, "not a calibration profile"),
    ({"calibration": {"constants": {"hopper.matmul_efficiency": 1.2}}}, "0.95"),
])
def test_a_bad_profile_is_refused(railyard, change, message):
    profile = railyard.write(
        "p.json", {"kind": "profile", "format_version": "1.0", "calibration": {}, **change})
    done = railyard.run(
        "estimate", "--runs", "-", "--calibration", profile, stdin=as_csv(RUNS[:1]), code=2)
    assert message in done.stderr


def test_a_column_under_another_name_is_not_silently_left_out(railyard):
    table = railyard.write("runs.csv", (
        "model,layers,hidden,heads,vocab,gpu,gpus,seq_len,global_batch_seqs,micro_batch_size\n"
        "mine,8,1024,8,32000,h200,8,2048,64,\n"
        "mine,8,1024,8,32000,h200,8,2048,64,4\n"
        "mine,8,1024,8,32000,h200,8,2048,64,8\n"))
    [warning] = railyard.json("estimate", "--runs", table)["findings"]
    assert (warning["code"], warning["subject"]) == ("unknown-column", "micro_batch_size")
