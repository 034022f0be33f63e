"""`inspect` on fabric dumps, counters and topology.conf, with no design at hand."""

import random

import pytest
from fabric_model import Model, extra_link
from wiring import owned, rows_of


@pytest.fixture(scope="module")
def clean(module_railyard):
    return Model.planned(module_railyard, owned(64))


def inspect(railyard, text, *options, code=0):
    return railyard.json("inspect", "-", *options, stdin=text, code=code)


def by_code(result):
    found = {}
    for finding in result["findings"]:
        found.setdefault(finding["code"], []).append(finding)
    return found


def test_infers_tiers_and_rails(railyard, clean):
    for dump in (clean.ibnetdiscover(), clean.iblinkinfo(), clean.net()):
        seen = inspect(railyard, dump)
        assert (seen["switches"], seen["hcas"], seen["cables"]) == (24, 512, 1024)
        assert [tier["switches"] for tier in seen["tiers"]] == [16, 8]
        assert seen["rails_per_host"] == 8 and seen["findings"] == []


def test_finds_faults_without_a_design(railyard, clean):
    model = clean.copy()
    model.swap(("gpu005 mlx5_1", 1), ("gpu005 mlx5_6", 1))
    model.cut(("gpu009 mlx5_2", 1))
    spine, _ = model.cut(("leaf004", 50))
    model.remove("leaf016")
    model.rates = {("leaf002", 40): "1xNDR", ("gpu011 mlx5_0", 1): "4xHDR"}
    model.join(("spine001", 201), ("spine001", 202))
    model.join(("leaf001", 201), ("leaf003", 201))
    for dump in (model.ibnetdiscover(), model.iblinkinfo()):
        found = by_code(inspect(railyard, dump, "--strict", code=4))
        assert {code: len(each) for code, each in found.items()} == dict.fromkeys([
            "cross-rail", "missing-link", "uneven-uplinks", "missing-switch", "link-width",
            "link-speed", "looped-link", "sideways-link",
        ], 1)
        for code, words in [
            ("cross-rail", "`gpu005` has"), ("missing-link", "none on `mlx5_2`"),
            ("uneven-uplinks", "`leaf004` has 31 of the 32"), ("uneven-uplinks", f"to {spine}"),
            ("missing-switch", "the link on `mlx5_7`"), ("link-width", "`leaf002` port 40"),
            ("link-speed", "`gpu011 mlx5_0`"),
        ]:
            assert words in found[code][0]["message"]


def test_reads_dumps_as_they_are_saved(railyard, clean):
    earlier = clean.copy()
    extra_link(earlier, random.Random(1))
    for tool in (Model.ibnetdiscover, Model.iblinkinfo):
        lines = tool(clean).splitlines(keepends=True)
        for text in [
            "Welcome\n[root@mgmt01 ~]# the command\n" + "".join(lines) + "[root@mgmt01 ~]# ",
            "".join("mgmt01: " + line for line in lines),
            "".join("[1,0]<stdout>:" + line for line in lines),
            "".join(" 0: " + line for line in lines).replace("\n", "\r\n"),
            "".join(lines[:9] + ["ibwarn: [77] mad_rpc: something\n"] + lines[9:]),
            "".join(lines).replace(" ", "\u00a0"),
            tool(earlier) + tool(clean),
        ]:
            seen = inspect(railyard, text)
            assert (seen["cables"], seen["findings"]) == (1024, [])


def test_refuses_a_port_with_two_cables(railyard):
    net = 'Switch 8 "s"\n[1] "a"[1]\n\nHca 1 "a"\n[1] "s"[2]\n'
    [found] = inspect(railyard, net, code=2)["findings"]
    assert (found["code"], found["line"]) == ("port-used-twice", 5)


def test_writes_the_topology_that_the_design_has(railyard):
    model = Model.planned(railyard, owned(90, nics=2, switch="small"))
    railyard.run("emit", "slurm", "design.json", "-o", "slurm")
    model.rename_switches()
    model.join(("login mlx5_0", 1), model.free_port("leaf001"))
    inspect(railyard, model.ibnetdiscover(), "--topology-conf", "found.conf")
    found = railyard.json("inspect", "found.conf")
    designed = railyard.json("inspect", "slurm/topology.conf")
    assert found["entries"] == designed["entries"] and found["nodes"] == 90
    assert "not on the rails: login" in (railyard.folder / "found.conf").read_text()
    railyard.run("inspect", "found.conf", "--topology-conf", "other.conf", code=2)


