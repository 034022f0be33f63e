"""The frame of `verify`: coverage, names, options and the forms of its result."""

import gzip
from xml.etree import ElementTree

import pytest

import node_reports as reports
from acceptance_folder import HOSTS, AcceptanceFolder, codes, marks

NODE_CHECKS = ["gpus", "topology", "kernel", "burn-in"]
LOST = "[ 99.000001] NVRM: Xid (PCI:0000:1b:00): 79, pid=1, GPU has fallen off the bus.\n"


@pytest.fixture
def folder(railyard):
    return AcceptanceFolder(railyard)


def listing(host, gpus=8):
    return reports.smi_list(gpus, host=host)


def sign_off(railyard, code=0):
    text = railyard.run("verify", "design.json", "acceptance", code=code).stdout
    assert max(map(len, text.splitlines())) <= 100
    return [line.split() for line in text.split("Sign-off\n")[1].split("\n\n")[0].splitlines()]


def test_a_healthy_cluster_has_no_finding(railyard, folder):
    result = folder.verify("--require", ",".join(NODE_CHECKS))
    assert (result["passed"], result["findings"], marks(result)) == (True, [], {})
    assert sign_off(railyard) == [["Nodes", "Verdict", *NODE_CHECKS, "steps"]] + [
        [host] + ["pass"] * 6 for host in HOSTS]


def test_the_sign_off_of_many_nodes_groups_them_and_ends_with_the_worst(railyard):
    folder = AcceptanceFolder(railyard, [f"gpu{n:03}" for n in range(1, 25)], nodes=24)
    folder.write("nodes/gpu007/dmesg.txt", LOST)
    assert sign_off(railyard, code=4)[1:] == [
        ["gpu[001-006,008-024]"] + ["pass"] * 6,
        ["gpu007", "FAIL", "pass", "pass", "FAIL", "pass", "pass"]]


def test_evidence_of_some_nodes_is_an_error(folder):
    folder.write_all({"nodes/gpu002/topo.txt": None, "nodes/gpu003/topo.txt": None})
    result = folder.verify(code=4)
    assert codes(result) == ["partial-evidence"]
    assert "2 of the 4 nodes, and none of `gpu[002-003]`" in result["findings"][0]["message"]
    assert marks(result, "topology") == {"gpu002": "missing", "gpu003": "missing"}


def test_spares_need_evidence_too(railyard):
    result = AcceptanceFolder(railyard, spare_nodes=1).verify(code=4)
    assert (set(codes(result)), marks(result)) == ({"partial-evidence"}, {"gpu005": "missing"})


def test_absent_evidence_is_unchecked_and_fails_only_if_required(railyard, folder):
    folder.write_all({f"nodes/{host}/dmesg.txt": None for host in HOSTS})
    (folder.path / "steps.tsv").unlink()
    unchecked = folder.verify()["unchecked"]
    assert "kernel" in unchecked and not {"gpus", "steps"} & set(unchecked)
    assert codes(folder.verify("--require", "gpus")) == []
    assert codes(folder.verify("--require", "gpus", "--require", "kernel", code=4)) == ["unchecked"]
    everything = folder.verify("--require", "all", code=4)
    assert [finding["subject"] for finding in everything["findings"]] == unchecked
    assert "kernel" in folder.verify("--require", "kernle", code=2)["findings"][0]["remedy"]


def test_a_host_that_the_design_lacks_is_an_error(folder):
    folder.write("nodes/login1/nvidia-smi.xml", reports.smi_xml())
    (finding,) = folder.verify(code=4)["findings"]
    assert (finding["code"], finding["subject"]) == ("unknown-host", "login1")


def test_a_site_may_have_its_own_names_but_no_more_nodes(railyard):
    hosts = ["ash", "beech", "cedar", "elm"]
    folder = AcceptanceFolder(railyard, hosts)
    result = folder.verify()
    assert [node["name"] for node in result["nodes"]] == hosts and result["matched_by_count"]
    assert [node["design_name"] for node in result["nodes"]] == HOSTS
    text = railyard.run("verify", "design.json", "acceptance").stdout
    assert "matched by count" in " ".join(text.split())
    folder.write("nodes/cedar/dmesg.txt", LOST)
    assert marks(folder.verify(code=4)) == {"cedar": "fail"}
    folder.add_node("fir")
    result = folder.verify("--ignore", "xid-fault", code=4)
    assert (codes(result), result["findings"][0]["subject"]) == (["unknown-host"], "fir")


