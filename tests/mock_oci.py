"""A stand-in for OCI on loopback: the metadata service, federation and cluster networks.

It checks the signature of every call but the metadata service's, and answers 401 to a bad one.

    with MockOci(tmp_path) as oci:
        oci.route("POST", "/20180401/metrics", lambda call: (200, {"failedMetricsCount": 0}))
        run(*oci.api_key_flags())    # or instance_flags(): each points every address at the mock
        assert oci.calls and not oci.rejected
"""

import base64
import datetime
import email.utils
import functools
import hashlib
import json
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.x509.oid import NameOID

TENANCY = "ocid1.tenancy.oc1..mock"
USER = "ocid1.user.oc1..mock"
COMPARTMENT = "ocid1.compartment.oc1..mock"
INSTANCE = "ocid1.instance.oc1.iad.mock"
PEM, DER = serialization.Encoding.PEM, serialization.Encoding.DER


@dataclass
class Call:
    method: str
    target: str
    headers: dict  # names in lower case
    body: bytes
    match: re.Match = None

    def json(self):
        return json.loads(self.body)

    def signature(self):
        return dict(re.findall(r'(\w+)="([^"]*)"', self.headers.get("authorization", "")))


def new_key():
    return rsa.generate_private_key(65537, 2048)


@functools.cache
def usual_key():
    """Making a key takes longer than most tests."""
    return new_key()


def private_pem(key, phrase=None):
    lock = serialization.BestAvailableEncryption(phrase) if phrase else serialization.NoEncryption()
    return key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, lock).decode()


def certificate(key, name, unit=None, issuer=None, alternative=None):
    """`issuer` is a certificate and its key; without one, this is an authority of its own."""
    parts = [(NameOID.COMMON_NAME, name), (NameOID.ORGANIZATIONAL_UNIT_NAME, unit)]
    subject = x509.Name([x509.NameAttribute(kind, value) for kind, value in parts if value])
    now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
    draft = x509.CertificateBuilder(issuer[0].subject if issuer else subject, subject,
                                    key.public_key(), x509.random_serial_number(), now - day,
                                    now + day)
    draft = draft.add_extension(x509.BasicConstraints(not issuer, None), True)
    if alternative:
        draft = draft.add_extension(x509.SubjectAlternativeName([alternative]), False)
    return draft.sign(issuer[1] if issuer else key, hashes.SHA256())


