"""Everything that is said about a record. Its page and its PDF both start here."""

from reports.presenter.amendments import amendment_effect
from reports.presenter.closing import interpretation
from reports.presenter.hypothesis import PresentedHypothesis, present_hypothesis
from reports.presenter.overview import Overview, overview
from reports.presenter.priors import under_own_prior

__all__ = [
    "Overview",
    "PresentedHypothesis",
    "amendment_effect",
    "interpretation",
    "overview",
    "present_hypothesis",
    "under_own_prior",
]
