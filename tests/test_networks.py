"""A design's networks: the fabric's keys, host names, addresses and cable maps."""

import json

import pytest


def spec(railyard, nodes=16, gpu="h100-sxm", **keys):
    cluster = {"gpu": gpu, "hosting": "owned", "nodes": nodes, "spare_nodes": 0, **keys}
    return railyard.write("spec.json", {"cluster": cluster})


def switches(design):
    return [tier["switches"] for tier in design["networks"]["compute"]["tiers"]]


def integrators_rows():
    """16 nodes on four leaves and two spines, with other names and ports than ours."""
    def port(index):
        return f"{index // 2 + 1}/{index % 2 + 1}"

    rows = [[f"dgx{node + 1:02}", f"mlx5_{nic}", f"L{rail % 4}", port(32 + rail // 4 * 16 + node)]
            for node in range(16) for rail, nic in enumerate([0, 3, 4, 5, 6, 9, 10, 11])]
    return rows + [[f"S{up % 2}", port(leaf * 16 + up // 2), f"L{leaf}", port(up)]
                   for leaf in range(4) for up in range(32)]


def mapped_spec(railyard, rows, header="a_device,a_port,b_device,b_port", separator=","):
    railyard.write("map.csv", "\r\n".join([header, *map(separator.join, rows)]))
    return spec(railyard, host_names="dgx[01-16]", cable_map="map.csv")


def test_half_the_nic_speed_halves_the_leaves_and_costs_less(railyard):
    full = railyard.json("plan", spec(railyard, 128))
    half = railyard.json("plan", spec(railyard, 128, fabric={"nic_rate": "200G"}))
    assert (switches(full), switches(half)) == ([32, 16], [16, 8])
    assert half["networks"]["compute"]["gbps_per_node"] == 1600
    assert half["networks"]["compute"]["bisection_gbps"] == 64 * 1600
    assert half["cost"]["commitment_usd"] < full["cost"]["commitment_usd"]


@pytest.mark.parametrize("gpu, nodes, fabric, expected", [
    ("h100-sxm", 64, {"topology": "rail-only"}, [8]),
    ("h100-sxm", 32, {"grow_to": 256}, [8, 32]),
    ("h100-sxm", 97, {}, [25, 16]),
    ("h100-sxm", 64, {"nics": 4}, [8, 4]),
    ("b300", 512, {"kind": "roce", "planes": 2, "switch": "sn5600"}, [128, 64]),
    ("gb200", 144, {}, [32, 9]),
])
def test_a_saved_design_shows_the_fabric_that_was_asked_for(railyard, gpu, nodes, fabric, expected):
    design = railyard.json("plan", spec(railyard, nodes, gpu, fabric=fabric), "-o", "design.json")
    assert switches(design) == expected
    assert railyard.json("show", "design.json", "networks")["networks"] == design["networks"]


def test_a_plan_names_each_tiers_own_switch(railyard):
    path = spec(railyard, 128, fabric={"switch": "qm9700", "spine_switch": "q3400"})
    assert "32 leaf qm9700 + 8 spine q3400" in " ".join(railyard.run("plan", path).stdout.split())


def test_shows_roce_settings_and_addresses(railyard):
    path = spec(railyard, 64, fabric={"kind": "roce"}, address_prefix="172.20.0.0/16",
                host_names=["r[1-4]n[01-15]", "a,b c", "z[9-12]"])
    text = railyard.run("show", path, "networks").stdout
    for expected in ["DSCP 26", "PFC headroom", "172.20.0.0/", "512 × /31", "r1n01 to z9"]:
        assert expected in text


@pytest.mark.parametrize("keys, reason", [
    ({"fabric": {"kind": "slingshot"}}, "no slingshot switch"),
    ({"fabric": {"nic_rate": "800G"}}, "PCIe"),
    ({"fabric": {"unit_nodes": 500}}, "cannot take 500 node links"),
    ({"fabric": {"grow_to": 500000}}, "three tiers"),
    ({"address_prefix": "10.0.0.0/26"}, "has 64"),
])
def test_an_impossible_request_exits_3_with_the_reason(railyard, keys, reason):
    answer = railyard.json("plan", spec(railyard, **keys), code=3)
    assert reason in answer["infeasible"]["reasons"][0]["message"]


@pytest.mark.parametrize("keys, code", [
    ({"host_names": "gpu[01-15]"}, "too-few-names"),
    ({"host_names": "gpu[1-999999999]"}, "bad-hostlist"),
    ({"host_names": "a[1-999]b[1-999]"}, "bad-hostlist"),
    ({"host_names": "gpu[16-1]"}, "bad-hostlist"),
    ({"host_names": "gpu[1-16"}, "bad-hostlist"),
    ({"host_names": "gpu[1-16],GPU3"}, "bad-hostlist"),
    ({"host_names": "$(id)[1-16]"}, "bad-hostlist"),
    ({"host_names": "leaf[001-016]"}, "name-taken"),
    ({"address_prefix": "10.1.0.0/8"}, "bad-prefix"),
    ({"address_prefix": "127.0.0.0/8"}, "bad-prefix"),
])
def test_refuses_bad_names_and_prefixes(railyard, keys, code):
    (finding,) = railyard.json("plan", spec(railyard, **keys), code=2)["findings"]
    assert (finding["code"], finding["subject"]) == (code, "cluster." + next(iter(keys)))


def test_a_design_keeps_its_cable_map(railyard):
    ours = railyard.json("plan", spec(railyard))["networks"]["compute"]
    path = mapped_spec(railyard, integrators_rows())
    theirs = railyard.json("plan", path, "-o", "design.json")["networks"]["compute"]
    assert theirs["tiers"] == ours["tiers"] and theirs["digest"] != ours["digest"]
    assert theirs["cable_map"]["nic_names"][-3:] == ["mlx5_9", "mlx5_10", "mlx5_11"]
    (railyard.folder / "map.csv").unlink()
    assert "L0 to L3" in railyard.run("show", "design.json", "networks").stdout


def test_a_cable_map_reads_alike_in_any_order_and_dress(railyard):
    def digest(*arguments):
        design = railyard.json("plan", mapped_spec(railyard, *arguments))
        return design["networks"]["compute"]["digest"]

    turned = [row[2:] + row[:2] for row in reversed(integrators_rows())]
    header = "\ufeffHall 2 cabling\r\nFrom Device;From Port;To Device;To Port"
    assert digest(turned, header, ";") == digest(integrators_rows())


@pytest.mark.parametrize("row, column, cell, code", [
    (1, 3, "17/1", "port-used-twice"),
    (1, 3, "33/1", "map-port"),
    (1, 3, "2-Jan", "map-port"),
    (1, 3, "02. Jan", "map-port"),
    (9, 1, "eth0", "map-port"),
    (5, 2, "L9", "map-mismatch"),
    (5, 2, "", "missing-cell"),
])
def test_names_the_line_of_a_slip_in_the_map(railyard, row, column, cell, code):
    rows = integrators_rows()
    rows[row][column] = cell
    if code == "port-used-twice":
        rows[row][2] = rows[0][2]
    finding = railyard.json("plan", mapped_spec(railyard, rows), code=2)["findings"][0]
    assert (finding["code"], finding["line"]) == (code, row + 2)


def test_a_map_must_join_every_adapter(railyard):
    def first_code(rows, code=2):
        return railyard.json("plan", mapped_spec(railyard, rows), code=code)["findings"][0]["code"]

    rows = integrators_rows()
    assert first_code(rows[1:]) == "map-incomplete"
    apart = [row for row in rows if (row[0], row[2]) not in [("S0", "L0"), ("S1", "L1")]]
    assert first_code(apart) == "unreachable"
    assert "the map has 127 cables" in railyard.run("plan", mapped_spec(railyard, rows[:-1])).stderr


def test_a_design_whose_wiring_was_edited_is_refused(railyard):
    railyard.run("plan", spec(railyard, 64), "-o", "design.json")
    design = json.loads((railyard.folder / "design.json").read_text())
    design["networks"]["compute"]["rails"] = 4
    answer = railyard.json("show", railyard.write("edited.json", design), code=2)
    assert answer["findings"][0]["code"] == "wiring-changed"
