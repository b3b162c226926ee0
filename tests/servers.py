"""A real installation for tests: its own data folder and database, driven through the `beforehand` command."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg

CHECKOUT = Path(__file__).resolve().parent.parent
BEFOREHAND = [sys.executable, str(CHECKOUT / "manage.py")]
POSTGRES_URL = os.environ.get("DATABASE_URL", "")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=60):
    """The condition's first true value. The bound only stops a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "Gave up waiting"
        time.sleep(0.05)
    return value


@contextmanager
def new_database(server_url=POSTGRES_URL):
    """The URL of an empty PostgreSQL database, or "" where the suite runs on SQLite."""
    if not server_url:
        yield ""
        return
    name = f"beforehand_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    try:
        yield f"postgres://{urlsplit(server_url).netloc}/{name}"
    finally:
        with psycopg.connect(server_url, autocommit=True) as server:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Process:
    """A command in a process group of its own, with its output in a file."""

    def __init__(self, command, *, environment, log):
        self.log = log
        with log.open("ab") as output:
            self.popen = subprocess.Popen(
                command, env=environment, cwd=log.parent, stdout=output, stderr=output, start_new_session=True
            )

    def output(self):
        return self.log.read_text()

    def stop(self):
        """Ask it to stop, and give its exit status."""
        self.popen.terminate()
        return self.popen.wait(60)

    def kill(self):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()


class Server(Process):
    def __init__(self, command, *, port, **options):
        super().__init__(command, **options)
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)

    def peak_megabytes(self):
        """The largest peak of resident memory among its child processes, as Linux reports it."""
        children = subprocess.check_output(["pgrep", "-P", str(self.popen.pid)], text=True).split()
        lines = (line for child in children for line in Path(f"/proc/{child}/status").read_text().splitlines())
        return max(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024

    def wait_until_ready(self):
        with self.client() as client:

            def is_ready():
                assert self.popen.poll() is None, self.output()
                with suppress(httpx.TransportError):
                    return client.get("/healthz").status_code == 200

            wait_for(is_ready, 120)
        return self


class Installation:
    """Keywords are settings: RATE_LIMITS="off" sets BEFOREHAND_RATE_LIMITS. Leaving it ends its processes."""

    def __init__(self, folder, *, database_url="", program=BEFOREHAND, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.data = folder / "data"
        self.program = program
        self.processes = []
        self.environment = {
            **os.environ,
            "DJANGO_SETTINGS_MODULE": "beforehand.settings",
            "DATABASE_URL": database_url,
            "BEFOREHAND_DATA": str(self.data),
            "BEFOREHAND_RATE_LIMITS": "on",
            **{f"BEFOREHAND_{name}": str(value) for name, value in settings.items()},
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()

    def run(self, *arguments, check=True):
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=300
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def token(self, email="researcher@example.org"):
        return self.run("token", email, "--create").stdout.strip()

    def start(self, *arguments, kind=Process, **options):
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        self.processes.append(kind([*self.program, *arguments], environment=self.environment, log=log, **options))
        return self.processes[-1]

    def start_server(self, *arguments, port=None):
        port = port or free_port()
        return self.start("serve", "--port", str(port), "--processes", "1", *arguments, kind=Server, port=port)

    def serve(self, *arguments, port=None):
        return self.start_server(*arguments, port=port).wait_until_ready()


@contextmanager
def installation(folder, **settings):
    """An installation on the kind of database that the suite is running on."""
    with new_database() as url, Installation(folder, database_url=url, **settings) as site:
        yield site
