from pydantic import ConfigDict, with_config

from calculations import assessment


# Without a configuration of its own, it would be described differently inside each model that holds it.
@with_config(ConfigDict(extra="ignore"))
class Assessment(assessment.Assessment):
    """What a result does to a hypothesis. A bound is never a probability: see `kind`, and `summary` for the words."""

    summary: str
