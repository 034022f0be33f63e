"""`spend`: GPU-hours, burn against a design, and the blend."""

import csv
import re

import pytest
from bills import charge, codes, job, machines, sacct, table
from pytest import approx

CLUSTER = {"offer": "p5.48xlarge", "nodes": 4, "spare_nodes": 0}
# Ten days at $1,000 a day, on two machines of eight GPUs.
TEN_DAYS = [machines("1000", day, 48) for day in range(10)]


def spend(railyard, *contents, spec=None, flags=(), code=0):
    files = [railyard.write(f"file{i}", text) for i, text in enumerate(contents)]
    if spec:
        railyard.run("plan", railyard.write("spec.yaml", spec), "-o", "design.json")
        flags = ("--design", "design.json", *flags)
    text = railyard.run("spend", *files, *flags, code=code).stdout
    assert all(len(line) <= 100 for line in text.splitlines())
    return railyard.json("spend", *files, *flags, code=code)


@pytest.mark.parametrize("description, unit, gpu_hours", [
    ("$1.624 per On Demand Linux g5.12xlarge Instance Hour", "Hrs", 40),
    ("$55.04 per Unused Reservation Linux p5.48xlarge Instance Hour", "Hours", 80),
    ("Virtual Machines NDsr H100 v5 Series - ND96isr H100 v5 - US East", "1 Hour", 80),
    ("NC48ads_A100_v4 Spot", "1 Hour", 20),
    ("OCI - Compute - GPU - H100", "GPU Per Hour", 10),
    ("Nvidia H100 80GB GPU running in Americas", "hour", 10),
    ("$0.00 for 14000 Mbps per p3.16xlarge instance-hour", "Hours", None),
    ("Commitment v1: Nvidia H100 80GB GPU running in Americas for 1 Year", "hour", None),
    ("$0.384 per On Demand Linux m6i.2xlarge Instance Hour", "Hours", None),
])
def test_gpu_hours_follow_from_the_description(railyard, description, unit, gpu_hours):
    result = spend(railyard, table([machines("1", 0, 10, description, unit)]))
    assert result["gpus"]["paid_gpu_hours"] == gpu_hours
    assert "gpu-hours-unknown" not in codes(result)


def test_an_unknown_machine_is_not_guessed(railyard):
    bill = table([machines("1", 0, 10, "Big H100 box")])
    assert codes(spend(railyard, bill)) == ["gpu-hours-unknown"]
    assert spend(railyard, bill, flags=["--gpus-in", "h100 box=4"])["gpus"]["paid_gpu_hours"] == 40


def test_paid_allocated_and_lost_over_overlapping_exports(railyard):
    first = sacct(job(1, 0, 24, 8), job("1.batch", 0, 24, 8),
                  job(2, 1, 5, 16, "RUNNING", "b", "bo"))
    second = sacct(job(2, 1, 10, 16, "NODE_FAIL", "b", "bo"), job(3, 1.5, 2, 4, "RUNNING"),
                   job(4, 0, 1, 8, "TIMEOUT"))
    result = spend(railyard, second, table(TEN_DAYS), first)
    gpus = result["gpus"]
    assert (gpus["paid_gpu_hours"], gpus["allocated_gpu_hours"]) == (3840, 192 + 160 + 8 + 8)
    assert gpus["lost_gpu_hours"] == 160 and result["running_jobs_with_gpus"] == 1
    assert gpus["compared"]["idle_gpu_hours"] == approx(2 * 384 - 368)
    assert [(each["name"], each["lost_gpu_hours"]) for each in result["users"]] == [
        ("ada", 0), ("bo", 160)]
    assert result["accounts"][1]["estimated_cost"] == approx(160 * 1000 / 384)


def test_jobs_that_the_bills_cannot_explain(railyard):
    assert "different-periods" in codes(spend(railyard, table(TEN_DAYS), sacct(job(1, 40, 1, 8))))
    too_many = sacct(job(1, 0, 24, 64))
    assert "allocated-over-paid" in codes(spend(railyard, table(TEN_DAYS), too_many))


