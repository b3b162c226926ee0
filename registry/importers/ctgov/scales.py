"""The scale of an estimate, from the free text in which ClinicalTrials.gov names it."""

import re

# A ratio in per cent has no effect at 100, and one on a log scale at 0: neither may pass for a plain ratio.
_LOGARITHM = re.compile(r"\b(?:log|ln|logarithm\w*|log\d+|logit)\b")
_PER_CENT = re.compile(r"%|percent|per cent|[x*×] ?100|100 ?[x*×]")
_RATIO = re.compile(r"\bratios?\b|\b(?:hr|or|rr|irr|gmr)$|proportional hazard|relative risk")
_DIFFERENCE = re.compile(r"\bdiff(?:erences?)?\b")
_DERIVED = re.compile(r"reduction|efficacy|\b1 ?[-−] ?|minus 1|\bchange\b|\blimit\b|\bbound\b|\bslope\b")


def scale_of(param_type: str) -> str | None:
    """“ratio” or “difference” where the words leave no doubt, otherwise None."""
    text = param_type.lower().strip()
    ratio, difference = _RATIO.search(text), _DIFFERENCE.search(text)
    if _LOGARITHM.search(text) or (ratio and difference):
        return None
    if ratio:
        return None if _PER_CENT.search(text) or _DERIVED.search(text) else "ratio"
    return "difference" if difference else None
