"""Add sealed trials through the actions, and print their ids. Arguments: trials, hypotheses, reported, looks."""

import sys

from beforehand.runtime import startup
from benchmarks import samples

EMAIL = "researcher@example.org"


def main(count: int, hypotheses: int, reported: int, looks: int = 1) -> None:
    startup.load_django()
    from django.db import connection, transaction

    from accounts.models import User
    from audit.signer import sign_checkpoint
    from registry.actions.drafting import create_trial
    from registry.actions.results import submit_results
    from registry.actions.sealing import seal_trial
    from registry.models import Trial
    from registry.permissions import Viewer
    from tests import factories

    by = Viewer(User.objects.get(email=EMAIL))
    first = Trial.objects.count()
    for start in range(first, first + count, 100):
        with transaction.atomic():
            for number in range(start, min(start + 100, first + count)):
                trial_id = create_trial(fields=samples.trial(number, hypotheses), by=by).public_id
                seal_trial(trial_id=trial_id, fields={"data_seen": "none"}, by=by)
                if looks > 1:
                    factories.member(trial_id, by, "analyst", by)
                for look in range(1, looks + 1) if reported else ():
                    named = {"look": f"interim-{look}"} if look < looks else {}
                    results = [samples.result(key, number + looks - look) | named for key in range(reported)]
                    submit_results(trial_id=trial_id, results=results, by=by)
                print(trial_id)
    # Otherwise PostgreSQL would be vacuuming the new rows during the measurement. No real site analyses its SQLite.
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")
    sign_checkpoint()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