@pytest.mark.parametrize("first", [1, 0], ids=["in-place-of-a-node", "beside-all"])
def test_a_stranger_that_comes_first_takes_no_nodes_place(railyard, first):
    AcceptanceFolder(railyard, [])
    text = "".join(f"{host}: {line}\n" for host in ["admin", *HOSTS[first:]]
                   for line in listing(host).splitlines())
    result = railyard.json("verify", "design.json", "-", stdin=text, code=4)
    assert [(each["code"], each["subject"]) for each in result["findings"]] == [
        ("unknown-host", "admin"), ("partial-evidence", "gpus")][:1 + first]


def test_one_nodes_report_does_not_pass_for_two(folder):
    folder.write_all({f"nodes/{host}/list.txt": listing(host) for host in HOSTS})
    (folder.path / "steps.tsv").unlink()
    assert folder.verify()["findings"] == []
    (folder.path / "nodes/gpu004/list.txt").write_text(listing("gpu002"))
    result = folder.verify(code=4)
    assert codes(result) == ["gpu-repeated"]
    assert marks(result) == {"gpu002": "fail", "gpu004": "fail"}


def test_what_only_speaks_of_evidence_is_none(railyard, folder):
    manager = railyard.write(
        "gpu001.log", "[Feb 27 2025 15:10:02] [ERROR] [tid 1] NVSwitch non-fatal error 12028\n")
    for path in (folder.path / "steps.tsv", manager):
        result = railyard.json("verify", "design.json", path, code=4)
        assert codes(result)[0] == "nothing-checked" and "kernel" in result["unchecked"]
        assert "pass" not in [node["result"] for node in result["nodes"]]


def test_a_required_check_without_evidence_is_missing_on_every_node(folder):
    assert marks(folder.verify("--require", "storage", code=4)) == dict.fromkeys(HOSTS, "missing")
    (folder.path / "steps.tsv").unlink()
    assert codes(folder.verify("--require", "steps", code=4)) == ["unchecked"]


def test_strict_fails_the_node_that_has_a_warning(railyard, folder):
    folder.write("nodes/gpu002/dmesg.txt", LOST.replace("79", "63"))
    assert marks(folder.verify()) == {"gpu002": "warning"}
    result = folder.verify("--strict", "--junit", "out.xml", code=4)
    assert (result["passed"], marks(result)) == (False, {"gpu002": "fail"})
    failures = ElementTree.parse(railyard.folder / "out.xml").iter("failure")
    assert [each.get("type") for each in failures] == ["xid-warning"] * 2


def test_a_wrong_flag_is_bad_input_and_no_fault_of_the_cluster(folder):
    assert codes(folder.verify("--collective", "al_reduce", code=2)) == ["usage"]


def test_names_match_in_any_case_and_domain(railyard):
    folder = AcceptanceFolder(railyard, ["GPU001", "gpu002.example.com", "gpu003", "gpu004"])
    assert [node["name"] for node in folder.verify()["nodes"]] == HOSTS


def test_loose_files_are_known_by_their_names_and_count_once(railyard):
    AcceptanceFolder(railyard, [])
    files = [railyard.write(f"smi-{host}.txt", listing(host, 8 - (host == "gpu002")))
             for host in reversed(HOSTS)]
    assert marks(railyard.json("verify", "design.json", *files, code=4)) == {"gpu002": "fail"}
    one = railyard.write("list.txt", reports.smi_list())
    result = railyard.json("verify", "design.json", *[one] * 4, code=4)
    assert codes(result) == ["partial-evidence"] and result["matched_by_count"]