class LoopbackServer:
    """Serves `answer(call)`, which returns a status, a body and perhaps headers, or None to hang
    up. A route added later comes first."""

    def __init__(self, host="127.0.0.1", port=0, tls=None):
        self.routes, self.calls = [], []
        self.answering = []  # the calls that have no reply yet
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                outer.answering.append(self)
                try:
                    reply = outer.answer(Call(self.command, self.path, headers, body))
                finally:
                    outer.answering.remove(self)
                if reply:
                    self.reply(*reply)

            def reply(self, status, body, headers=None):
                data = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(status)
                for name, value in {"content-length": len(data), **(headers or {})}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PUT = do_DELETE = serve

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self.server = Server((host, port), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.port = self.server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def route(self, method, pattern, handler):
        self.routes.insert(0, (method, re.compile(pattern), handler))

    def answer(self, call):
        self.calls.append(call)
        for method, pattern, handler in self.routes:
            call.match = pattern.fullmatch(call.target.split("?")[0])
            if method == call.method and call.match:
                return handler(call)
        return 404, {"code": "NotAuthorizedOrNotFound", "message": "no such resource"}


class MockOci(LoopbackServer):
    def __init__(self, folder, **address):
        super().__init__(**address)
        self.rejected = []  # why each refused signature was refused
        self.token_lifetime = 1200
        self.sessions = {}  # each token's public key and expiry
        self.networks = {}
        self.terminated = []
        self.api_key = usual_key()
        self.key_id = f"{TENANCY}/{USER}/aa:bb"
        (folder / "oci_key.pem").write_text(private_pem(self.api_key))
        self.config = folder / "oci_config"
        self.config.write_text(f"[DEFAULT]\nuser={USER}\nfingerprint=aa:bb\ntenancy={TENANCY}\n"
                               f"region=us-ashburn-1\nkey_file={folder / 'oci_key.pem'}\n")
        self.metadata = {"instance/region": "iad", "instance/id": INSTANCE,
                         "instance/compartmentId": COMPARTMENT}
        self.certificate = None
        self.route("POST", "/v1/x509", self.federate)
        self.route("GET", "/20160918/clusterNetworks", self.list_networks)
        self.route("GET", "/20160918/clusterNetworks/([^/]+)", self.get_network)
        self.route("DELETE", "/20160918/clusterNetworks/([^/]+)", self.terminate)

    def address_flags(self):
        return ["--oci-endpoint-url", self.url, "--oci-auth-url", self.url,
                "--oci-metadata-url", f"{self.url}/opc/v2"]

    def api_key_flags(self):
        return ["--oci-config", str(self.config), *self.address_flags()]

    def instance_flags(self):
        self.rotate_certificate()
        return ["--oci-auth", "instance_principal", *self.address_flags()]

    def rotate_certificate(self):
        self.instance_key = new_key()
        self.intermediate = certificate(self.api_key, "PKISVC Identity Intermediate")
        self.certificate = certificate(self.instance_key, INSTANCE, f"opc-tenant:{TENANCY}",
                                       (self.intermediate, self.api_key))
        self.metadata |= {"identity/cert.pem": self.certificate.public_bytes(PEM).decode(),
                          "identity/key.pem": private_pem(self.instance_key),
                          "identity/intermediate.pem": self.intermediate.public_bytes(PEM).decode()}

    def answer(self, call):
        if call.target.startswith("/opc/v2/"):
            if call.headers.get("authorization") != "Bearer Oracle":
                return 401, ""
            text = self.metadata.get(call.target.removeprefix("/opc/v2/"))
            return (404, "") if text is None else (200, text)
        try:
            self.verify(call)
        except (AssertionError, KeyError, ValueError, InvalidSignature) as fault:
            self.rejected.append(f"{call.method} {call.target}: {fault!r}")
            return 401, {"code": "NotAuthenticated", "message": "the signature is not valid"}
        return super().answer(call)

    def verify(self, call):
        signature = call.signature()
        assert (signature["version"], signature["algorithm"]) == ("1", "rsa-sha256")
        needed = {"date", "(request-target)"} | (set() if call.target == "/v1/x509" else {"host"})
        if call.method in ("POST", "PUT"):
            needed |= {"content-length", "content-type", "x-content-sha256"}
            digest = base64.b64encode(hashlib.sha256(call.body).digest()).decode()
            assert call.headers["x-content-sha256"] == digest, "the body's digest"
        names = signature["headers"].split()
        assert needed <= set(names), "headers left unsigned"
        sent = email.utils.parsedate_to_datetime(call.headers["date"]).timestamp()
        assert abs(sent - time.time()) < 300, "the date"
        values = call.headers | {"(request-target)": f"{call.method.lower()} {call.target}"}
        text = "\n".join(f"{name}: {values[name]}" for name in names)
        self.key_of(call, signature["keyId"]).verify(
            base64.b64decode(signature["signature"]), text.encode(), padding.PKCS1v15(),
            hashes.SHA256())

    def key_of(self, call, key_id):
        if call.target == "/v1/x509":
            fingerprint = self.certificate.fingerprint(hashes.SHA1()).hex(":").upper()
            assert key_id == f"{TENANCY}/fed-x509/{fingerprint}", "the certificate's id"
            return self.instance_key.public_key()
        if key_id.startswith("ST$"):
            key, expires = self.sessions[key_id[3:]]
            assert time.time() < expires, "the token has expired"
            return key
        assert key_id == self.key_id, "the key's id"
        return self.api_key.public_key()

    def federate(self, call):
        body = call.json()
        given = [base64.b64decode(text, validate=True)
                 for text in (body["certificate"], *body["intermediateCertificates"])]
        if given != [self.certificate.public_bytes(DER), self.intermediate.public_bytes(DER)]:
            return 401, {"code": "NotAuthenticated", "message": "unknown certificates"}
        expires = int(time.time() + self.token_lifetime)
        claims = json.dumps({"sub": INSTANCE, "jti": f"{len(self.calls)}???>>>", "exp": expires})
        token = f"e30.{base64.urlsafe_b64encode(claims.encode()).decode().rstrip('=')}.c2ln"
        key = serialization.load_der_public_key(base64.b64decode(body["publicKey"]))
        self.sessions[token] = key, expires
        return 200, {"token": token}

    def add_network(self, name, size, tags=None):
        network = f"ocid1.clusternetwork.oc1.iad.mock{len(self.networks)}"
        self.networks[network] = {
            "id": network, "compartmentId": COMPARTMENT, "displayName": name, "etag": "v1",
            "lifecycleState": "RUNNING", "freeformTags": tags or {},
            "instancePools": [{"id": "ocid1.instancepool.oc1.iad.mock", "size": size}]}
        return network

    def list_networks(self, call):
        return 200, list(self.networks.values())

    def get_network(self, call):
        network = self.networks.get(call.match[1])
        if not network:
            return 404, {"code": "NotAuthorizedOrNotFound", "message": "no such resource"}
        body = dict(network)
        if network["lifecycleState"] == "TERMINATING":
            network["lifecycleState"] = "TERMINATED"
        return 200, body, {"etag": body.pop("etag")}

    def terminate(self, call):
        """Counts a repeat as well, so that a test sees it."""
        network = self.networks[call.match[1]]
        if call.headers.get("if-match", network["etag"]) != network["etag"]:
            return 412, {"code": "NoEtagMatch", "message": "the resource has changed"}
        self.terminated.append(network["id"])
        network["lifecycleState"] = "TERMINATING"
        return 204, ""
