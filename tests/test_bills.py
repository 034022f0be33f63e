"""`spend` and `inspect` on bills: exact sums, whatever has been done to the file."""

import csv
import gzip
import json
import random
from datetime import date
from decimal import Decimal, localcontext

import pytest
from bills import billed, charge, codes, table

ROWS = [
    charge("1.624", 1, Tags='{"team": "a \\"b\\"", "n": 1}', ChargeDescription='two\n"lines"'),
    charge("1234.5", 13, Tags='{"team": "é"}', ServiceName="S3"),
    charge("0.000000025", 31),
    charge("-0.1", 32, ChargeCategory="Credit"),
]
TEXT = table(ROWS)


def spend(railyard, content, *flags, code=0):
    return railyard.json("spend", railyard.write("bill.csv", content), *flags, code=code)


def respelt(change, *columns, **dialect):
    return table([row | {key: change(row[key]) for key in columns} for row in ROWS], **dialect)


def dates(pattern):
    def change(text):
        return pattern.format(y=int(text[:4]), m=int(text[5:7]), d=int(text[8:10]))
    return respelt(change, "ChargePeriodStart", "ChargePeriodEnd")


def costs(change, **dialect):
    return respelt(change, "BilledCost", "EffectiveCost", **dialect)


def test_sums_by_month_kind_service_and_tag(railyard):
    [aws] = spend(railyard, TEXT)["providers"]
    assert (aws["name"], aws["currency"], aws["billed_cost"]) == ("AWS", "USD", "1236.024000025")
    assert billed(aws["months"], "month") == {"2027-03": "1236.124", "2027-04": "-0.099999975"}
    assert billed(aws["categories"]) == {"usage": "1236.124000025", "credit": "-0.1"}
    assert billed(aws["services"]) == {"S3": "1234.5", "EC2": "1.524000025"}
    team = aws["tags"][0]
    assert billed(team["values"], "value") == {"é": "1234.5", 'a "b"': "1.624"}
    assert team["untagged"]["billed_cost"] == "-0.099999975"


