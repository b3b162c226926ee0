"""A test may skip for want of an outside program or of outside data, except in CI, which installs them all."""

import os

import pytest

EVERYTHING_IS_INSTALLED = bool(os.environ.get("BEFOREHAND_TEST_STRICT"))
# The one reason that holds in CI too, where the suite runs once on each database.
OTHER_DATABASE = ("Only on SQLite", "Only on PostgreSQL")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and not EVERYTHING_IS_INSTALLED and _lacks_pango(call.excinfo):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], "Skipped: PDFs need Pango, which is not installed")
    elif report.skipped and EVERYTHING_IS_INSTALLED and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith(OTHER_DATABASE):
            report.outcome = "failed"
            report.longrepr = f"Nothing may be missing in CI, but this test skipped: {reason}"
    return report


def _lacks_pango(caught):
    error = caught and caught.value
    while error:
        if isinstance(error, OSError) and "cannot load library" in str(error):
            return True
        error = error.__cause__
    return False
