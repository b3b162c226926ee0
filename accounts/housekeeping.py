import time

from django.utils import timezone

from accounts.models import Allowance, StoredAnswer


def sweep() -> bool:
    """The worker's duty of deleting stored answers and rate counts whose time has passed."""
    answers, _ = StoredAnswer.objects.filter(expires_at__lte=timezone.now()).delete()
    counts, _ = Allowance.objects.filter(minute__lt=time.time() // 60 - 1).delete()
    return bool(answers or counts)
