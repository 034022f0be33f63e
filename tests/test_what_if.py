"""`railyard show`, `compare` and `sweep`, and the fabrics that a plan weighs."""

import csv
import io
import os
import pty
import subprocess

import pytest

JOB = {"model": "llama3-8b", "training": {"tokens": "50B"}, "goal": {"deadline": "10d"}}
RENTED = {**JOB, "cluster": {"offer": "BM.GPU.H100.8", "max_gpus": 64}}
OWNED = {**JOB, "cluster": {"gpu": "h100-sxm", "hosting": "owned", "max_gpus": 64}}
HARDWARE = {"cluster": {"gpu": "h100-sxm", "hosting": "owned", "nodes": 16}}


def saved(railyard, name, spec):
    return railyard.json("plan", railyard.write(name + ".yaml", spec), "-o", name + ".json")


def sweep(railyard, spec, *flags):
    return ["sweep", railyard.write("spec.json", spec), *flags]


def test_show_gives_every_section_or_one_from_a_design_or_its_spec(railyard):
    design = saved(railyard, "hall", HARDWARE)
    whole = railyard.run("show", "hall.json").stdout
    assert railyard.run("show", "hall.yaml").stdout == whole
    assert max(map(len, whole.splitlines())) <= 100
    for name, key in [("networks", "networks"), ("racks", "facility"), ("storage", "storage")]:
        text = railyard.run("show", "hall.json", name).stdout
        assert len(text) < len(whole) and text.splitlines()[-1] in whole
        shown = railyard.json("show", "hall.yaml", name)
        assert shown[key] == design[key] and "cost" not in shown


def test_show_refuses_what_it_cannot_show(railyard):
    assert "did you mean `racks`" in railyard.run("show", "x.json", "rack", code=2).stderr
    railyard.write("model.json", railyard.json("model", "llama3-8b"))
    assert railyard.json("show", "model.json", code=2)["findings"][0]["code"] == "not-a-design"
    late = railyard.write("late.json", {**RENTED, "goal": {"deadline": "1h"}})
    assert railyard.json("show", late, code=3)["infeasible"]["reasons"]


def test_compare_takes_any_mix_and_measures_from_the_first(railyard):
    rented, owned = saved(railyard, "rent", RENTED), saved(railyard, "own", OWNED)
    saved(railyard, "hall", HARDWARE)
    files = ["rent.json", "own.json", "hall.json"]
    first, second, third = railyard.json("compare", *files)["designs"]
    assert first["differences"] == [] and second["same_work"] and not third["same_work"]
    cost = next(each for each in second["differences"] if each["key"] == "run_usd")
    assert cost["change"] == pytest.approx(owned["cost"]["total_usd"] - rented["cost"]["total_usd"])
    assert cost["ratio"] == pytest.approx(owned["cost"]["total_usd"] / rented["cost"]["total_usd"])
    assert "cluster.hosting" in [each["key"] for each in second["spec_differences"]]
    # A month of hardware is never set against a run.
    assert third["figures"]["run_usd"] is None and third["figures"]["month_usd"] > 0

    text = railyard.run("compare", *files).stdout
    assert "different work" in text and max(map(len, text.splitlines())) <= 100
    assert "different work" not in railyard.run("compare", *files[:2]).stdout


def test_a_design_does_not_differ_from_its_spec(railyard):
    saved(railyard, "own", OWNED)
    again = railyard.json("compare", "own.json", "own.yaml")["designs"][1]
    assert again["differences"] == [] and again["spec_differences"] == []


def test_compare_names_every_bad_file(railyard):
    railyard.run("compare", "one.json", code=2)
    errors = railyard.run("compare", "one.json", "two.json", code=2).stderr
    assert "one.json" in errors and "two.json" in errors


def test_each_point_of_a_sweep_is_the_plan_of_its_values(railyard):
    points = railyard.json(*sweep(railyard, RENTED, "--vary", "goal.deadline=1h,4d,20d",
                                  "--vary", "training.precision=bf16,fp8"))["points"]
    assert [list(point["values"].values()) for point in points] == [
        [deadline, precision] for deadline in ["1h", "4d", "20d"] for precision in ["bf16", "fp8"]]
    assert [point["status"] for point in points] == ["infeasible"] * 2 + ["planned"] * 4
    assert points[0]["reason"]["limit"] == "goal.deadline" and points[0]["reason"]["nearest"]
    design = railyard.json("plan", "spec.json", "--deadline", "4d", "--precision", "fp8")
    assert points[3]["figures"]["run_usd"] == design["cost"]["total_usd"]
    assert points[3]["figures"]["gpus"] == design["cluster"]["gpus"]


def test_a_value_may_be_a_list_a_map_or_nothing(railyard):
    points = railyard.json(*sweep(
        railyard, HARDWARE, "--vary", "cluster.gpus=[64,128],256",
        "--vary", "cluster.fabric={kind: roce, oversubscription: 2},"))["points"]
    assert [(point["figures"]["gpus"], point["figures"]["network"]) for point in points] == [
        (64, "roce"), (64, "infiniband"), (256, "roce"), (256, "infiniband")]


