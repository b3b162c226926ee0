from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from registry.models.fields import JSONText, one_of
from registry.models.trial import Trial


class Member(models.Model):
    """One role of one person. An ended role stays, because what they could once see limits what they may declare."""

    trial = models.ForeignKey(Trial, models.CASCADE)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    role = models.TextField()
    added_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    # False while it is only an owner's word: the person has neither accepted a role here nor acted on the record.
    joined = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="role_held_once", fields=["trial", "user", "role"], condition=Q(ended_at__isnull=True)
            ),
            one_of("role", "member", "owner", "editor", "analyst"),
        ]


class Invitation(models.Model):
    trial = models.ForeignKey(Trial, models.CASCADE)
    email = models.EmailField(db_index=True)
    role = models.TextField()
    token_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class ReviewerLink(models.Model):
    trial = models.ForeignKey(Trial, models.CASCADE)
    label = models.TextField()
    nameless = models.BooleanField()
    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)


class Activity(models.Model):
    """Changes that stay outside the log: drafts, members, links and tokens. It names people by number alone."""

    record = models.CharField(max_length=12, db_index=True)  # a trial's public id; empty for an account's own acts
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, db_index=False)
    what = models.TextField()
    details = JSONText(default=dict)
