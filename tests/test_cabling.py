"""`verify` on dumps of a designed fabric, with the mistakes and liberties of a real delivery."""

import random

import pytest
from fabric_model import FAULTS, Expected, Model, host_ends, swapped_rails, swapped_units, uplinks
from wiring import cables_of, owned

TWO_TIERS = owned(64)
THREE_TIERS = owned(90, nics=2, switch="small")
SHAPES = {
    "two tiers": TWO_TIERS,
    "three tiers": THREE_TIERS,
    "one switch": owned(4),
    "trimmed last unit": owned(33),
    "whole last unit": owned(33, last_unit="whole"),
    "2:1": owned(64, oversubscription=2),
    "top of rack": owned(20, topology="top-of-rack"),
    "fabric managers": owned(31, extra_links=4),
    "room to grow": owned(32, grow_to=128),
    "split ports": owned(20, gpu="a100-80gb", switch="qm9700"),
    "rail only": owned(20, nics=2, switch="small", topology="rail-only"),
    "planes": owned(20, nics=2, switch="small", planes=2),
}


def site_name(number):
    return f"luna-{number * 7919 % 1000:04}"


def findings(railyard, *dumps, code=4):
    files = [railyard.write(f"dump{i}.txt", dump) for i, dump in enumerate(dumps)]
    return railyard.json("verify", "design.json", *files, code=code)["findings"]


def codes(railyard, *dumps, code=4):
    return [finding["code"] for finding in findings(railyard, *dumps, code=code)]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_sound_fabric_passes_under_any_names(railyard, shape):
    model = Model.planned(railyard, SHAPES[shape])
    assert codes(railyard, model.ibnetdiscover(), model.iblinkinfo(), code=0) == []
    assert railyard.json("inspect", "dump0.txt")["findings"] == []
    changes = model.rename_switches, model.number_with_gaps, lambda: model.rename_hosts(site_name)
    for change in changes:
        change()
        assert codes(railyard, model.ibnetdiscover(), code=0) == []
    nodes = railyard.json("verify", "design.json", "dump0.txt")["nodes"]
    assert [node["name"] for node in nodes] == [site_name(i + 1) for i in range(len(nodes))]


@pytest.mark.parametrize("shape", SHAPES)
def test_other_ports_are_one_warning(railyard, shape):
    model = Model.planned(railyard, SHAPES[shape])
    model.shuffle_ports(random.Random(1))
    for change in (list, model.rename_switches, lambda: model.rename_hosts("dgx{}".format)):
        change()
        assert codes(railyard, model.ibnetdiscover(), code=0) == ["other-ports"]


@pytest.mark.parametrize("spec", [TWO_TIERS, THREE_TIERS])
@pytest.mark.parametrize("liberty", ["none", "switch names", "all names", "other ports"])
def test_one_fault_is_one_finding(railyard, spec, liberty):
    clean = Model.planned(railyard, spec)
    for seed, fault in enumerate(FAULTS):
        rng, model = random.Random(seed), clean.copy()
        if "names" in liberty:
            model.rename_switches()
            model.number_with_gaps()
        if liberty == "all names":
            model.rename_hosts(site_name)
        if liberty == "other ports":
            model.shuffle_ports(rng)
        expected = fault(model, rng)
        found = findings(railyard, model.ibnetdiscover(), model.iblinkinfo(), model.ibqueryerrors())
        if liberty == "other ports":
            assert [each["code"] for each in found] == [expected.code, "other-ports"]
        elif (spec, liberty, fault) == (THREE_TIERS, "all names", swapped_units):
            # Of two unknown hosts with two links each, either link may be the swapped one.
            assert [each["code"] for each in found] == [expected.code]
        else:
            assert len(found) == 1, found
            model.check(found[0], expected)


def test_many_faults_are_each_found(railyard):
    model, rng = Model.planned(railyard, owned(128)), random.Random(2)
    model.rename_switches()
    expected = []
    for host in rng.sample(range(1, 129), 20):
        ends = [(f"gpu{host:03} mlx5_{rail}", 1) for rail in rng.sample(range(8), 2)]
        expected.append(Expected("cross-rail", model.swap(*ends)))
    for end in rng.sample(uplinks(model), 20):
        expected.append(Expected("missing-link", [end, model.cut(end)]))
    found = {each["subject"]: each for each in findings(railyard, model.ibnetdiscover())}
    assert len(found) == 40
    for each in expected:
        node, port = min(each.ends[:2])
        model.check(found[node if " " in node else f"{node}:{port}"], each)


