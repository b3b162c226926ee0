"""Make the secrets and the tables if need be, then serve the site, with its background worker."""

import argparse
import ipaddress
import logging
import os
import socket
import threading
import time
from contextlib import nullcontext
from copy import deepcopy
from typing import Any

from django.conf import settings
from django.db import connection
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from beforehand.commands import CommandFailed
from beforehand.runtime import folders, memory, processes, startup, worker

THREADS = 4
OF_THE_REAL_SITE = [
    "DATABASE_URL",
    "BEFOREHAND_PUBLIC_URL",
    "BEFOREHAND_SECRET_KEY",
    "BEFOREHAND_MAIL_URL",
    "BEFOREHAND_TIMESTAMP_AUTHORITIES",
    "BEFOREHAND_DATACITE_REPOSITORY",
    "BEFOREHAND_DATACITE_PASSWORD",
    "BEFOREHAND_DATACITE_PREFIX",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="serve example records, from a data folder of their own")
    parser.add_argument("--port", type=_port, default=os.environ.get("BEFOREHAND_PORT") or "8000", help="default: 8000")
    parser.add_argument(
        "--host",
        type=ipaddress.ip_address,
        default="127.0.0.1",
        metavar="IP",
        help="the address to listen on; any but loopback needs BEFOREHAND_PUBLIC_URL (default: 127.0.0.1)",
    )
    parser.add_argument(
        "--processes",
        type=_count,
        default=min(os.cpu_count() or 1, 4),
        metavar="N",
        help="web processes (default: one for each core, up to 4)",
    )
    parser.add_argument("--no-worker", action="store_true", help="leave background work to `beforehand worker`")


def run(args: argparse.Namespace) -> int:
    # Settings are read from the environment, here and in each child process.
    os.environ["BEFOREHAND_PORT"] = str(args.port)
    memory.set_up_allocator()
    if args.demo:
        _keep_demo_apart()
    startup.load_django()
    if not args.host.is_loopback and not settings.IS_PUBLIC_SITE:
        raise CommandFailed(
            f"Other machines could reach {args.host}. Put a proxy with TLS in front, and set BEFOREHAND_PUBLIC_URL to "
            "its address, such as https://priors.example.org."
        )
    _check_port_is_free(args.host, args.port)
    startup.open_database()
    greeting = _prepare(args)
    connection.close()

    server = Granian(
        "beforehand.wsgi:application",
        address=str(args.host),
        port=args.port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        workers=args.processes,
        blocking_threads=THREADS,
        respawn_failed_workers=True,
        workers_kill_timeout=20,
        log_level=LogLevels.error,
        log_dictconfig=deepcopy(settings.LOGGING),
    )
    threading.Thread(target=_greet_when_ready, args=(args.host, args.port, greeting), daemon=True).start()
    with nullcontext() if args.no_worker else worker.running():
        server.serve(target_loader=_load_application, wrap_loader=False)
    return 0


def _keep_demo_apart() -> None:
    """Examples must never reach a real site's log, mail server or timestamp authority."""
    os.environ["BEFOREHAND_DATA"] = str(folders.data_folder() / "demo")
    for name in OF_THE_REAL_SITE:
        os.environ.pop(name, None)
        os.environ.pop(f"{name}_FILE", None)


def _prepare(args: argparse.Namespace) -> list[str]:
    """Returns the lines to greet the operator with."""
    from audit import signer

    greeting = [f"Beforehand is ready at {settings.SITE_URL}/"]
    if args.demo:
        from beforehand import demo

        greeting += demo.prepare()
    greeting.append(f"Data: {settings.DATA_DIR}")
    if not settings.HAS_MAIL_SERVER:
        greeting.append(f"Mail: no server is set, so messages are saved in {settings.MAIL_FOLDER}")
    if not args.no_worker:
        # So that a site that is ready has a key and a checkpoint to show.
        signer.sign_checkpoint()
    return greeting


def _load_application() -> Any:
    processes.die_with_parent()
    from django.urls import get_resolver

    from beforehand.wsgi import application

    # Import every view now, so that a process that answers /healthz is ready for any request.
    get_resolver().check()
    memory.exempt_loaded_modules()
    return application


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port: give a number from 1 to 65535")
    return int(text)


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text) >= 1):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _check_port_is_free(host: ipaddress.IPv4Address | ipaddress.IPv6Address, port: int) -> None:
    # Granian shares its port with any other Granian, so a second site would silently get half of the requests.
    try:
        socket.create_server((str(host), port), family=socket.AF_INET6 if host.version == 6 else socket.AF_INET).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise CommandFailed(f"Cannot listen on {host} port {port}: {reason}. Choose another with --port.") from error


def _greet_when_ready(host: ipaddress.IPv4Address | ipaddress.IPv6Address, port: int, lines: list[str]) -> None:
    while True:
        try:
            socket.create_connection(("localhost" if host.is_unspecified else str(host), port)).close()
        except OSError:
            time.sleep(0.1)
        else:
            if settings.IS_PUBLIC_SITE:  # whose output is collected as JSON lines
                logging.getLogger(__name__).info("%s", "\n".join(lines))
            else:
                print(*lines, sep="\n", flush=True)
            return
