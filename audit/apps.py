from django.apps import AppConfig
from django.db.models.signals import post_migrate

from audit import triggers


class AuditConfig(AppConfig):
    name = "audit"

    def ready(self) -> None:
        triggers.protect("audit_entry", "audit_node", "audit_checkpoint", "audit_anchor")
        triggers.protect("audit_part", delete_when="OLD.subject = ''")
        post_migrate.connect(triggers.install, sender=self)
