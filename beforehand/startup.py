"""Bringing up Django and the database for a command, with a plain sentence when either cannot start."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection, connections
from django.db.migrations.loader import MigrationLoader

from beforehand.commands import CommandFailed
from beforehand.folders import data_folder


def load_django() -> None:
    # The database, keys, mail and backups that this process writes are for their owner alone.
    os.umask(0o077)
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise CommandFailed(str(error)) from error
    except OSError as error:
        raise CommandFailed(f"Cannot use {data_folder()}: {error}. Name another folder in BEFOREHAND_DATA.") from error


def open_database() -> None:
    """Connect, and create or upgrade the tables if they are behind the code."""
    try:
        if _is_behind():
            with _migrating_alone():
                call_command("migrate", interactive=False, verbosity=0)
    except DatabaseError as error:
        raise CommandFailed(f"Cannot open the database {settings.DATABASES['default']['NAME']}: {error}") from error


def _is_behind() -> bool:
    loader = MigrationLoader(connection)
    if unknown := set(loader.applied_migrations) - set(loader.disk_migrations):
        raise CommandFailed(
            f"A later version of Beforehand has upgraded this database, with the migration {'.'.join(min(unknown))}. "
            "Run that version, or restore a backup from before the upgrade."
        )
    return not set(loader.graph.nodes) <= set(loader.applied_migrations)


@contextmanager
def _migrating_alone() -> Iterator[None]:
    """Nodes and commands that start together take turns. Either lock ends with its process."""
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "migration.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
    else:
        with closing(connections.create_connection("default")) as holder, holder.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(hashtext('beforehand migration'))")
            yield