def test_a_fault_holds_up_only_its_nodes(railyard):
    model = Model.planned(railyard, TWO_TIERS)
    model.cut(("gpu007 mlx5_2", 1))
    model.remove("leaf012")
    dump = railyard.write("dump.txt", model.ibnetdiscover())
    result = railyard.json("verify", "design.json", dump, code=4)
    failed = [node["name"] for node in result["nodes"] if node["result"] == "fail"]
    assert failed == ["gpu007"] + [f"gpu{number:03}" for number in range(33, 65)]


def test_whole_devices_in_each_others_place(railyard):
    clean = Model.planned(railyard, TWO_TIERS)
    model = clean.copy()
    for rail in range(8):
        model.swap((f"gpu003 mlx5_{rail}", 1), (f"gpu040 mlx5_{rail}", 1))
    [found] = findings(railyard, model.ibnetdiscover())
    model.check(found, Expected("misplaced-node", [("gpu003 mlx5_0", 1), ("gpu040 mlx5_0", 1)]))
    model = clean.copy()
    model.names = {"leaf001": "leaf002", "leaf002": "leaf001"}
    assert codes(railyard, model.ibnetdiscover(), code=0) == ["wrong-name"]


def test_three_cables_in_a_ring_are_one_finding(railyard):
    model = Model.planned(railyard, TWO_TIERS)
    ends = host_ends(model)[:3]
    model.swap(*ends[:2])
    model.swap(*ends[1:])
    [found] = findings(railyard, model.ibnetdiscover())
    model.check(found, Expected("cross-rail", ends))


def test_an_extra_switch_stands_for_its_hosts(railyard):
    model = Model.planned(railyard, TWO_TIERS)
    model.join(("lab", 1), model.free_port("leaf003"))
    for port in range(2, 6):
        model.join((f"desk{port} HCA-1", 1), ("lab", port))
    [found] = findings(railyard, model.ibnetdiscover())
    model.check(found, Expected("extra-switch", [("leaf003", 200)]))


def test_a_slow_fabric_is_one_finding_that_hides_no_other(railyard):
    model = Model.planned(railyard, TWO_TIERS, "4xHDR")
    assert codes(railyard, model.ibnetdiscover()) == ["link-speed"]
    railyard.run("verify", "design.json", "dump0.txt", "--ignore", "link-speed")
    railyard.run("verify", "design.json", "ibsim/fabric.net", "--ignore", "link-speed")
    model.rates = {("leaf002", 40): "1xHDR", ("leaf003", 40): "4xEDR"}
    assert sorted(codes(railyard, model.ibnetdiscover())) == ["link-speed"] * 2 + ["link-width"]


def test_planes_come_as_several_files(railyard):
    model = Model.planned(railyard, SHAPES["planes"])

    def dumps():
        return [model.ibnetdiscover(f"p{plane}-leaf001") for plane in (1, 2)]

    assert codes(railyard, *dumps(), code=0) == []
    assert codes(railyard, "".join(dumps()), code=0) == []
    assert codes(railyard, dumps()[0]) == ["missing-subnet"]
    ends = model.swap(("gpu002 mlx5_0", 1), ("gpu002 mlx5_1", 1))
    [found] = findings(railyard, *dumps())
    model.check(found, Expected("cross-rail", ends))


def test_adapters_are_named_as_they_please(railyard):
    model = Model.planned(railyard, TWO_TIERS)
    for node in model.nodes("gpu0"):
        host, rail = node.split()[0], int(node[-1])
        if host == "gpu005":
            model.names[node] = f"{host} mlx5_{rail + 1}"
        elif host > "gpu040":
            # `openibd` counts the devices in the order of their spelling.
            model.names[node] = f"{host}.site.example HCA-{[1, 6, 7, 8, 9, 12, 3, 4][rail]}"
    assert codes(railyard, model.ibnetdiscover(), code=0) == []
    model.swap(("gpu050 mlx5_0", 1), ("gpu050 mlx5_7", 1))
    assert codes(railyard, model.ibnetdiscover()) == ["cross-rail"]


def test_the_designs_devices_tell_a_storage_adapter(railyard):
    devices = [f"mlx5_{number}" for number in (0, 3, 4, 5, 6, 9, 10, 11)]
    model = Model.planned(railyard, owned(32, deploy={"rdma_devices": devices}))
    model.names["gpu009 mlx5_3"] = "gpu009 mlx5_1"
    [found] = findings(railyard, model.ibnetdiscover())
    assert found["code"] == "misplaced-cable"
    assert "`gpu009 mlx5_1`" in found["message"] and "`gpu009 mlx5_3`" in found["message"]


