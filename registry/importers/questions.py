"""What an importer asks where it would otherwise have to guess."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from registry.errors import Fault


@dataclass(frozen=True)
class Question:
    name: str  # the field that takes the answer
    text: str
    options: Mapping[str, str]  # each answer, and its wording

    def __str__(self) -> str:
        answers = list(self.options)
        more = ", …" if len(answers) > 30 else ""
        return f"{self.text} Set “{self.name}” to one of: {', '.join(answers[:30])}{more}."


@dataclass(kw_only=True)
class Interpretation:
    """What a row or an analysis says. Its fields may be used only if it is `ready`."""

    fields: dict[str, Any] = field(default_factory=dict)
    problems: list[Fault] = field(default_factory=list)  # each points to a field
    questions: list[Question] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # what was done to the printed values
    left_out: str = ""  # why the row is not used

    @property
    def ready(self) -> bool:
        return not (self.problems or self.questions or self.left_out)

    def put(self, name: str, value: object) -> None:
        if value is not None:
            self.fields[name] = value

    def ask(self, name: str, text: str, options: Mapping[str, str]) -> None:
        if not self.asks(name):
            self.questions.append(Question(name, text, options))

    def asks(self, name: str) -> bool:
        return any(question.name == name for question in self.questions)

    def leave_out(self, why: str) -> None:
        self.left_out, self.fields, self.problems, self.questions, self.remarks = why, {}, [], [], []


@dataclass(frozen=True)
class Target:
    """What an importer must know of a registered hypothesis to read a result for it."""

    key: str
    scale: str
    direction: str
    design: str = "superiority"
    statement: str = ""


COMPARISONS = {
    "as_printed": "Treated against control, as the hypothesis is stated",
    "reversed": "Control against treated: turn it round",
}
SIDES = {"2": "Two-sided", "1": "One-sided"}
SCALES = {
    "ratio": "A ratio (no effect is 1)",
    "log_ratio": "The natural logarithm of a ratio (no effect is 0)",
    "difference": "A difference (no effect is 0)",
}
TESTS = {"no_effect": "No effect (superiority)", "margin": "A margin (non-inferiority or equivalence)"}
ADJUSTMENTS = {"none": "No: read it as printed", "adjusted": "Yes: read it as a limit for the unadjusted p-value"}
OBSERVED = {"as_predicted": "The way the hypothesis predicted", "opposite": "The opposite way"}


def scales_for(scale: str) -> dict[str, str]:
    """The ways in which an estimate may be printed for a hypothesis on this scale."""
    return {name: wording for name, wording in SCALES.items() if name.endswith(scale)}


def margin_problem(target: Target) -> str:
    return (
        f"This p-value tests a margin, and {target.key} is a superiority hypothesis. "
        "Give it the test against no effect instead."
    )
