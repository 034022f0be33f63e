"""Makes an OCI instance a host of the cluster: its files, its name, Slurm's key, then setup.sh.

It runs at every boot, and again after any failure.
"""

import base64
import hashlib
import ipaddress
import json
import os
import random
import shlex
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

import oci

METADATA_ADDRESS = "169.254.169.254"
WATCH_SECONDS = 60


def own_interface() -> dict[str, str]:
    request = urllib.request.Request(
        f"http://{METADATA_ADDRESS}/opc/v2/vnics/", headers={"Authorization": "Bearer Oracle"}
    )
    with urllib.request.urlopen(request, timeout=30) as reply:
        return dict(json.load(reply)[0])


def addresses(network: Any, subnet_id: str) -> dict[str, str]:
    """Every name in the subnet's DNS, with its address."""
    listed = oci.pagination.list_call_get_all_results(network.list_private_ips, subnet_id=subnet_id)
    return {ip.hostname_label.lower(): ip.ip_address for ip in listed.data if ip.hostname_label}


def take_name(network: Any, subnet_id: str, vnic_id: str, names: list[str]) -> str:
    """A pool names its members at random, and Slurm needs the names of slurm.conf.

    OCI gives a label to only one interface of a subnet, publishes it in DNS, and frees it with
    its instance. So no two nodes get one name, and a replacement finds the name that it replaces.
    """
    label = (network.get_vnic(vnic_id).data.hostname_label or "").lower()
    for name in names:
        if name.lower() == label:
            return name
    refused: dict[str, str] = {}
    while True:
        taken = addresses(network, subnet_id)
        free = [name for name in names if name.lower() not in taken and name not in refused]
        if not free:
            sys.exit(f"error: no name from {names[0]} to {names[-1]} is free. Refused: {refused}")
        name = random.choice(free)  # so that nodes that start together seldom collide
        try:
            network.update_vnic(vnic_id, oci.core.models.UpdateVnicDetails(hostname_label=name))
            return name
        except oci.exceptions.ServiceError as error:
            if error.status not in (400, 409):
                raise
            refused[name] = error.message


def write(path: Path, content: bytes, mode: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
        file.write(content)
    partial.replace(path)


def unpack(home: Path, bundle: dict[str, Any], name: str) -> None:
    for path, text in bundle["files"].items():
        write(home / path, text.encode(), 0o755 if text.startswith("#!") else 0o644)
    # Hosts take the mount targets in turn.
    hosts = [node for rack in bundle["racks"] for node in rack] + [bundle["controller"]]
    sources = bundle["shared_sources"] or [""]
    site = {
        "SHARED_SOURCE": sources[hosts.index(name) % len(sources)],
        "SHARED_TLS": "yes" if bundle["shared_tls"] else "no",
        "AGENT_SITE_OPTIONS": "--oci-auth instance_principal"
        f" --oci-compartment {bundle['compartment_id']}",
    }
    site |= {f"BUCKET_{key.upper()}": value for key, value in bundle["data_bucket"].items()}
    lines = [f"{key}={shlex.quote(value)}\n" for key, value in site.items()]
    write(home / "node/site.env", "".join(lines).encode(), 0o644)


def fetch_package(store: Any, host: dict[str, str], digest: str, path: Path) -> None:
    if path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == digest:
        return
    reply = store.get_object(host["namespace"], host["bucket"], f"railyard-{digest}.deb")
    content = reply.data.content
    if hashlib.sha256(content).hexdigest() != digest:
        sys.exit("error: railyard.deb did not arrive whole")
    write(path, content, 0o644)


def munge_key(secrets: Any, secret_id: str) -> bytes:
    content = secrets.get_secret_bundle(secret_id).data.secret_bundle_content.content
    # Hashed to a length that munge takes, however Vault encodes its bytes.
    return base64.b64encode(hashlib.sha512(content.encode()).digest())


def set_firewall(vcn_cidr: str) -> None:
    rules = [
        # Oracle's images admit only SSH. Here the security groups do that work.
        f"INPUT -s {ipaddress.ip_network(vcn_cidr)} -j ACCEPT",
        # Whoever has the instance's identity can read Slurm's key, and so become root.
        f"OUTPUT -d {METADATA_ADDRESS} -p tcp --dport 80 -m owner --uid-owner 1000-500000"
        " -m owner ! --gid-owner sudo --suppl-groups -j REJECT",
    ]
    for rule in map(str.split, rules):
        if subprocess.run(["iptables", "-w", "-C", *rule], capture_output=True).returncode:
            subprocess.run(["iptables", "-w", "-I", *rule], check=True)


def follow_nodes(network: Any, bundle: dict[str, Any]) -> None:
    """slurmctld looks names up as it starts, so it starts again when a node arrives."""
    names = {name.lower() for rack in bundle["racks"] for name in rack}
    known: set[tuple[str, str]] = set()
    while True:
        now = {item for item in addresses(network, bundle["subnet_id"]).items() if item[0] in names}
        time.sleep(WATCH_SECONDS)  # which also lets DNS catch up
        if now - known:
            print(f"{len(now)} of {len(names)} nodes have their names")
            subprocess.run(["systemctl", "restart", "slurmctld"], check=True)
            subprocess.run(["scontrol", "reconfigure"], check=False)
        known = now


def main(home: Path) -> None:
    host = json.loads((home / "boot/host.json").read_text())
    options = {
        "signer": oci.auth.signers.InstancePrincipalsSecurityTokenSigner(),
        "retry_strategy": oci.retry.DEFAULT_RETRY_STRATEGY,
    }
    network = oci.core.VirtualNetworkClient({}, **options)
    store = oci.object_storage.ObjectStorageClient({}, **options)
    secrets = oci.secrets.SecretsClient({}, **options)

    reply = store.get_object(host["namespace"], host["bucket"], "bundle.json")
    bundle = json.loads(reply.data.content)
    name = bundle["controller"]
    if host["role"] == "node":
        names = bundle["racks"][host["rack"]]
        name = take_name(network, bundle["subnet_id"], own_interface()["vnicId"], names)
    set_firewall(bundle["vcn_cidr"])
    unpack(home, bundle, name)
    if bundle["package_sha256"]:
        fetch_package(store, host, bundle["package_sha256"], home / "railyard.deb")
    write(home / "munge.base64", munge_key(secrets, bundle["munge_secret_id"]), 0o600)
    subprocess.run([home / "node/setup.sh", host["role"], name], check=True)
    if host["role"] == "controller":
        follow_nodes(network, bundle)


if __name__ == "__main__":
    main(Path(__file__).resolve().parent.parent)
