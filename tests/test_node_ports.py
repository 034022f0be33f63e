"""`verify` on what each node says of its own ports: `ibstat`, and on RoCE `lldpctl`."""

import json

import pytest
from fabric_model import GAPS, Model
from node_reports import ibstat
from wiring import cables_of, owned

RULE = "-" * 79
RENTED = {"cluster": {"gpu": "h100-sxm", "hosting": "nebius", "nodes": 4, "spare_nodes": 0}}


def plain(neighbours):
    return f"{RULE}\nLLDP neighbors:\n{RULE}\n" + "".join(
        f"Interface:    {own}, via: LLDP, RID: 1, Time: 0 day, 01:22:55\n  Chassis:\n"
        f"    ChassisID:    mac {mac}\n    SysName:      {name}\n    SysDescr:     Some switch\n"
        f"  Port:\n    PortID:       ifname {port}\n{RULE}\n"
        for own, (mac, name, port) in neighbours.items()
    )


def keyvalue(neighbours):
    return "".join(
        f"lldp.{own}.via=LLDP\nlldp.{own}.chassis.mac={mac}\nlldp.{own}.chassis.name={name}\n"
        f"lldp.{own}.port.ifname={port}\nlldp.{own}.port.ttl=120\n"
        for own, (mac, name, port) in neighbours.items()
    )


def as_json(neighbours):
    return json.dumps({"lldp": {"interface": [
        {own: {"via": "LLDP", "chassis": {name: {"id": {"type": "mac", "value": mac}}},
               "port": {"id": {"type": "ifname", "value": port}}}}
        for own, (mac, name, port) in neighbours.items()
    ]}}, indent=2)


def as_json0(neighbours):
    return json.dumps({"lldp": [{"interface": [
        {"name": own, "via": "LLDP",
         "chassis": [{"id": [{"type": "mac", "value": mac}], "name": [{"value": name}]}],
         "port": [{"id": [{"type": "ifname", "value": port}]}]}
        for own, (mac, name, port) in neighbours.items()
    ]}]})


def verify(railyard, name, texts, *more, code=4):
    for host, text in texts.items():
        (railyard.folder / "run/nodes" / host).mkdir(parents=True, exist_ok=True)
        railyard.write(f"run/nodes/{host}/{name}", text)
    return railyard.json("verify", "design.json", "run", *more, code=code)


def summary(result):
    return [(each["code"], each["subject"]) for each in result["findings"]]


def roce_neighbours(railyard, name_of=str):
    """For each node, the neighbour on each interface, of all its Ethernet networks."""
    railyard.run("plan", railyard.write("spec.yaml", owned(40, kind="roce")), "-o", "design.json")
    hosts = {}
    for row in cables_of(railyard, "compute", "storage", "inband"):
        if not row["a_device"].startswith("gpu"):
            continue
        cage, _, leg = row["b_port"].partition("/")
        port = f"swp{cage}s{int(leg) - 1}" if leg else f"swp{cage}"
        number = int(row["a_port"][-1])
        own = f"enp{24 + 28 * number}s0np0" if row["network"] == "compute" else row["a_port"]
        mac = row["b_device"].encode().hex(":")
        hosts.setdefault(row["a_device"], {})[own] = mac, name_of(row["b_device"]), port
    return hosts


@pytest.mark.parametrize("form, name_of", [
    (plain, str), (keyvalue, str), (as_json, str), (as_json0, str), (plain, lambda _: "cumulus"),
])
def test_roce_is_checked_from_lldp(railyard, form, name_of):
    hosts = roce_neighbours(railyard, name_of)

    def check(code):
        return verify(railyard, "lldpctl.txt", {h: form(n) for h, n in hosts.items()}, code=code)

    result = check(0)
    assert result["findings"] == [] and "320 node links" in result["checks"][0]["summary"]
    own = hosts["gpu003"]
    own["enp24s0np0"], own["enp52s0np0"] = own["enp52s0np0"], own["enp24s0np0"]
    del hosts["gpu009"]["enp80s0np0"]
    assert summary(check(4)) == [
        ("missing-link", "gpu009 enp80s0np0"), ("cross-rail", "gpu003 enp24s0np0"),
    ]