@pytest.mark.parametrize("text, line, words", [
    ("SwitchName=a Switches=b,c\nSwitchName=b Nodes=n1\n", 1, "`c`"),
    ("SwitchName=a Nodes=n[1-4]\nSwitchName=b Nodes=n[5-", 2, ""),
    ("SwitchName=a Nodes=n1\nSwitchName=b Nod", 2, "Key=value"),
    ("SwitchName=a Switches=b\nSwitchName=b Switches=a\n", 1, "loop"),
    ("SwitchName=a Nodes=n1\n\nswitchname=a nodes=n2\n", 3, "twice"),
])
def test_refuses_a_bad_topology(railyard, text, line, words):
    [found] = inspect(railyard, text, code=2)["findings"]
    assert found["line"] == line and words in found["message"]


def test_reads_continued_lines_and_blocks(railyard):
    text = "BlockName=a Nodes=n[1-4],\\\n n9 # one\nBlockName=b\nBlockSizes=4,8\n"
    seen = inspect(railyard, text)
    assert (seen["blocks"], seen["nodes"], seen["block_sizes"]) == (2, 5, [4, 8])


def test_counters(railyard, clean):
    model = clean.copy()
    model.errors = {("leaf001", 4): 70}
    text = model.ibqueryerrors()
    [found] = inspect(railyard, text)["findings"]
    assert found["message"] == "`leaf001` port 4 counts SymbolErrorCounter 70 (expected 0)"
    for end in range(15, text.index("ports checked"), 11):
        inspect(railyard, text[:end], code=2)
    block = "# Port counters: Lid 4 port 1\n"
    block += "SymbolErrorCounter:..0\nVL15Dropped:..0\nPortRcvPkts:..7\n"
    assert inspect(railyard, block * 2)["ports_checked"] == 2
    for end in range(1, len(block) - 1, 5):
        inspect(railyard, block[:end], code=2)


def test_samples_have_their_counts(railyard, shared):
    for row in rows_of(shared / "samples/ib/expected.csv"):
        seen = railyard.json("inspect", shared / "samples/ib" / row.pop("file"))
        assert seen["cables"] == int(row["links"]) - int(row["aggregation_links"])
        assert seen["hcas"] + seen["sharp_aggregation_nodes"] == int(row.pop("ca_records"))
        rates = row.pop("links_by_speed").replace("4x53.125", "4xHDR").replace("/4xSDR", "")
        counts = {f"{rate}:{count}" for rate, count in seen["links_by_speed"].items()}
        assert counts == set(rates.split())
        assert {key: str(seen[key]) for key in row} == row


def test_other_samples_are_read(railyard, shared):
    for name, key, count in [
        ("ib/lldpctl_sonic.json", "cables", 33),
        ("ib/lldpctl_sonic_one_neighbour.json", "cables", 1),
        ("ib/perfquery_hca.txt", "ports_checked", 1),
        ("ib/perfquery_rcv_error_details.txt", "ports_checked", 1),
        ("ib/perfquery_switch_two_ports.txt", "ports_checked", 2),
        ("slurm/topology_block.conf", "blocks", 12),
        ("slurm/topology_oci_tree.conf", "switches", 19),
        ("slurm/topology_tree_400.conf", "nodes", 400),
        ("slurm/topology_tree_large.conf", "levels", 4),
    ]:
        seen = railyard.json("inspect", shared / "samples" / name)
        assert (seen[key], seen["findings"]) == (count, [])


def test_real_fabrics(railyard, shared):
    def sample(name):
        return railyard.json("inspect", shared / f"samples/ib/ibnetdiscover_{name}")

    selene = sample("selene_compute.txt.gz")
    assert [tier["switches"] for tier in selene["tiers"]] == [204, 322, 140]
    assert selene["rails_per_host"] == 8 and set(by_code(selene)) == {"uneven-uplinks"}
    assert len(selene["short_of_uplinks"]) == 28
    storage = sample("selene_storage.txt")
    assert [tier["switches"] for tier in storage["tiers"]] == [64, 64, 32]
    assert set(by_code(storage)) == {"uneven-uplinks", "unnamed-adapters"}
    ndr = by_code(sample("ndr_dgx.txt"))
    assert set(ndr) == {"cross-rail", "missing-switch", "uneven-uplinks", "unnamed-adapters"}
    assert [each["subject"][:3] for each in ndr["cross-rail"]] == ["b08"]
