"""`verify` on all that the acceptance job gathers on OCI, and on the tutorial's folder."""

import shutil
from xml.etree import ElementTree

import pytest
from acceptance_folder import codes, marks
from benchmark_logs import GIB, nccl_log
from oci_acceptance import TUTORIAL, healthy_files, node_files, save, tutorial_files

HOSTS = [f"gpu{number:03}" for number in range(1, 5)]
HEALTHY = healthy_files(HOSTS, 5)


@pytest.fixture
def verify(railyard):
    spec = {"cluster": {"hosting": "oci", "offer": "BM.GPU.H100.8", "nodes": 4, "spare_nodes": 0}}
    railyard.run("plan", railyard.write("spec.json", spec), "-o", "design.json")

    def run(files, *flags, code=4):
        shutil.rmtree(railyard.folder / "job", ignore_errors=True)
        save(files, railyard.folder / "job")
        return railyard.json("verify", "design.json", "job", *flags, code=code)

    return run


def without(part):
    return {name: text for name, text in HEALTHY.items() if part not in name}


def test_a_healthy_cluster_passes_with_all_required(verify):
    result = verify(HEALTHY, "--require", "all", "--strict", code=0)
    assert (result["findings"], marks(result), result["matched_by_count"]) == ([], {}, False)


def test_a_fault_of_the_whole_cluster_holds_every_node(railyard, verify):
    files = healthy_files(HOSTS, 1) | {"nodes/gpu002/burn-in.txt": "wanted_s 1\n"}
    result = verify(files, "--junit", "out.xml")
    assert marks(result) == dict.fromkeys(HOSTS, "held") | {"gpu002": "fail"}
    assert marks(result, "storage") == dict.fromkeys(HOSTS, "held") and not marks(result, "gpus")
    assert "the file system is at 32% of its floor" in result["checks"][-1]["summary"]  # 4 / 12.48
    (suite,) = ElementTree.parse(railyard.folder / "out.xml").findall("*[@name='storage']")
    assert (suite.get("failures"), suite.get("skipped")) == ("1", "4")
    assert marks(verify(files, "--ignore", "storage-throughput")) == {"gpu002": "fail"}


@pytest.mark.parametrize("files, code", [
    (without("storage/"), "storage-untested"),
    (without("cluster-"), "collectives-untested"),
    (without("cluster-") | {"one-gpu-each.log": nccl_log(HOSTS, {8 * GIB: 45}, gpus=1)},
     "collectives-untested"),
    (without("collectives/") | {"small.log": nccl_log(HOSTS, {1024: 0.1})}, "no-bandwidth-verdict"),
], ids=["file-system", "all-nodes", "all-gpus", "large-messages"])
def test_a_part_that_is_untested_fails_a_required_check(railyard, verify, files, code):
    assert code in codes(verify(files, code=0))
    assert "every check" not in railyard.run("verify", "design.json", "job").stdout
    findings = verify(files, "--require", "all")["findings"]
    assert ("error", code) in [(each["severity"], each["code"]) for each in findings]


def test_hosts_that_the_design_lacks_are_one_finding_over_all_checks(verify):
    result = verify(HEALTHY | node_files("login1") | node_files("login2")
                    | {"logins.log": nccl_log(["login2", "login3"], 450)})
    assert [(each["code"], each["subject"]) for each in result["findings"]] == [
        ("unknown-host", "login[1-3]")]


@pytest.mark.parametrize("name", ["fio.json", "ibstat.txt", "dcgmi-diag.json"])
def test_a_damaged_file_fails_the_node_whose_it_is_and_no_other(verify, name):
    path = f"nodes/gpu003/{name}"
    result = verify(HEALTHY | {path: HEALTHY[path][:150]})
    assert (len(result["findings"]), marks(result)) == (1, {"gpu003": "fail"})


def test_the_sign_off_fits_the_page_with_every_check(railyard):
    spec = {"cluster": {"offer": "BM.GPU.H100.8", "nodes": 30, "spare_nodes": 0}}
    hosts = [f"gpu{number:03}" for number in range(1, 31) if number % 3]
    save(healthy_files(hosts, 5), railyard.folder / "job")
    text = railyard.run("verify", railyard.write("spec.json", spec), "job", code=4).stdout
    assert "MISSING" in text and max(map(len, text.splitlines())) <= 100


def test_a_nodes_folder_names_it_from_within(railyard):
    railyard.folder = TUTORIAL / "evidence/nodes/gpu002"
    result = railyard.json("verify", TUTORIAL / "design.yaml", ".", code=4)
    assert marks(result) == {"gpu001": "missing", "gpu002": "fail"}


def test_the_tutorials_folder_has_its_one_fault(railyard):
    folder = TUTORIAL / "evidence"
    shipped = {str(path.relative_to(folder)): path.read_text()
               for path in folder.rglob("*") if path.is_file()}
    assert shipped == tutorial_files(), "run tests/oci_acceptance.py"
    assert sum(map(len, shipped.values())) < 60_000
    result = railyard.json("verify", TUTORIAL / "design.yaml", folder, "--require", "all", code=4)
    assert (codes(result), marks(result)) == (["link-speed"], {"gpu002": "fail"})