def test_lldp_of_some_nodes_is_no_pass(railyard):
    hosts = roce_neighbours(railyard)
    del hosts["gpu040"]
    result = verify(railyard, "lldpctl.txt", {host: plain(each) for host, each in hosts.items()})
    assert summary(result) == [("partial-evidence", "cabling")]


def test_lldp_from_pdsh_with_a_leaf_gone(railyard):
    text = "".join(
        f"{host}: {line}\n"
        for host, neighbours in roce_neighbours(railyard).items()
        for line in plain({k: v for k, v in neighbours.items() if v[1] != "leaf002"}).splitlines()
    )
    result = railyard.json("verify", "design.json", railyard.write("all.txt", text), code=4)
    assert summary(result) == [("missing-switch", "leaf002")]


def test_a_rented_clusters_ports(railyard):
    railyard.run("plan", railyard.write("spec.yaml", RENTED), "-o", "design.json")
    sound = {f"mlx5_{number}": 400 for number in GAPS[:8]} | {"mlx5_1": 200, "mlx5_2": 0}
    nodes = {f"worker-{i}": dict(sound) for i in range(4)}

    def check(code):
        return verify(railyard, "ibstat.txt", {h: ibstat(p) for h, p in nodes.items()}, code=code)

    assert summary(check(0)) == []
    nodes["worker-1"]["mlx5_4"] = 0
    nodes["worker-2"]["mlx5_9"] = 100
    result = check(4)
    assert summary(result) == [("port-down", "worker-1"), ("link-speed", "worker-2")]
    assert "`mlx5_9` runs at 100 Gb/s" in result["findings"][1]["message"]
    assert [node["result"] for node in result["nodes"]] == ["pass", "fail", "fail", "pass"]
    nodes = {host: {device: rate // 2 for device, rate in sound.items()} for host in nodes}
    assert {code for code, _ in summary(check(4))} == {"link-speed"}


def test_ibstat_names_adapters_and_repeats_no_finding(railyard):
    model = Model.planned(railyard, owned(16))
    texts = {}
    for host in {node.split()[0] for node in model.nodes("gpu")}:
        guids = {node.split()[1]: model.guids[node] for node in model.nodes(host)}
        ports = {device: 400 * ((host, device) != ("gpu002", "mlx5_5")) for device in guids}
        texts[host] = ibstat(ports, guids=guids)
    model.names = {node: "MT4129 ConnectX7   Mellanox Technologies" for node in model.nodes("gpu")}
    model.cut(("gpu002 mlx5_5", 1))
    model.swap(("gpu007 mlx5_0", 1), ("gpu007 mlx5_7", 1))
    dump = railyard.write("dump.txt", model.ibnetdiscover())
    assert summary(verify(railyard, "ibstat.txt", texts, dump)) == [
        ("missing-link", "gpu002 mlx5_5"), ("cross-rail", "gpu007 mlx5_0"),
    ]


def test_ports_alone_do_not_pass_an_owned_fabric(railyard):
    Model.planned(railyard, owned(2))
    text = ibstat({f"mlx5_{number}": 400 for number in range(8)})
    result = verify(railyard, "ibstat.txt", {"gpu001": text, "gpu002": text})
    assert "cabling" in result["unchecked"]


@pytest.mark.parametrize("form", [ibstat, plain, as_json])
def test_a_cut_file_is_refused_or_has_less(railyard, form):
    items = {"mlx5_0": 400, "mlx5_1": 200} if form == ibstat else {
        "eth0": ("aa", "leaf1", "swp1"), "eth1": ("bb", "leaf2", "swp2"),
    }
    text, first = form(items), form(dict([next(iter(items.items()))]))
    whole = railyard.json("inspect", "-", stdin="$ the command\n" + text + "\n$ ")
    assert len(whole.get("ports") or whole["neighbours"]) == 2
    for end in range(1, len(text) - len(RULE), 7):
        # Between two items nothing shows that there were more.
        if not any(len(fewer) - len(RULE) < end <= len(fewer) + 1 for fewer in (form({}), first)):
            railyard.run("inspect", "-", stdin=text[:end], code=2)
