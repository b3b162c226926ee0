"""Writes the tables of vectors."""

import csv
import sys
from pathlib import Path

from tests.calculations.reference.oracle.papers import goodman_rows, ruberg_rows
from tests.calculations.reference.oracle.precision import mp
from tests.calculations.reference.oracle.tables import (
    bounds_from_p_rows,
    carry_forward_rows,
    decisions_rows,
    design_view_rows,
    elicitation_rows,
    estimates_rows,
    full_priors_rows,
    optimal_designs_rows,
    p_needed_rows,
    pooling_rows,
    posterior_bounds_rows,
    reported_p_rows,
    reverse_bayes_rows,
    test_statistics_rows,
)

PRINTED_DIGITS = 15
TABLES = {
    "bounds_from_p": bounds_from_p_rows,
    "test_statistics": test_statistics_rows,
    "estimates": estimates_rows,
    "reported_p": reported_p_rows,
    "posterior_bounds": posterior_bounds_rows,
    "reverse_bayes": reverse_bayes_rows,
    "p_needed": p_needed_rows,
    "design_view": design_view_rows,
    "full_priors": full_priors_rows,
    "elicitation": elicitation_rows,
    "pooling": pooling_rows,
    "carry_forward": carry_forward_rows,
    "decisions": decisions_rows,
    "optimal_designs": optimal_designs_rows,
    "seeds": lambda: [*ruberg_rows(), *goodman_rows()],
}


def _cell(value):
    if value is None:
        return ""
    if isinstance(value, (str, int)):
        return value
    return "inf" if mp.isinf(value) else mp.nstr(value, PRINTED_DIGITS)


def write_tables(folder):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in TABLES.items():
        rows = [{key: _cell(value) for key, value in row.items()} for row in table()]
        with open(folder / f"{name}.csv", "w", newline="", encoding="utf-8") as handle:
            writer = csv.DictWriter(handle, fieldnames=list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    write_tables(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent)
