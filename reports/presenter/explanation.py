"""One result, explained by Ruberg's three questions. It needs no record, so the calculator and previews use it too."""

from collections.abc import Sequence

from calculations import BOUND_CLASSES, Assessment, Claim, Finding
from calculations.assessment import Exact
from registry.inputs.hypothesis import Consequences
from reports.blocks import Block, Cell, Column, Details, Facts, Section, Table, Text, illustrated, quotes
from reports.charts import Estimate
from reports.presenter import figures
from reports.presenter.previews import effect_prior_text
from reports.presenter.technical import technical_facts
from reports.presenter.terms import viewpoints_on
from reports.wording import gist, numbers
from reports.wording.belief import WHY_HIGHER, bayes_factor, bound_sentence, effect_now, final_success, probabilities
from reports.wording.data import data_facts
from reports.wording.decision import error_chances, turning_point, verdict_sentence
from reports.wording.outcomes import Frame, Outcome, after, before, chance_of, name_of, name_with_limit, outcomes_of
from reports.wording.terms import ASSUMPTION, Voice, capitalised

DATA, BELIEF, DECISION = "What do the data say?", "What do we believe?", "What do we decide?"
# Longer words are quoted under the table of errors, which could not be read across pages.
_LONGEST_IN_A_CELL = 500
_VIEWPOINTS = {"sceptic": "A sceptic", "neutral": "A neutral reader", "enthusiast": "An enthusiast"}


def explain(
    claim: Claim,
    assessment: Assessment,
    concerns: str | None = None,
    timing: str | None = None,
    measure: str | None = None,
    consequences: Consequences | None = None,
    finding: Finding | None = None,
) -> list[Section]:
    """For a result that stands alone, with no first page above it and no appendix below."""
    voice, exact = Voice(concerns or "benefit", timing), assessment["exact"]
    row = figures.estimate_row("", assessment["data"], claim.scale)
    factor = bayes_factor(exact) if exact else ""
    opening = [f"The result {gist(assessment, voice)}.", *probabilities(assessment, voice)]
    notes = [
        factor and f"The Bayes factor for the hypothesis is {factor}.",
        bound_sentence(assessment),
        f"That supposes that {ASSUMPTION}." if assessment["log_bayes_factor_bound"] else "",
        WHY_HIGHER if exact and exact["exceeds_bound"] and assessment["log_bayes_factor_bound"] else "",
    ]
    belief = [
        Text(" ".join(opening), "lead"),
        Text(" ".join(filter(None, notes))),
        *(belief_blocks(claim, finding, assessment, voice, measure) if exact else ()),
        *_technical(assessment),
    ]
    return [
        Section(DATA, data_blocks(claim, assessment, measure, [row], with_chart=True)),
        Section(BELIEF, belief),
        Section(DECISION, decision_blocks(assessment, voice, consequences)),
    ]


def data_blocks(
    claim: Claim,
    assessment: Assessment,
    measure: str | None,
    rows: Sequence[Estimate | None],
    *,
    with_chart: bool,
    more_facts: Sequence[tuple[str, str]] = (),
) -> list[Block]:
    """Without `with_chart` the chart is folded away, since page one has drawn the same."""
    facts = Facts([*more_facts, *data_facts(assessment, measure)])
    warnings: list[Block] = [Text(warning["message"], "warning") for warning in assessment["warnings"]]
    chart = figures.estimates(claim, rows, measure)
    if with_chart:
        return [*illustrated("estimate", chart, [facts]), *warnings]
    return [facts, *warnings, *figures.folded("estimate", chart)]


def belief_blocks(
    claim: Claim, finding: Finding | None, assessment: Assessment, voice: Voice, measure: str | None
) -> list[Block]:
    if not (exact := assessment["exact"]):
        return [Text(" ".join(probabilities(assessment, voice)))]
    notes = " ".join(
        filter(None, [_sizes(claim, assessment, exact), effect_now(assessment, exact), final_success(exact, voice)])
    )
    beside: list[Block] = [_chances(assessment, exact, voice), Text(notes)]
    densities = figures.densities(claim, finding, measure) if exact["sizes"] == "effect_prior" else None
    if curve := figures.prior_curve(assessment):
        blocks = [*illustrated("priors", curve, beside), *figures.folded("densities", densities)]
    else:
        blocks = illustrated("densities", densities, beside)
    return blocks + (_viewpoints(claim, finding, assessment, voice) if finding else [])


def _sizes(claim: Claim, assessment: Assessment, exact: Exact) -> str:
    match exact["sizes"]:
        case "effect_prior":
            supposing = "If true, the effect" if claim.prior is not None else "The effect"
            return f"{supposing} was expected at {effect_prior_text(claim, with_level=True)}."
        case "planned_effect":
            return f"Effects were expected near the planned {numbers.stated_number(assessment['planned_effect'] or 0)}."
        case "past_trials":
            return "Effect sizes are taken from past trials."
        case "flat":
            return "With no prior on the effect, a flat one is used."


