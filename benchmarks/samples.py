"""Made-up trials and results, varied as real ones are, and the same for the same number."""

import math
import random
from typing import Any

CONDITIONS = ["asthma", "stroke", "sepsis", "migraine", "psoriasis", "anaemia", "glaucoma", "heart failure"]


def hypothesis(number: int) -> dict[str, Any]:
    return {
        "key": f"H{number}",
        "statement": f"Treatment lowers outcome {number} at twelve weeks",
        "justification": "Two earlier pilot studies. " * 4,
        "prior": (10 + number * 7 % 60) / 100,
        "alpha": 0.05,
        "power": 0.8,
        "scale": "ratio",
        "direction": "lower",
    }


def trial(number: int, hypotheses: int) -> dict[str, Any]:
    return {
        "title": f"Randomised trial {number} of drug against placebo in {CONDITIONS[number % len(CONDITIONS)]}",
        "summary": "A multicentre double-blind study. " * 8,
        "sponsor": "Example University",
        "phase": "234"[number % 3],
        "start_date": "2099-01",
        "hypotheses": [hypothesis(index) for index in range(hypotheses)],
    }


def result(key: int, seed: int) -> dict[str, Any]:
    """An estimate, its standard error and the p that they imply, which is what the baseline's row holds."""
    draw = random.Random(seed * 10_007 + key)
    se = round(draw.uniform(0.05, 0.2), 4)
    estimate = round(math.exp(-draw.gauss(1.5, 1.3) * se), 4)
    p = math.erfc(abs(math.log(estimate)) / se / math.sqrt(2))
    return {"hypothesis": f"H{key}", "p": p, "estimate": estimate, "se": se, "note": "Intention to treat"}


def varied_result(key: int, seed: int) -> dict[str, Any]:
    """In turn a printed interval, a t interval and counts. The last two take numerical integration."""
    draw, plain = random.Random(seed * 10_007 + key), result(key, seed)
    if key % 3 == 2:
        arms = {arm: {"events": draw.randint(0, 120), "n": draw.randint(400, 500)} for arm in ("treated", "control")}
        return {"hypothesis": f"H{key}", "arms": arms}
    ci = [round(plain["estimate"] * math.exp(side * 2 * plain["se"]), 3) for side in (-1, 1)]
    test = {"ci_df": draw.randint(20, 400)} if key % 3 else {"p": f"{plain['p']:.2g}"}
    return {"hypothesis": f"H{key}", "estimate": plain["estimate"], "ci": ci, **test}


def calculation(number: int) -> dict[str, Any]:
    both = hypothesis(number) | result(number, 1)
    return {name: both[name] for name in ("prior", "scale", "direction", "p", "estimate", "se")}


def baseline_result(key: int, seed: int, hypotheses: int) -> dict[str, Any]:
    ours = result(key, seed)
    return {
        "hypothesis": (seed * 1_000 + key) * 7 % hypotheses + 1,
        "p_value": ours["p"],
        "effect": ours["estimate"],
        "std_error": ours["se"],
        "sample_size": 240,
        "notes": ours["note"],
    }
