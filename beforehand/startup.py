"""Bringing up Django and the database for a command, with a plain sentence when either cannot start."""

import os

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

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
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        where = settings.DATABASES["default"]["NAME"]
        raise CommandFailed(f"Cannot open the database {where}: {error}") from error
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", interactive=False, verbosity=0)
