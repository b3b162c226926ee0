"""A PostgreSQL server of the test's own, which it may stop and start."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.servers import free_port

# PostgreSQL refuses to run as root.
USER = "postgres" if os.geteuid() == 0 else None


def _programs():
    on_path = shutil.which("pg_ctl")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    if not found:
        pytest.skip("PostgreSQL's server programs are not installed")
    return found[-1].parent


class Postgres:
    def __init__(self, folder, password):
        self.programs, self.folder, self.port = _programs(), folder, free_port()
        self.url = f"postgres://beforehand:{password}@127.0.0.1:{self.port}/postgres"
        (folder / "password").write_text(password)
        for path in (folder, folder / "password") if USER else ():
            shutil.chown(path, USER)
        options = ["--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--no-locale", "--wal-segsize=1"]
        self._run("initdb", "--username=beforehand", "--no-sync", *options)

    def _run(self, program, *arguments, check=True):
        command = [self.programs / program, "--pgdata=data", *arguments]
        done = subprocess.run(command, cwd=self.folder, user=USER, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", f"--options={options}", f"--log={os.devnull}")

    def stop(self, mode="immediate"):
        """An immediate stop is a crash: the next start has to replay the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}", check=False)


@contextmanager
def postgres(parent=None, *, password=None):
    # Not under pytest's folders, which the postgres user cannot enter.
    with tempfile.TemporaryDirectory(dir=parent, prefix="beforehand-postgres-") as folder:
        server = Postgres(Path(folder), password or secrets.token_hex(16))
        server.start()
        try:
            yield server
        finally:
            server.stop()
