"""Fill the baseline's database, and print its token: `python -m benchmarks.baseline.seed TRIALS`."""

import sys

import benchmarks.baseline.wsgi  # noqa: F401  Sets Django up.


def main(count: int) -> None:
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.db import connection
    from rest_framework.authtoken.models import Token

    from benchmarks import samples
    from benchmarks.baseline.models import Hypothesis, Trial

    call_command("migrate", run_syncdb=True, verbosity=0)
    user = User.objects.create(username="bench")
    plans = [samples.trial(number, 5) for number in range(count)]
    trials = Trial.objects.bulk_create(
        Trial(owner=user, title=plan["title"], summary=plan["summary"], sponsor=plan["sponsor"]) for plan in plans
    )
    Hypothesis.objects.bulk_create(
        Hypothesis(
            trial=trial,
            statement=each["statement"],
            rationale=each["justification"],
            **{name: each[name] for name in ("prior", "alpha", "power")},
        )
        for trial, plan in zip(trials, plans, strict=True)
        for each in plan["hypotheses"]
    )
    connection.cursor().execute("ANALYZE")
    print(Token.objects.create(user=user).key)


if __name__ == "__main__":
    main(int(sys.argv[1]))
