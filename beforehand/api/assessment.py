from calculations import assessment


class Assessment(assessment.Assessment):
    """What a result does to a hypothesis. A bound is never a probability: see `kind`, and `summary` for the words."""

    summary: str