def test_adapters_without_names_are_a_warning(railyard):
    model = Model.planned(railyard, TWO_TIERS)
    for some in (model.nodes("gpu01"), model.nodes(" ")):
        model.names.update({node: "MT4129 ConnectX7   Mellanox Technologies" for node in some})
        assert codes(railyard, model.ibnetdiscover(), code=0) == ["unnamed-adapters"]
    model.rename_switches()
    model.cut(("gpu020 mlx5_4", 1))
    found = findings(railyard, model.ibnetdiscover())
    assert [each["code"] for each in found] == ["missing-link", "unnamed-adapters"]
    assert found[0]["subject"] == "gpu020 mlx5_4"


def test_counters_without_a_dump_and_by_lid(railyard):
    model = Model.planned(railyard, TWO_TIERS)
    ends = [("leaf002", 3), model.ends["leaf002", 3]]
    model.errors = {ends[0]: 500}
    [found] = findings(railyard, model.ibqueryerrors())
    model.check(found, Expected("link-errors", ends[:1], ["gpu003 nic1"]))
    perfquery = (
        f"# Port counters: Lid {model.guids['leaf002']} port 3\nSymbolErrors:....3\n"
        "VL15Dropped:....900\nRcvPkts:....5\n"
    )
    [found] = findings(railyard, model.ibnetdiscover(), perfquery, code=0)
    model.check(found, Expected("link-errors", ends))
    assert found["severity"] == "warning" and "VL15" not in found["message"]


def test_inspect_only_warns_of_a_dump_of_a_part_of_the_fabric(railyard):
    dump = Model.planned(railyard, TWO_TIERS).iblinkinfo()
    part = railyard.write("part.txt", dump[:dump.index("Switch", len(dump) // 2)])
    assert [each["code"] for each in railyard.json("inspect", part)["findings"]] == ["partial-dump"]
    railyard.run("verify", "design.json", part, code=2)


def test_a_cut_or_foreign_dump_never_passes(railyard):
    other = Model.planned(railyard, THREE_TIERS)
    other.rename_switches()
    other.rename_hosts(site_name)
    model = Model.planned(railyard, owned(16))
    assert codes(railyard, other.ibnetdiscover()) == ["other-fabric"]
    swapped_rails(model, random.Random(1))
    for dump in (model.ibnetdiscover(), model.iblinkinfo()):
        for end in [*range(300, len(dump), len(dump) // 20), dump.rindex("\n", 0, -1) + 1]:
            found = findings(railyard, dump[:end], code=2)
            assert found[0]["code"] in ("cut-short", "unknown-format") and found[0]["line"] > 0


@pytest.mark.parametrize("switch, nic_rate", [("qm9700", "200G"), ("qm8700", "100G")])
def test_a_dumps_ports_and_adapters_make_a_cable_map(railyard, switch, nic_rate):
    """The leaves are split, so their uplinks' numbers have gaps."""
    spec = owned(20, gpu="a100-80gb", switch=switch, nic_rate=nic_rate)
    model = Model.planned(railyard, spec)
    model.number_with_gaps()
    rows = [
        [*(model.name(node).split() if " " in node else (node, port)), *model.ends[node, port]]
        for node, port in host_ends(model) + uplinks(model)
    ]
    lines = ["a_device,a_port,b_device,b_port"] + [",".join(map(str, row)) for row in rows]
    railyard.write("map.csv", "\n".join(lines))
    spec["cluster"]["cable_map"] = "map.csv"
    mapped = Model.planned(railyard, spec)
    assert "gpu001 mlx5_11" in mapped.nodes()
    assert codes(railyard, model.ibnetdiscover(), code=0) == []


def test_a_dump_of_the_storage_fabric_is_told_apart(railyard):
    compute = Model.planned(railyard, TWO_TIERS)
    ends = {}
    for row in cables_of(railyard, "storage"):
        pair = []
        for device, port in ((row[f"{end}_device"], row[f"{end}_port"]) for end in "ab"):
            if port.startswith("storage"):
                host = device.replace("store", "ai400x-")
                pair.append((f"{host} mlx5_{int(port[7:]) * 6 + 1}", 1))
            else:
                cage, leg = map(int, port.split("/"))
                pair.append((device, 2 * cage + leg - 2))
        ends.update([pair, pair[::-1]])
    storage = Model(ends, {}, "4xNDR")
    storage.guids = {node: guid + 0x9000 for node, guid in storage.guids.items()}
    storage.rename_switches()
    assert codes(railyard, compute.ibnetdiscover(), storage.ibnetdiscover(), code=0) == []
    assert codes(railyard, storage.ibnetdiscover()) == ["nothing-checked"]
    storage.cut(("gpu004 mlx5_7", 1))
    [found] = findings(railyard, compute.ibnetdiscover(), storage.ibnetdiscover())
    assert (found["code"], found["subject"]) == ("missing-link", "gpu004 mlx5_7")