SAVED = {
    "gzip": gzip.compress(TEXT.encode()),
    "bom": "\ufeff" + TEXT,
    "utf-16 tabs": table(ROWS, delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "windows": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "all quoted": table(ROWS, quoting=csv.QUOTE_ALL),
    "titles": 'sep=,\n"March, 2027"\n,,\n' + TEXT + ",,,\n\n",
    "total": TEXT + "1236.02,,,Total" + "," * 11 + "\n",
    "case": TEXT.replace(TEXT.split("\n")[0], TEXT.split("\n")[0].upper()).replace("USD", "usd"),
    "joined": table(ROWS[:2]) + "\ufeff" + table([dict(reversed(r.items())) for r in ROWS[2:]]),
    "no line end": TEXT.rstrip(),
    "ragged": TEXT.replace(",NULL,us-west-2", "").replace(",us-west-2", ""),
    "decimal commas": costs(lambda text: text.replace(".", ","), delimiter=";"),
    "quoted commas": costs(lambda text: text.replace(".", ",")),
    "semicolons and points": table(ROWS, delimiter=";"),
    "scientific": costs(lambda text: f"{Decimal(text):E}"),
    "accounting": costs(lambda text: "($0.10)" if text == "-0.1" else f"${Decimal(text):,f}"),
    "american": dates("{m}/{d}/27 12:00 AM"),
    "british": dates("{d:02}/{m:02}/{y}"),
    "serial": respelt(
        lambda text: f"{(date.fromisoformat(text[:10]) - date(1899, 12, 30)).days}.25",
        "ChargePeriodStart", "ChargePeriodEnd"),
    "german": dates("{d}.{m}.{y} 00:00"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_bill_reads_like_a_clean_one(railyard, form):
    assert spend(railyard, SAVED[form])["providers"] == spend(railyard, TEXT)["providers"]


def test_sums_are_exact_and_currencies_stay_apart(railyard):
    draw = random.Random(1)
    rows = [charge(f"{draw.randint(-10**17, 10**18)}E-{draw.randint(6, 34)}",
                   BillingCurrency=draw.choice(["USD", "JPY"])) for _ in range(3000)]
    providers = spend(railyard, table(rows))["providers"]
    assert len(providers) == 2
    with localcontext() as context:
        context.prec = 80
        for each in providers:
            assert Decimal(each["billed_cost"]) == sum(
                Decimal(r["BilledCost"]) for r in rows if r["BillingCurrency"] == each["currency"])


def test_billed_and_effective_cost_differ_and_corrections_add(railyard):
    [aws] = spend(railyard, table([
        charge("1000", ChargeCategory="Purchase", EffectiveCost="0"),
        charge("0", EffectiveCost="30"),
        charge("-5", -20, ChargeClass="Correction"),
    ]))["providers"]
    assert (aws["billed_cost"], aws["effective_cost"]) == ("995", "25")
    assert billed(aws["categories"]) == {"purchase": "1000", "correction": "-5", "usage": "0"}
    assert billed(aws["months"], "month") == {"2027-02": "-5", "2027-03": "1000"}


def test_oci_and_azure_in_one_call(railyard):
    oci = railyard.write("oci.csv", (
        "lineItem/intervalUsageStart,product/service,cost/myCost,cost/currencyCode,tags/ns.team\n"
        "2027-03-01T10:00Z,COMPUTE,2.5E-9,USD,a\n"))
    azure = railyard.write("azure.csv", (
        "Date,MeterCategory,Cost,BillingCurrency,ChargeType,Tags\n"
        '3/2/2027,Storage,-4,EUR,Refund,"""team"": ""b"""\n'))
    microsoft, oracle = railyard.json("spend", oci, azure)["providers"]
    assert billed([microsoft, oracle]) == {"Microsoft": "-4", "Oracle": "0.0000000025"}
    assert microsoft["months"][0]["month"] == "2027-03" and microsoft["effective_cost"] is None
    assert billed(microsoft["categories"]) == {"refund": "-4"}
    assert [each["tags"][0]["key"] for each in (microsoft, oracle)] == ["team", "ns.team"]
    assert railyard.json("inspect", oci)["format"] == "oci-cost-report"
    assert railyard.json("inspect", azure)["format"] == "azure-cost-export"


@pytest.mark.parametrize("text, line, words", [
    (TEXT.replace("1234.5", "#####"), 4, "`BilledCost` is `#####`"),
    (TEXT.replace("1234.5", '"1234,5"').replace("1.624", "0.5"), 4, "decimal point"),
    (TEXT.replace("S3", "S,3"), 4, "16 cells"),
    (TEXT.replace("2027-03-14", "soon"), 4, "`ChargePeriodStart`"),
    (TEXT + "1236.02" + "," * 14 + "\n", 7, "`BillingCurrency` is empty"),
    (TEXT.replace("BilledCost", "Billed"), 1, "no column `BilledCost`"),
    (TEXT.replace("RegionId", "BilledCost"), 1, "more than one column"),
    ("a,b\n1,2\n", 1, "no format"),
], ids=range(8))
def test_a_fault_is_named_with_its_line(railyard, text, line, words):
    [error] = spend(railyard, text, code=2)["findings"]
    assert error["line"] == line and words in error["message"] + error["remedy"]


def test_a_date_that_reads_two_ways_is_not_guessed(railyard):
    text = table([charge("1", ChargePeriodStart="2/3/2027", ChargePeriodEnd="")])
    assert "--dates" in spend(railyard, text, code=2)["findings"][0]["remedy"]
    [aws] = spend(railyard, text, "--dates", "day-first")["providers"]
    assert aws["months"][0]["month"] == "2027-03"


def test_a_bill_cut_short_in_a_row_is_an_error(railyard):
    text = table(ROWS, quoting=csv.QUOTE_ALL)
    for cut in range(1, len(text), 7):
        if text[cut:].startswith('"us-west-2'):
            assert codes(spend(railyard, text[:cut])) == ["open-ending"]
        elif not text[:cut].endswith(('us-west-2"', 'us-west-2"\n', 'RegionId"\n')):
            assert spend(railyard, text[:cut], code=2)["findings"][0]["line"] >= 1
    assert codes(spend(railyard, gzip.compress(TEXT.encode())[:-20], code=2)) == ["cut-short"]
    assert codes(spend(railyard, "BillingCurrency,BilledCost\nUSD,12")) == ["open-ending"]


def test_charges_in_two_files_count_once(railyard):
    def both(first, second, code=0):
        return railyard.json("spend", railyard.write("a", first), railyard.write("b", second),
                             code=code)
    whole = spend(railyard, TEXT)["providers"]
    for first, second in [(TEXT, SAVED["decimal commas"]), (table(ROWS[:3]), table(ROWS[:0:-1]))]:
        result = both(first, second)
        assert result["providers"] == whole and codes(result) == ["repeated-charges"]
    parts = both(table([charge("1"), charge("1")]), table([charge("2")]))
    assert billed(parts["providers"]) == {"AWS": "4"} and codes(parts) == []
    restated = table(ROWS + [charge("9", 32)])
    assert codes(both(TEXT, restated, code=2)) == ["overlapping-bills"]


def test_names_past_the_limits_lose_no_money(railyard):
    text = table([charge("0.01", ServiceName=f"s{i}", Tags=json.dumps({"job": str(i)}))
                  for i in range(12000)])
    result = spend(railyard, text)
    [aws] = result["providers"]
    assert billed(aws["services"])["(other)"] == "20" and len(aws["services"]) == 10001
    assert billed(aws["tags"][0]["values"], "value")["(other)"] == "110"
    assert aws["billed_cost"] == "120" and set(codes(result)) == {"many-names"}
    assert len(spend(railyard, text, "--tag", "job")["providers"][0]["tags"][0]["values"]) == 12000


def test_real_bills_give_their_totals(railyard, shared):
    folder = shared / "samples" / "billing"
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        for command in ("spend", "inspect"):
            providers = railyard.json(command, folder / row["file"])["providers"]
            [seen] = [each for each in providers if each["name"] == row["provider"]]
            for key in ("currency", "rows", "billed_cost", "effective_cost", "negative_rows"):
                assert ("" if seen[key] is None else str(seen[key])) == row[key]


def test_an_empty_cost_is_not_silently_nothing(railyard):
    result = spend(railyard, table([charge("2"), charge("", 1), charge("", 2)]))
    assert billed(result["providers"]) == {"AWS": "2"}
    assert [(each["code"], each["line"]) for each in result["findings"]] == [("empty-cost", 3)]
