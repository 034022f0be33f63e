"""What `emit all` leaves beside the targets' folders, and says of them."""

import re

import pytest

OCI = {"cluster": {"offer": "BM.GPU.H100.8", "nodes": 4}}
OWNED = {"cluster": {"node": "dgx-h100", "nodes": 4}}
FOLDER = "mes fichiers/d\u00e9ploy\u00e9 \u6a21\u578b"


@pytest.mark.parametrize("spec, order", [
    (OCI, "parts rfq terraform slurm"),
    (OWNED, "parts rfq netbox switches ibsim hosts slurm"),
    ({"cluster": {"offer": "p5.48xlarge", "nodes": 4}}, "parts rfq slurm hosts"),
])
def test_the_first_page_names_every_folder_in_its_order(railyard, spec, order):
    folder, _ = railyard.emit("all", spec, FOLDER)
    text = (folder / "START-HERE.md").read_text()
    named = list(dict.fromkeys(re.findall(r"`(\w+)/", text)))
    assert named == order.split() + ["monitoring", "kubernetes"]
    assert set(named) == {path.name for path in folder.iterdir() if path.is_dir()}
    assert all((folder / path).exists() for path in re.findall(r"`(\w+/[^`]*)`", text))


def test_the_summary_counts_what_changed(railyard):
    folder, _ = railyard.emit("all", OCI, FOLDER)
    files = [path for path in folder.rglob("*") if path.is_file() and path.name[0] != "."]
    (folder / "rfq/rfq.md").unlink()
    (folder / "slurm/gres.conf").write_text("mine")
    done = railyard.run("emit", "all", "design.json", "-o", FOLDER, "--force")
    text = done.stdout
    assert text.startswith(
        f"In {FOLDER}: 1 file created, 1 replaced and {len(files) - 2} unchanged.")
    assert re.search(r"rfq +2 +1 .*\n +parts +\d +0 .*\n +netbox +skipped: the provider", text)
    assert re.findall(r"replaced  (.*)", text) == [f"{FOLDER}/slurm/gres.conf"]
    assert done.stderr == "" and max(map(len, text.splitlines())) <= 100
    assert text.endswith(f"Next: {FOLDER}/START-HERE.md gives the steps.\n")


def test_a_folder_of_an_earlier_design_is_reported_and_kept(railyard):
    def stale():
        findings = railyard.json("emit", "all", "design.json", "-o", "all")["findings"]
        assert "not-applicable" in {each["code"] for each in findings}
        return [each["subject"] for each in findings if each["code"] == "stale-folder"]

    folder, _ = railyard.emit("all", OCI)
    assert stale() == []
    railyard.emit("all", OWNED)
    assert stale() == ["all/terraform"] and (folder / "terraform/main.tf").exists()


def test_the_list_of_files_of_release_0_1_is_read_and_a_later_format_refused(railyard):
    folder, _ = railyard.emit("rfq", OCI)
    listed = "2f48c43d4a67f8a2 rfq rfq.md\n"
    (folder / "rfq.md").write_text("old")
    (folder / ".railyard-files").write_text("railyard-files 2.0\n" + listed)
    result = railyard.json("emit", "rfq", "design.json", "-o", "rfq", code=2)
    assert [each["code"] for each in result["findings"]] == ["format-version"]
    (folder / ".railyard-files").write_text("railyard-files 1.0\n" + listed)
    railyard.run("emit", "rfq", "design.json", "-o", "rfq")
    assert (folder / "rfq.md").read_text() != "old"
