"""The `beforehand` command. Only the chosen command is imported, so `calc` and `verify` never load Django."""

import argparse
import os
import sys
from importlib import import_module
from typing import NamedTuple

from beforehand.commands import CommandFailed


class Command(NamedTuple):
    summary: str
    # The others need no Django, or start it themselves once they have chosen the data folder.
    needs_database: bool


COMMANDS = {
    "serve": Command("Start the site and its background worker", needs_database=False),
    "calc": Command("Assess one result, or a table of them", needs_database=False),
    "verify": Command("Check a proof bundle offline", needs_database=False),
    "token": Command("Print a new API token", needs_database=True),
    "audit": Command("Rebuild the log and compare every sealed row with it", needs_database=True),
    "rotate-key": Command("Start signing the log with a new key", needs_database=True),
    "backup": Command("Copy the database and the keys to one file, while serving", needs_database=True),
    "restore": Command("Fill an empty installation from a backup", needs_database=False),
    "secrets": Command("Make the secret key and a database password, if there are none", needs_database=False),
    "worker": Command("Run the background worker alone", needs_database=False),
}


def main() -> int:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "beforehand.settings")
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    try:
        if name in COMMANDS:
            return _run(name, sys.argv[2:])
        if name.startswith("-"):
            return _describe(sys.argv[1:])
        return _run_django_command()
    except CommandFailed as failure:
        print(failure, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _run(name: str, arguments: list[str]) -> int:
    if COMMANDS[name].needs_database:
        from beforehand import startup

        startup.load_django()
    module = import_module(f"beforehand.commands.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(f"beforehand {name}", description=module.__doc__)
    module.add_arguments(parser)
    args = parser.parse_args(arguments)
    if COMMANDS[name].needs_database:
        startup.open_database()
    return module.run(args)


def _describe(arguments: list[str]) -> int:
    from importlib.metadata import version

    parser = argparse.ArgumentParser(
        "beforehand",
        description="A registry of trial priors.",
        epilog="Django's own commands, such as migrate and check, work too: `beforehand help` lists them.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.summary)
    if parser.parse_args(arguments).version:
        print(version("beforehand"))
    else:
        parser.print_help()
    return 0


def _run_django_command() -> int:
    from django.core.management import execute_from_command_line

    from beforehand import startup

    startup.load_django()
    execute_from_command_line(["beforehand", *sys.argv[1:]])
    return 0