def test_days_that_are_paid_for_after_the_last_job_are_not_passed_over(railyard):
    result = spend(railyard, table(TEN_DAYS), sacct(job(1, 0, 4 * 24, 16)))
    (finding,) = [each for each in result["findings"] if each["code"] == "paid-without-jobs"]
    assert "2,304 GPU-hours" in finding["message"]  # 16 GPUs for 6 days
    assert "paid-without-jobs" not in codes(
        spend(railyard, table(TEN_DAYS), sacct(job(1, 0, 10 * 24, 16))))


def test_a_forecast_and_its_warning_end_on_one_day(railyard):
    rows = [machines("40000", day, 96) for day in range(4)]
    result = spend(railyard, table(rows), spec={"cluster": CLUSTER, "goal": {"budget": "$500k"}})
    assert result["budget"]["end_date"] == "2027-03-31"
    assert "$1.24M will be spent by 2027-03-31" in result["findings"][0]["message"]


def test_an_owned_design_pays_for_every_hour(railyard):
    spec = {"cluster": {"gpu": "h100", "hosting": "owned", "nodes": 4, "spare_nodes": 0}}
    gpus = spend(railyard, sacct(job(1, 0, 48, 8)), spec=spec)["gpus"]
    assert gpus["paid_according_to"] == "design"
    assert gpus["compared"]["idle_gpu_hours"] == approx(24 * 48)


def test_burn_leaves_out_what_will_not_recur(railyard):
    rows = TEN_DAYS + [charge("5000", 8, ChargeCategory="Purchase", ChargeFrequency="One-Time"),
                       charge("700", 0, 31 * 24, ChargeCategory="Tax"),
                       charge("9", BillingCurrency="EUR")]
    result = spend(railyard, table(rows), spec={"cluster": CLUSTER, "goal": {"budget": "$500k"}})
    budget = result["budget"]
    assert (budget["as_of_date"], budget["end_date"]) == ("2027-03-10", "2027-03-31")
    assert budget["billed_cost"] == "15700" and budget["burn_usd_per_day"] == approx(1000)
    assert budget["forecast_usd"] == approx(15700 + 21 * 1000)
    assert budget["budget_runs_out_date"] == "2028-07-07"  # 484.3 days after 11 March
    assert "outside-budget" in codes(result)


def test_a_run_that_will_pass_its_budget(railyard):
    spec = {"model": "llama3-8b", "training": {"tokens": "200B"}, "cluster": CLUSTER,
            "goal": {"budget": "$200k", "start": "2027-03-02"}}
    rows = [machines("40000", day, 96) for day in range(4)]
    result = spend(railyard, table(rows), spec=spec, flags=["--strict"], code=4)
    days = railyard.json("plan", "spec.yaml")["run"]["days_p50"]
    assert result["budget"]["spent_usd"] == 120000
    assert result["budget"]["forecast_usd"] == approx(40000 * days)
    assert "forecast-over-budget" in codes(result)


def quoted(credits):
    return {"cluster": {"nodes": 4}, "goal": {"start": "2027-03-01"},
            "quotes": [{"name": "A", "offer": "p5.48xlarge", "discount": "40%",
                        "credits": credits, "credits_expire": "2027-03-21"}]}


def test_credits_count_once_whether_or_not_the_bills_show_them(railyard):
    shown = TEN_DAYS + [charge("-1000", day, ChargeCategory="Credit") for day in range(10)]
    for rows, on_bills in [(TEN_DAYS, False), (shown, True)]:
        budget = spend(railyard, table(rows), spec=quoted("$15,500"))["budget"]
        assert budget["credits"]["on_bills"] == on_bills
        assert budget["credits"]["run_out_date"] == "2027-03-16"
        assert budget["spent_usd"] == approx(0, abs=1e-6)
        assert budget["forecast_usd"] == approx(31000 - 15500)


