"""Signatures, credentials and the HTTP client, through `reclaim`."""

import ipaddress
import json
import socket
import ssl
import subprocess
import threading
import time

import pytest
from cryptography import x509

from mock_oci import COMPARTMENT, PEM, Call, MockOci, certificate, new_key, private_pem
from reclaim_world import codes
from reclaim_world import saved_design_fixture, world_fixture  # noqa: F401


def assert_oracle_signs_alike(root, oci, call, key):
    """RSA PKCS #1 v1.5 has no randomness, so equal requests have equal signatures."""
    ours = call.signature()
    request = {"key": private_pem(key), "keyId": ours["keyId"], "method": call.method,
               "uri": oci.url + call.target, "body": call.body.decode(),
               "date": call.headers["date"], "names": ours["headers"].split()}
    done = subprocess.run(["node", root / "tests/oci_oracle/sign.js"], input=json.dumps(request),
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert Call("", "", json.loads(done.stdout), b"").signature() == ours


def test_oracles_package_makes_the_same_signatures(world, root):
    world.flags["--oci-cluster-network"] = "auto"
    world.run("--oci-compartment", COMPARTMENT + " é&/")
    calls = {(call.method, call.target): call for call in world.oci.calls}
    assert [method for method, _ in calls] == ["GET", "GET", "DELETE"]
    for call in calls.values():
        assert_oracle_signs_alike(root, world.oci, call, world.oci.api_key)
    world.credentials = world.oci.instance_flags()
    world.run(code=5)
    (federation,) = tokens_asked(world)
    assert_oracle_signs_alike(root, world.oci, federation, world.oci.instance_key)


def tokens_asked(world):
    return [call for call in world.oci.calls if call.target == "/v1/x509"]


def test_a_token_is_kept_and_is_renewed_when_it_is_refused(world):
    world.credentials = world.oci.instance_flags()
    world.at("verify", lambda: (world.oci.sessions.clear(), world.oci.rotate_certificate()))
    world.run()
    assert len(tokens_asked(world)) == 2 and len(world.oci.rejected) == 1


def test_a_token_is_renewed_a_minute_before_it_expires(world):
    world.credentials = world.oci.instance_flags()
    world.oci.token_lifetime = 59
    world.run()
    signed = [call for call in world.oci.calls if "clusterNetworks" in call.target]
    assert len(tokens_asked(world)) == len(signed) > 1 and not world.oci.rejected


def test_a_wrong_key_is_refused_and_explained(world):
    (world.folder / "oci_key.pem").write_text(private_pem(new_key()))
    assert "401, NotAuthenticated" in world.refuses("oci-refused", code=1)


def test_a_profile_as_people_save_it(world):
    (world.folder / "locked.pem").write_text(private_pem(world.oci.api_key, b"open = sesame"))
    text = world.oci.config.read_text() + (
        "\n# work\n[GPU]\nkey_file = ~/locked.pem # TODO\npass_phrase = open = sesame\n")
    world.oci.config.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    (world.folder / "oci_key.pem").unlink()
    world.run("--oci-profile", "GPU")
    [finding] = world.run("--oci-profile", "gpu", code=2)["findings"]
    assert "`DEFAULT` or `GPU`" in finding["remedy"]
    world.oci.config.write_text(text.replace("open =", "shut ="))
    assert codes(world.run("--oci-profile", "GPU", code=2)) == ["bad-key"]
    world.oci.config.write_text(text.replace("pass_phrase = open =", ""))
    assert codes(world.run("--oci-profile", "GPU", code=2)) == ["bad-oci-config"]
    assert "sesame" not in world.log()


@pytest.mark.parametrize("address, trusted, works",
                         [("127.0.0.1", True, True), ("127.0.0.1", False, False),
                          ("127.0.0.9", True, False)])
def test_tls_is_verified(world, address, trusted, works):
    signer, key = new_key(), new_key()
    authority = certificate(signer, "Authority")
    leaf = certificate(key, "127.0.0.1", issuer=(authority, signer),
                       alternative=x509.IPAddress(ipaddress.ip_address(address)))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(world.railyard.write(
        "server.pem", leaf.public_bytes(PEM).decode() + private_pem(key)))
    with MockOci(world.folder, tls=tls) as oci:
        oci.add_network("lab", 3)
        world.credentials = oci.api_key_flags()
        if trusted:
            world.flags["--oci-ca-file"] = world.railyard.write("ca", authority.public_bytes(PEM))
        world.run() if works else world.refuses("untrusted-host", code=1)
        assert bool(oci.calls) == works


def test_no_redirect_is_followed_and_no_proxy_is_used(world):
    world.environment |= dict.fromkeys(("http_proxy", "HTTP_PROXY", "all_proxy"), world.server.url)
    world.credentials = world.oci.instance_flags()
    world.oci.route("GET", ".*", lambda call: (307, "", {"location": world.server.url + "/moved"}))
    assert "status 307" in world.refuses("oci-refused", code=1)
    assert tokens_asked(world) and not world.server.calls


@pytest.mark.parametrize("start, more, pause, code", [
    (b"HTTP/1.1 200 OK\r\n\r\n", b"x" * 65536, 0, "too-large"),
    (b"HTTP/1.1 200 OK\r\n", b"name: " + b"x" * 4000 + b"\r\n", 0, "too-large"),
    (b"HTTP/1.1 200 OK\r\n\r\n", b"x", 0.1, "timed-out")], ids=["body", "headers", "trickle"])
def test_an_endless_reply_is_cut_off(world, start, more, pause, code):
    def babble():
        with listener.accept()[0] as connection:
            try:
                connection.sendall(start)
                while True:
                    connection.sendall(more)
                    time.sleep(pause)
            except OSError:
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=babble, daemon=True).start()
        world.credentials = ["--oci-auth", "instance_principal",
                             "--oci-endpoint-url", world.oci.url, "--oci-auth-url", world.oci.url,
                             "--oci-metadata-url", f"http://127.0.0.1:{listener.getsockname()[1]}"]
        world.refuses(code, code=1)
