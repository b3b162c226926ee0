"""The trial that is being sized: its outcome, its arms, and the test that follows from them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from calculations.inputs.claim import Claim, effect_reader
from calculations.inputs.fields import Reader
from calculations.inputs.measures import usual_name
from calculations.numerics.scales import to_analysis, to_natural
from calculations.planning import risks
from calculations.planning.power import BinomialTest, Numbers, TTest, ZTest

Outcome = Literal["mean", "hazard ratio", "risk ratio", "odds ratio", "risk difference", "proportion"]

# Any of these asks for a size.
SIZING_FIELDS = ("effect", "treated_risk", "control_risk", "sd", "size_per_arm", "allocation", "drop_out")
MOST_UNEQUAL = 100
MOST_DROP_OUT = 0.9
LARGEST_NULL_RATIO = 1000


class Patients(TypedDict):
    treated: int
    control: int | None  # None for a single arm
    total: int


@dataclass(frozen=True)
class Trial:
    """A size counts the control arm, or the only arm: its patients analysed, or its share of the events."""

    outcome: Outcome
    test: ZTest | BinomialTest
    effect: float  # on the natural scale, with its sign
    distance: float  # from the null to the effect, on the analysis scale
    treated_risk: float | None
    control_risk: float | None
    allocation: float  # treated for each control; 0 for a single arm
    drop_out: float

    @property
    def standardised_effect(self) -> float:
        if isinstance(self.test, BinomialTest):
            benchmark = self.test.benchmark
            return abs(self.test.risk - benchmark) / math.sqrt(benchmark * (1 - benchmark))
        return self.test.drift * math.sqrt(1 + 1 / self.allocation)

    @property
    def t_test(self) -> TTest | None:
        return TTest(self.test, self.allocation) if self.outcome == "mean" and isinstance(self.test, ZTest) else None

    def events(self, size: int) -> int | None:
        return int(size + _whole(size * self.allocation)) if self.outcome == "hazard ratio" else None

    def patients(self, size: int, *, enrolled: bool) -> Patients | None:
        """None for a hazard ratio with no risk to turn its events into patients."""
        if not self._has_patients:
            return None
        first, second = map(int, self._arms(float(size), self.drop_out if enrolled else 0))
        if not self.allocation:
            return {"treated": first, "control": None, "total": first}
        return {"treated": second, "control": first, "total": first + second}

    def paid_for(self, size: Numbers) -> Numbers:
        """The patients enrolled, or else the events."""
        first, second = self._arms(size, self.drop_out)
        return first + second

    @property
    def _has_patients(self) -> bool:
        return self.outcome != "hazard ratio" or self.control_risk is not None

    def _arms(self, size: Numbers, lost: float) -> tuple[Numbers, Numbers]:
        if self.outcome == "hazard ratio" and self.control_risk and self.treated_risk:
            events = size + _whole(size * self.allocation)
            size = _whole(events / (self.control_risk + self.allocation * self.treated_risk))
        return _whole(size / (1 - lost)), _whole(_whole(size * self.allocation) / (1 - lost))


def _whole(number: Numbers) -> Numbers:
    """Rounded up, though not for the noise in 63 / 0.7, which is 90."""
    return -(-number * (1 - 1e-13) // 1)


@dataclass(frozen=True)
class Given:
    """Each field that describes the trial, sound by itself."""

    measure: str
    effect: float | None
    sd: float | None
    treated_risk: float | None
    control_risk: float | None
    allocation: float | None
    drop_out: float | None

    @classmethod
    def read(cls, read: Reader, fields: Mapping[str, Any]) -> Given:
        get = fields.get
        given = cls(
            measure=usual_name(str(get("measure") or "")),
            effect=effect_reader(read, get("scale"))(get("effect"), "/effect", "The effect"),
            sd=read.positive(get("sd"), "/sd", "The standard deviation"),
            treated_risk=read.probability(get("treated_risk"), "/treated_risk", "The treated arm’s risk"),
            control_risk=read.probability(get("control_risk"), "/control_risk", "The control arm’s risk"),
            allocation=read.number(get("allocation"), "/allocation", "The allocation ratio"),
            drop_out=read.number(get("drop_out"), "/drop_out", "The drop-out"),
        )
        if given.allocation is not None and not 1 / MOST_UNEQUAL <= given.allocation <= MOST_UNEQUAL:
            message = "Give the number treated for each control, from 0.01 to 100: 2 for 2:1, and 0.5 for 1:2."
            read.fault("/allocation", message, "out_of_range")
        if given.drop_out is not None and not 0 <= given.drop_out <= MOST_DROP_OUT:
            read.fault("/drop_out", "The drop-out is a share of the patients, from 0 to 0.9 (90%).", "out_of_range")
        return given


def read_trial(read: Reader, claim: Claim, given: Given) -> Trial:
    """Raises `InvalidInput`, with any faults that the reader holds already."""
    outcome = _outcome(read, claim, given)
    read.finish()
    pointer = "/effect" if given.treated_risk is None else "/treated_risk"
    null, effect = null_of(claim), _effect(claim, given, outcome)
    distance, control = claim.sign * (effect - null), given.control_risk
    treated = to_natural(effect, claim.scale) if outcome == "proportion" else None
    if control:
        treated = risks.MEASURES[outcome].treated_risk(control, effect)
    _check_risks(read, claim, outcome, {"/control_risk": control, pointer: treated})
    if distance < 0:
        read.fault(pointer, _wrong_side(claim, given), "inconsistent")
    read.finish()

    allocation = 0 if outcome == "proportion" else given.allocation or 1
    test: ZTest | BinomialTest
    if treated and not control:
        test = BinomialTest(claim.null, treated)
    elif treated and control and outcome != "hazard ratio":
        measure = risks.MEASURES[outcome]
        test = risks.score_test(measure, treated=treated, control=control, null=null, allocation=allocation)
    else:
        # Schoenfeld: a log hazard ratio varies as if the SD were 1 and events were patients.
        test = ZTest(distance / (given.sd or 1) / math.sqrt(1 + 1 / allocation))
    # Without the noise of a logarithm and back, since it goes on into a draft.
    natural = float(f"{to_natural(effect, claim.scale):.12g}")
    treated = treated and float(f"{treated:.12g}")
    trial = Trial(outcome, test, natural, distance, treated, control, allocation, given.drop_out or 0)
    if not 1e-4 <= trial.standardised_effect <= 100:
        message = f"The effect must be between 0.0001 and 100 standard deviations away from {null_name(claim)}."
        read.fault(pointer, message, "out_of_range")
    read.finish()
    return trial


def _outcome(read: Reader, claim: Claim, given: Given) -> Outcome:
    """Which kind of trial the fields describe, with a fault for each that it lacks or cannot use."""
    named = given.measure if given.measure in risks.MEASURES else None
    has_risks = given.control_risk is not None or given.treated_risk is not None
    outcome: Any
    if claim.scale == "proportion":
        outcome = "proportion"
    elif given.sd and not has_risks:
        outcome = "mean"
    elif has_risks:
        outcome = named or f"risk {claim.scale}"
    else:
        outcome = named or ("hazard ratio" if claim.scale == "ratio" else "mean")

    if given.effect is not None and given.treated_risk is not None:
        read.fault("/treated_risk", "Give the effect or the treated arm’s risk. Each sets the other.", "inconsistent")
    elif given.effect is None and given.treated_risk is None and claim.design == "superiority":
        message = "Give the effect that the trial is designed to find: its size and assurance need it."
        read.fault("/effect", message, "missing")
    elif claim.scale is None:
        read.fault("/scale", "Say whether the effect is a ratio or a difference: no effect is 1 or 0.", "missing")
    elif claim.direction == "either":
        message = "A sample size is for a test of one direction. Say whether lower or higher is predicted."
        read.fault("/direction", message, "unsupported")
    elif outcome == "proportion":
        for name in ("control_risk", "allocation", "sd"):
            if getattr(given, name) is not None:
                read.fault(f"/{name}", "One arm against a benchmark has no use for this. Remove it.", "inconsistent")
    elif outcome != "mean":
        _check_measure(read, claim, given, outcome)
    elif not given.sd:
        message = "Give the outcome’s standard deviation, in the units of the effect; or, for risks, the control arm’s."
        read.fault("/sd", message, "missing")
    return outcome


def _check_measure(read: Reader, claim: Claim, given: Given, outcome: Outcome) -> None:
    if risks.MEASURES[outcome].scale != claim.scale:
        read.fault("/measure", f"The {outcome} is not on the scale “{claim.scale}”.", "inconsistent")
    elif given.sd:
        read.fault("/sd", "The risks set the outcome’s spread. Remove the standard deviation.", "inconsistent")
    elif given.control_risk is not None:
        if given.measure and given.measure != outcome:
            read.fault("/measure", f"With risks, the measure is one of: {', '.join(risks.MEASURES)}.", "invalid_choice")
    elif outcome != "hazard ratio" or given.treated_risk is not None:
        read.fault("/control_risk", "Give the share of the control arm who would have the outcome.", "missing")
    elif given.drop_out:
        message = "Drop-out adds patients, and not events. To count patients, give the control arm’s risk."
        read.fault("/control_risk", message, "missing")


def null_of(claim: Claim) -> float:
    """The effect that the test must exclude, on the analysis scale."""
    return claim.centre - claim.sign * (claim.margin_size or 0.0)


def null_name(claim: Claim) -> str:
    return "the margin" if claim.margin_size else "no effect" if claim.benchmark is None else "the benchmark"


def _effect(claim: Claim, given: Given, outcome: Outcome) -> float:
    """On the analysis scale, with its sign. Non-inferiority is planned for no difference unless told otherwise."""
    if given.treated_risk and given.control_risk:
        return risks.MEASURES[outcome].effect(given.treated_risk, given.control_risk)
    effect = given.treated_risk or given.effect
    if effect is None:
        return 0.0
    # "A fall of 5 mmHg" gives a size. Against a margin or a benchmark either sign makes sense, so the sign counts.
    if claim.scale == "difference" and effect > 0 and not null_of(claim):
        return claim.sign * effect
    return to_analysis(effect, claim.scale)


def _check_risks(read: Reader, claim: Claim, outcome: Outcome, arms: Mapping[str, float | None]) -> None:
    if outcome == "proportion":
        arms = {**arms, "/benchmark": claim.benchmark}
    for pointer, risk in arms.items():
        if risk is not None and not risks.NEAREST <= risk <= 1 - risks.NEAREST:
            message = f"This makes a risk of {100 * risk:.7g}%. A risk must be between 0.0001% and 99.9999%."
            read.fault(pointer, message, "out_of_range")
    pointer, size = "/margin" if claim.margin_size else "/benchmark", abs(null_of(claim))
    if outcome == "risk difference" and size > 1 - risks.NEAREST:
        read.fault(pointer, "A difference of risks is below 1. For 10 percentage points, give 0.1.", "out_of_range")
    elif outcome in ("risk ratio", "odds ratio") and size > math.log(LARGEST_NULL_RATIO):
        read.fault(pointer, "For planning, this ratio must be between 0.001 and 1,000.", "out_of_range")


def _wrong_side(claim: Claim, given: Given) -> str:
    side = "above" if claim.sign > 0 else "below"
    if null_of(claim) or claim.scale == "proportion":
        return f"With {claim.direction} predicted, the effect must be {side} {null_name(claim)}."
    if given.treated_risk:
        return f"With {claim.direction} predicted, the treated arm’s risk must be {side} the control arm’s."
    return f"With {claim.direction} predicted, the effect must be {claim.side_words(claim.sign)}."