def test_credits_that_will_expire(railyard):
    result = spend(railyard, table(TEN_DAYS), spec=quoted("$50k"))
    assert result["budget"]["forecast_usd"] == approx(11000)
    assert any("$30k of the credits" in each["message"] for each in result["findings"])


def test_the_blend_commits_to_the_base_and_rents_the_peak(railyard):
    rates = {"on-demand": {"usd_per_gpu_hour": 50},
             "1-year": {"pricing": "reserved", "term": "1 year", "usd_per_gpu_hour": 1}}
    spec = {"cluster": CLUSTER | {"pricing": "on-demand"},
            "catalog": {"offers": {"p5.48xlarge": {"rates": rates}}}}
    jobs = sacct(job(1, 0, 100 * 24, 16), job(2, 3, 6, 16))
    blend = spend(railyard, jobs, spec=spec)["blend"]
    assert (blend["horizon_days"], blend["peak_gpus"]) == (365, 32)
    assert [(each["pricing"], each["nodes"]) for each in blend["shares"]] == [
        ("1-year", 2), ("on-demand", 2)]


def test_the_blend_needs_no_design_if_the_bills_name_the_gpu(railyard):
    blend = spend(railyard, table(TEN_DAYS))["blend"]
    assert (blend["gpu"], blend["usage_from"], blend["peak_gpus"]) == ("h100-sxm", "bills", 16)
    assert {each["hosting"] for each in blend["alone"]} <= {"aws", "owned"}
    flags = ["--rent-only", "--horizon", "3 years"]
    rented = spend(railyard, table(TEN_DAYS), flags=flags)["blend"]
    assert [(each["pricing"], each["nodes"]) for each in rented["shares"]] == [("3-year", 2)]
    assert "no-blend" in codes(spend(railyard, sacct(job(1, 0, 1, 8))))


def test_sacct_without_a_header_or_cut_short(railyard):
    header, rows = sacct(job(1, 0, 2, 16)).split("\n", 1)
    assert "--columns" in railyard.run("inspect", "-", stdin=rows, code=2).stderr
    result = railyard.json("inspect", "-", "--columns", header.replace("|", ","), stdin=rows)
    assert (result["format"], result["gpu_seconds"]) == ("sacct", 115200)
    assert codes(railyard.json("inspect", "-", stdin=f"{header}\n{rows[:-2]}")) == ["open-ending"]
    cut = railyard.json("inspect", "-", stdin=f"{header}\n{rows[:20]}", code=2)
    assert cut["findings"][0]["line"] == 2


def test_scontrol_nodes(railyard):
    node = ("NodeName={} Arch=x86_64\n   CPUAlloc=0 CPUTot=8\n   Gres=gpu:h100:8(S:0,1)\n"
            "   State={}\n   AllocTRES=\n   Reason=Xid 79 [root@2027-03-01T00:00:00]\n\n")
    text = node.format("a", "IDLE") + node.format("b", "IDLE+DRAIN")
    result = railyard.json("inspect", "-", stdin=text)
    assert result["gpus"] == 16
    assert [each["message"] for each in result["findings"]] == ["`b` takes no jobs: Xid 79"]
    assert codes(railyard.json("inspect", "-", stdin=text[:-70], code=2)) == ["cut-short"]


def test_real_exports_give_their_gpu_seconds(railyard, shared):
    folder = shared / "samples" / "slurm"
    sources = (folder.parent / "SOURCES.md").read_text()
    columns = re.search(r"Columns of `sacct_fox_no_header.txt`: (.*)\.", sources)[1]
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        for command in ("spend", "inspect"):
            seen = railyard.json(command, folder / row["file"], "--columns", columns)
            seen["distinct_jobs"] = seen["jobs"]
            for key in ("records", "distinct_jobs", "jobs_with_gpus", "gpu_seconds"):
                assert seen[key] == int(row[key])
    for path in folder.glob("scontrol*"):
        assert len(railyard.json("inspect", path)["nodes"]) == path.read_text().count("NodeName=")