def _chances(assessment: Assessment, exact: Exact, voice: Voice) -> Table:
    rows = [
        [
            Cell(capitalised(name_with_limit(assessment, outcome, voice))),
            *([Cell(before(assessment, exact["before"], outcome))] if exact["before"] else []),
            Cell(after(exact, outcome)),
        ]
        for outcome in outcomes_of(assessment, exact)
    ]
    columns = [Column("Probability of", 56), *([Column("Before", 20)] if exact["before"] else []), Column("After", 24)]
    return Table("", columns, rows)


def _viewpoints(claim: Claim, finding: Finding, assessment: Assessment, voice: Voice) -> list[Block]:
    if not (views := viewpoints_on(claim, finding)):
        return []
    answers = [views["sceptic"], views["neutral"], views["enthusiast"]]
    outcomes: tuple[Outcome, ...] = ("as_predicted", "worthwhile")
    rows = [
        [Cell(capitalised(name_of(assessment, outcome, voice))), *map(Cell, map(numbers.chance, chances))]
        for outcome in outcomes
        if (chances := [chance for one in answers if (chance := chance_of(one, outcome)) is not None])
    ]
    excludes = f"The interval {'falls short of' if views['excludes_planned'] else 'reaches'} the planned effect."
    columns = [Column("Supposing some effect", 37), *(Column(name, 21) for name in _VIEWPOINTS.values())]
    return [*([Table("", columns, rows)] if rows else []), Text(excludes)]


def _technical(assessment: Assessment) -> list[Block]:
    blocks: list[Block] = [Facts(facts)] if (facts := technical_facts(assessment)) else []
    if assessment["bounds"] and assessment["log_bayes_factor_ceiling"]:
        rows = [
            [
                Cell(BOUND_CLASSES[key].name),
                Cell(BOUND_CLASSES[key].holds_for),
                Cell(numbers.factor_up(bound["log_bayes_factor"])),
                Cell(numbers.factor_down(-bound["log_bayes_factor"])),
            ]
            for key, bound in assessment["bounds"].items()
        ]
        titles = ("Bound", "Holds for", "Bayes factor, at most", "Goodman’s inverse, at least")
        blocks.append(
            Table("Against exactly no effect", list(map(Column, titles, (25, 45, 15, 15), strict=True)), rows)
        )
    return [Details("Other bounds, and technical figures", blocks)] if blocks else []


def decision_blocks(assessment: Assessment, voice: Voice, consequences: Consequences | None) -> list[Block]:
    given: Consequences = {**(consequences or {})}
    if decision := assessment["decision"]:
        given["false_positive_cost"] = decision["false_positive_cost"]
        given["false_negative_cost"] = decision["false_negative_cost"]
    event = assessment["exact"]["event"] if assessment["exact"] else None
    errors = two_errors(assessment, event, voice, given, error_chances(assessment), "Chance")
    verdict = verdict_sentence(assessment, voice)
    if not event:
        ending = Text("With no probability to weigh, there is no verdict.")
    else:
        ending = Text(
            turning_point(assessment) if verdict else f"No costs were given. {turning_point(assessment)}", lead=verdict
        )
    return [*errors, ending, *figures.folded("threshold", figures.threshold(assessment, voice))]


def two_errors(
    frame: Frame,
    event: Outcome | None,
    voice: Voice,
    given: Consequences,
    chances: tuple[str, str] | None,
    chance_title: str,
) -> list[Block]:
    """Both errors are always named, whether or not the authors described them or gave their costs."""
    truth = name_of(frame, event, voice) if event and event != "as_predicted" else ""
    errors = (
        (
            "False positive",
            f"Acting without {truth}" if truth else "Acting on a false hypothesis",
            given.get("false_positive"),
        ),
        (
            "False negative",
            f"Not acting, despite {truth}" if truth else "Not acting on a true one",
            given.get("false_negative"),
        ),
    )
    costs = given.get("false_positive_cost"), given.get("false_negative_cost")
    rows, overflow = [], []
    for index, (name, meaning, words) in enumerate(errors):
        if words and (len(words) > _LONGEST_IN_A_CELL or words.count("\n") > 8):
            overflow += quotes((f"What a {name.lower()} would do", words))
            words = None
        rows.append(
            [
                Cell(lead=name),
                Cell(words, meaning if truth else "") if words else Cell(meaning),
                *([Cell(chances[index])] if chances else []),
                *([Cell(numbers.stated_number(cost))] if (cost := costs[index]) else []),
            ]
        )
    has_words = any(words for _, _, words in errors)
    columns = [Column("Error", 16), Column("In the authors’ words" if has_words else "Meaning", 55)]
    columns += [Column(chance_title, 21)] if chances else []
    columns += [Column("Cost", 8)] if all(costs) else []
    rows = [row[: len(columns)] for row in rows]
    return [*quotes(("The action at stake", given.get("action"))), Table("", columns, rows), *overflow]
