from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

from audit import triggers


def _tally_earlier_records(**signal: Any) -> None:
    # Imported late, so that commands which migrate nothing start quickly.
    from registry.track_record.tallies import count_after_migrating

    count_after_migrating()


class RegistryConfig(AppConfig):
    name = "registry"

    def ready(self) -> None:
        from registry.queries import search_index, sqlite_statistics

        post_migrate.connect(search_index.install, sender=self)
        post_migrate.connect(sqlite_statistics.install, sender=self)
        post_migrate.connect(_tally_earlier_records, sender=self)
        sealed = ("event", "version", "hypothesis", "result", "outsideid", "activity")
        triggers.protect(*(f"registry_{table}" for table in sealed))
        # A sealed file can only be emptied, which is a purge. The audit finds one that the log does not account for.
        triggers.protect(
            "registry_file",
            delete_when="OLD.sealed",
            update_when="OLD.sealed AND (length(NEW.content) > 0 OR NOT NEW.sealed OR NEW.sha256 <> OLD.sha256"
            " OR NEW.trial_id <> OLD.trial_id)",
        )
        triggers.protect(
            "registry_trial",
            delete_when="OLD.status <> 'draft'",
            update_when="OLD.status <> 'draft' AND (NEW.status = 'draft' OR NEW.public_id <> OLD.public_id"
            " OR NEW.sealed_at <> OLD.sealed_at OR NEW.due_on <> OLD.due_on OR NEW.event_count < OLD.event_count)",
        )
