"""`--ignore` and `--strict` mean one thing in `inspect`, `verify`, `audit` and `spend`."""

import re

import pytest
from acceptance_folder import AcceptanceFolder, codes
from bills import machines, table
from terraform_plans import KEY, Unknown, plan

XID = "[ 99.000001] NVRM: Xid (PCI:0000:1b:00): 63, pid=1, Row Remapper\n"


def inspect(railyard):
    return ["inspect", railyard.write("dmesg.txt", XID)], "xid-warning"


def verify(railyard):
    AcceptanceFolder(railyard).write("nodes/gpu002/dmesg.txt", XID)
    return ["verify", "design.json", "acceptance"], "xid-warning"


def audit(railyard):
    bucket = {"oci_objectstorage_bucket": {"access_type": Unknown("local.x"), "kms_key_id": KEY}}
    return ["audit", railyard.write("plan.json", plan(bucket))], "unknown-value"


def spend(railyard):
    bill = table([machines("1", 0, 10, "Big H100 box")])
    return ["spend", railyard.write("bill.csv", bill)], "gpu-hours-unknown"


@pytest.mark.parametrize("with_a_warning", [inspect, verify, audit, spend])
def test_the_flags(railyard, with_a_warning):
    words, code = with_a_warning(railyard)
    result = railyard.json(*words)
    assert (codes(result), result["ignored_findings"]) == ([code], 0)
    assert codes(railyard.json(*words, "--strict", code=4)) == [code]
    result = railyard.json(*words, "--strict", "--ignore", code)
    assert (codes(result), result["ignored_findings"]) == ([], 1)
    assert "Ignored: 1 finding." in " ".join(railyard.run(*words, "--ignore", code).stdout.split())
    assert f"`{code}`?" in railyard.run(*words, "--ignore", code[:-1], code=2).stderr


@pytest.mark.parametrize("command", ["inspect", "spend"])
def test_a_folder_in_place_of_a_file_is_named_as_such(railyard, command):
    assert "`.` is a folder" in railyard.run(command, ".", code=2).stderr


def documented_codes(page):
    """Those in the first column of each table whose heading begins with `Code`."""
    found, is_of_codes = set(), False
    for line in page.read_text().splitlines():
        is_of_codes = line.startswith("| Code |") or (is_of_codes and line.startswith("|"))
        if is_of_codes:
            found |= set(re.findall(r"`([a-z-]+)`", line.split("|")[1]))
    return found


def test_the_manual_has_the_codes_that_can_be_ignored_and_no_others(root):
    pages = [root / "docs/verify.md", *(root / "docs/check").glob("*.md")]
    listed = re.findall(r'"([a-z-]+)"', (root / "src/check/finding_codes.cpp").read_text())
    listed += re.findall(r'^    \{"([a-z-]+)", "', (root / "src/check/audit/audit.cpp").read_text(),
                         re.MULTILINE)
    assert set().union(*map(documented_codes, pages)) == set(listed)