def test_points_without_a_design_stay_as_rows(railyard):
    done = railyard.run(*sweep(railyard, RENTED, "--vary", "goal.deadline=1h,soon,10d"))
    assert "infeasible: no design is within" in done.stdout and "invalid: " in done.stdout
    assert done.stderr.count("warning[") == 1 and "error[" not in done.stderr
    railyard.run(*sweep(railyard, RENTED, "--vary", "goal.deadline=1h,2h"), code=3)


def test_csv_keeps_text_as_text(railyard):
    names = ["=1+1", "@SUM(A1)", 'a "b";c', "-5x"]
    text = railyard.run(*sweep(railyard, HARDWARE, "--vary", "name=" + ",".join(names),
                               "--csv")).stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["name"] for row in rows] == ["'=1+1", "'@SUM(A1)", 'a "b";c', "'-5x"]
    cheque = railyard.json("plan", "spec.json")["cost"]["commitment_usd"]
    assert float(rows[0]["commitment_usd"]) == cheque and rows[0]["days_p50"] == ""


@pytest.mark.parametrize("variations, words", [
    (["goal.dedline=1d,2d"], "did you mean `deadline`"),
    (["goal.deadline"], "takes KEY=VALUE"),
    (["cluster.gpus=1,024"], "write 1024"),
    (["cluster.nodes=1,2", "cluster.gpus=8,16"], "would undo"),
    (["layout.tp=1,2", "layout.tp=4"], "would undo"),
    ([f"layout.{key}=" + ",".join("123456789") for key in ["tp", "pp", "cp", "ep"]], "6,561"),
])
def test_a_wrong_sweep_is_refused_with_one_error(railyard, variations, words):
    flags = [word for each in variations for word in ["--vary", each]]
    done = railyard.run(*sweep(railyard, RENTED, *flags), code=2)
    assert words in done.stderr and done.stderr.count("error[") == 1 and done.stdout == ""


def test_a_long_sweep_shows_progress_on_a_terminal(railyard):
    ours, theirs = pty.openpty()
    days = ",".join(f"{count}d" for count in range(20, 1000))
    command = [railyard.binary, "sweep", "--model", "llama3-70b", "--tokens", "2T",
               "--vary", "goal.deadline=" + days]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs,
                          env={**os.environ, "TERM": "xterm"}) as process:
        os.close(theirs)
        try:
            assert b"Sweeping [" in os.read(ours, 200)
        finally:
            process.kill()
            os.close(ours)


def test_each_other_fabric_is_what_planning_with_it_gives(railyard):
    spec = railyard.write("spec.json", {**JOB, "cluster": {
        "gpu": "h100-sxm", "hosting": "owned", "nodes": 32, "spare_nodes": 0}})
    design = railyard.json("plan", spec)
    roce, slower, thinner = design["other_fabrics"]
    assert [roce["value"], slower["value"], thinner["value"]] == ["roce", "200 Gb/s", "2:1"]
    assert slower["commitment_change_usd"] < 0 < slower["finish_change_days"]
    assert thinner["commitment_change_usd"] < 0 <= thinner["finish_change_days"]
    for trial in design["other_fabrics"]:
        other = railyard.json("plan", spec, "--set", f"{trial['key']}={trial['value']}")
        assert other["layout"] == trial["layout"]
        for part, key, change in [("cost", "commitment_usd", "commitment_change_usd"),
                                  ("cost", "total_usd", "cost_change_usd"),
                                  ("run", "days_p50", "finish_change_days")]:
            assert other[part][key] == pytest.approx(design[part][key] + trial[change], 1e-9)
    assert "2:1 oversubscription" in railyard.run("plan", spec).stdout


def test_a_fabric_is_weighed_only_where_there_is_a_choice(railyard):
    assert "other_fabrics" not in saved(railyard, "rent", RENTED)
    one_switch = {"cluster": {**HARDWARE["cluster"], "nodes": 4}}
    trials = saved(railyard, "small", one_switch)["other_fabrics"]
    assert "cluster.fabric.oversubscription" not in [trial["key"] for trial in trials]
    assert not any("finish_change_days" in trial for trial in trials)


def test_hardware_that_a_hall_cannot_power_is_told_how_much_it_can(railyard):
    spec = railyard.write("spec.json", {**HARDWARE, "site": {"power": "150 kW"}})
    power, size = railyard.json("plan", spec, code=3)["infeasible"]["reasons"]
    assert (power["limit"], size["limit"]) == ("site.power", "cluster.nodes")
    assert railyard.json("plan", spec, "--nodes", size["nearest"])["facility"]["total_kw"] <= 150
    railyard.run("plan", spec, "--nodes", int(size["nearest"]) + 1, code=3)


def test_a_bare_key_puts_every_provider_side_by_side(railyard):
    flags = ["sweep", "--model", "llama3-8b", "--budget", "20k", "--nodes", "1"]
    points = railyard.json(*flags, "--vary", "cluster.hosting")["points"]
    providers = {offer["provider"] for offer in railyard.json("catalog", "offers")["offers"]}
    assert {point["figures"]["hosting"] for point in points} == providers
    assert len({point["figures"]["tokens"] for point in points}) > 1
    table = railyard.run(*flags, "--vary", "cluster.hosting=aws,oci").stdout
    assert "Tokens" in table.splitlines()[0]
