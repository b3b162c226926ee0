"""A calculation as the API and the command line return it."""

from typing import Any

from calculations import Assessment
from reports.wording import summary


def worded(assessment: Assessment, concerns: str | None) -> dict[str, Any]:
    return {**assessment, "summary": summary(assessment, concerns)}
