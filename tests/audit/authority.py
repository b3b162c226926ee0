"""A timestamp authority on loopback: `openssl ts` behind a small HTTP server, with a root and an intermediate."""

import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

CONFIG = """
[tsa]
default_tsa = local
[local]
serial = serial
signer_cert = authority.pem
signer_key = authority.key
certs = intermediate.pem
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
[req]
distinguished_name = name
[name]
[ca]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
[stamping]
extendedKeyUsage = critical, timeStamping
"""


class Authority:
    def __init__(self, folder):
        self.folder, self.root, self.requests = folder, folder / "root.pem", 0
        self.answer = self.stamp  # a test may put a faulty one in its place
        (folder / "openssl.cnf").write_text(CONFIG)
        self._certify("root", "ca")
        self._certify("intermediate", "ca", issuer="root")
        self._certify("authority", "stamping", issuer="intermediate")

    def stamp(self, query):
        (self.folder / "query").write_bytes(query)
        return 200, self.openssl("ts -reply -config openssl.cnf -queryfile query")

    def openssl(self, arguments):
        return subprocess.run(["openssl", *arguments.split()], cwd=self.folder, check=True, capture_output=True).stdout

    def _certify(self, name, extensions, issuer=None):
        signed_by = f"-CA {issuer}.pem -CAkey {issuer}.key" if issuer else ""
        self.openssl(
            "req -config openssl.cnf -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1"
            f" -subj /CN=Test-{name} -extensions {extensions} -keyout {name}.key -out {name}.pem {signed_by}"
        )


@contextmanager
def running_authority(folder):
    folder.mkdir()
    authority = Authority(folder)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            authority.requests += 1
            status, body = authority.answer(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        authority.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield authority
        finally:
            server.shutdown()