def test_ignoring_a_code_leaves_the_others(folder):
    folder.write("nodes/gpu002/dmesg.txt", LOST)
    folder.write("nodes/gpu003/burn-in.txt", reports.burn_in(elapsed=3600))
    result = folder.verify("--ignore", "xid-fault", code=4)
    assert (codes(result), result["ignored_findings"]) == (["burn-in-short"], 1)
    assert marks(result) == {"gpu003": "fail"}
    assert folder.verify("--ignore", "xid-fault", "--ignore", "burn-in-short")["passed"]


def test_a_fault_that_two_checks_see_is_one_finding(folder):
    folder.write_all({"nodes/gpu002/nvidia-smi.xml": reports.smi_xml(7),
                      "nodes/gpu002/topo.txt": reports.topology(7, beside=[*range(7), None])})
    result = folder.verify(code=4)
    assert codes(result) == ["gpu-count"]
    assert marks(result, "gpus") == marks(result, "topology") == {"gpu002": "fail"}


def test_standard_input_and_gzip(railyard, folder):
    text = "".join(f"{host}: {line}\n" for host in HOSTS
                   for line in listing(host, 8 - (host == "gpu004")).splitlines())
    piped = railyard.json("verify", "design.json", "-", stdin=text, code=4)
    assert marks(piped) == {"gpu004": "fail"}
    folder.write_all({"nodes/gpu001/dmesg.txt": None,
                      "nodes/gpu001/dmesg.txt.gz": gzip.compress(LOST.encode())})
    assert codes(folder.verify(code=4)) == ["xid-fault"]


def test_a_damaged_file_fails_its_node_and_is_bad_input_when_named(railyard, folder):
    folder.write("nodes/gpu002/nvidia-smi.xml", reports.smi_xml()[:5000])
    result = folder.verify(code=4)
    assert (codes(result), marks(result)) == (["cut-short"], {"gpu002": "fail"})
    assert codes(folder.verify("--ignore", "cut-short", code=2)) == ["usage"]
    railyard.run("verify", "design.json", folder.path / "nodes/gpu002/nvidia-smi.xml", code=2)


def test_a_foreign_file_is_never_a_pass_but_the_tools_logs_are_not_read(railyard, folder):
    folder.write("logs/gpu001/topo.txt.err", "a warning\n")
    assert folder.verify()["passed"]
    folder.write("notes.txt", "Dear supplier,\n")
    assert codes(folder.verify(code=4)) == ["unknown-format"]
    assert folder.verify("--ignore", "unknown-format")["passed"]
    railyard.run("verify", "design.json", folder.path / "notes.txt", code=2)


def test_junit_parses_back_with_hostile_names(railyard):
    hosts = ['a<b>&"c\'', "]]>\x01\x1b\uffff", "é\tx", "plain"]
    folder = AcceptanceFolder(railyard, hosts, name='R&D <"lab">')
    (folder.path / "steps.tsv").unlink()
    (folder.path / "nodes" / hosts[0] / "nvidia-smi.xml").write_text(
        reports.smi_xml(only={"product_name": "</failure>&amp;"}))
    (folder.path / "nodes/plain/topo.txt").unlink()
    result = folder.verify("--junit", "out.xml", code=4)

    root = ElementTree.parse(railyard.folder / "out.xml").getroot()
    assert root.get("name") == 'R&D <"lab">'
    for suite in root:
        assert [int(suite.get(count)) for count in ("tests", "failures", "skipped")] == [
            len(suite.findall(path)) for path in ("testcase", "*/failure", "*/skipped")]
    failures = {(case.get("classname"), case.get("name")): case.find("failure")
                for case in root.iter("testcase") if case.find("failure") is not None}
    assert set(failures) == {("gpus", "cluster"), ("gpus", hosts[0]),
                             ("topology", "cluster"), ("topology", "plain")}
    assert failures["gpus", hosts[0]].get("type") == "gpu-type"
    assert "`</failure>&amp;`" in failures["gpus", hosts[0]].text
    assert [suite.get("name") for suite in root if suite.find("*/skipped") is not None] == [
        check["name"] for check in result["checks"]
        if check["result"] in ("unchecked", "not-applicable")]


def test_junit_never_replaces_an_input(railyard, folder):
    before = (railyard.folder / "design.json").read_text()
    folder.verify("--junit", "design.json", code=2)
    assert (railyard.folder / "design.json").read_text() == before
