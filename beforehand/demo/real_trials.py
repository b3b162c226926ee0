"""Real trials, entered from their published figures. Their priors and costs are ours, and were chosen afterwards."""

from typing import Any, NamedTuple

from registry.inputs.base import Fields


class RealTrial(NamedTuple):
    details: Fields
    # Each hypothesis, with its published result.
    findings: list[tuple[Fields, Fields]]


def _details(name: str, question: str, *, about: str, source: str, **details: Any) -> Fields:
    return {
        "title": f"{name}: {question} (illustrative priors)",
        "summary": f"{about} The results are the trial’s own, from {source}. The priors, their justifications and the "
        "costs are illustrative: they were chosen for this demonstration after the results were known, and are not the "
        "investigators’. Only some of the trial’s outcomes are entered here.",
        **details,
    }


def _hypothesis(key: str, statement: str, *, listed_in: str, why: str, **fields: Any) -> Fields:
    return {
        "key": key,
        "statement": statement,
        "role": "secondary",
        "measure": "hazard ratio",
        "scale": "ratio",
        "direction": "lower",
        "justification": f"An illustrative prior, chosen after the results were known. {why}",
        "protocol": f"The outcome is listed in {listed_in}.",
        **fields,
    }


def _result(estimate: float, low: float, high: float, p: str | None = None, **fields: Any) -> Fields:
    return {"estimate": estimate, "ci": [low, high], "p": p, **fields}


def _record(nct_id: str) -> str:
    return f"ClinicalTrials.gov record {nct_id}"


_EVEN_ODDS = "Even odds stand for a question that was thought open enough to randomise."

_sprint = {
    "listed_in": _record("NCT01206062"),
    "population": "Adults of 50 or over with raised systolic pressure and raised cardiovascular risk",
    "comparison": "A systolic target below 120 mm Hg against one below 140 mm Hg",
}
SPRINT = RealTrial(
    _details(
        "SPRINT",
        "a lower target for blood pressure",
        about="9,361 adults were assigned an intensive or a standard target for systolic blood pressure.",
        source=_record("NCT01206062"),
        phase="not_applicable",
        conditions=["Hypertension"],
        interventions=["Intensive control of systolic blood pressure"],
        sponsor="National Heart, Lung, and Blood Institute",
        outside_ids=["NCT01206062"],
        start_date="2010-10",
        primary_completion_date="2016-07",
    ),
    [
        (
            _hypothesis(
                "H1",
                "The lower target prevents major cardiovascular events",
                role="primary",
                outcome="First myocardial infarction, acute coronary syndrome, stroke, heart failure or "
                "cardiovascular death",
                prior=0.5,
                why=_EVEN_ODDS,
                consequences={
                    "action": "Recommend the lower target for people at raised risk",
                    "false_positive": "Many people take more drugs, and bear their side effects, for no gain.",
                    "false_negative": "Heart failure and deaths that could have been prevented go on.",
                    "false_positive_cost": 4,
                    "false_negative_cost": 1,
                },
                **_sprint,
            ),
            _result(0.75, 0.64, 0.89, "<0.001"),
        ),
        (
            _hypothesis(
                "H2",
                "The lower target reduces deaths from any cause",
                outcome="Death from any cause",
                prior=0.3,
                why="Many deaths have causes that blood pressure does not touch, so it is set below the prior of H1.",
                **_sprint,
            ),
            _result(0.73, 0.60, 0.90, "0.003"),
        ),
        (
            _hypothesis(
                "H3",
                "The lower target prevents dementia",
                outcome="Dementia of any cause",
                prior=0.2,
                why="Dementia develops over more years than a trial lasts, so it is set low.",
                **_sprint,
            ),
            _result(0.83, 0.67, 1.04, ".10"),
        ),
    ],
)

ACTT_1 = RealTrial(
    _details(
        "ACTT-1",
        "remdesivir for COVID-19",
        about="1,062 adults in hospital with COVID-19 were assigned remdesivir or placebo.",
        source=_record("NCT04280705"),
        phase="3",
        conditions=["COVID-19"],
        interventions=["Remdesivir"],
        sponsor="National Institute of Allergy and Infectious Diseases",
        outside_ids=["NCT04280705"],
        start_date="2020-02-21",
        primary_completion_date="2020-05-21",
    ),
    [
        (
            _hypothesis(
                "H1",
                "Remdesivir speeds recovery",
                role="primary",
                outcome="Time to recovery",
                population="Adults in hospital with COVID-19",
                comparison="Remdesivir against placebo",
                measure="recovery rate ratio",
                direction="higher",
                prior=0.5,
                why=_EVEN_ODDS,
                listed_in=_record("NCT04280705"),
                consequences={
                    "action": "Give remdesivir in hospital",
                    "false_positive": "Money and nursing time go on a useless drug, and trials of others are slowed.",
                    "false_negative": "Patients stay ill for longer while beds are scarce.",
                    "false_positive_cost": 1,
                    "false_negative_cost": 1,
                },
            ),
            _result(1.29, 1.12, 1.49, "<0.001"),
        )
    ],
)

_topcat = {
    "listed_in": _record("NCT00094302"),
    "population": "Adults with heart failure and preserved systolic function",
    "comparison": "Spironolactone against placebo",
}
TOPCAT = RealTrial(
    _details(
        "TOPCAT",
        "spironolactone for heart failure",
        about="3,445 adults with heart failure were assigned spironolactone or placebo.",
        source=_record("NCT00094302"),
        phase="3",
        conditions=["Heart failure"],
        interventions=["Spironolactone"],
        outside_ids=["NCT00094302"],
        start_date="2006-08",
        primary_completion_date="2013-06",
    ),
    [
        (
            _hypothesis(
                "H1",
                "Spironolactone prevents cardiovascular death, cardiac arrest and admission for heart failure",
                role="primary",
                outcome="First cardiovascular death, aborted cardiac arrest or admission for heart failure",
                prior=0.5,
                why=_EVEN_ODDS,
                consequences={
                    "action": "Recommend spironolactone for these patients",
                    "false_positive": "Patients risk high potassium and kidney injury for no gain.",
                    "false_negative": "A cheap treatment is passed over for a condition that has few.",
                    "false_positive_cost": 9,
                    "false_negative_cost": 1,
                },
                **_topcat,
            ),
            _result(0.89, 0.77, 1.04, "0.14"),
        ),
        (
            _hypothesis(
                "H2",
                "Spironolactone prevents admission for heart failure",
                outcome="First admission for heart failure",
                prior=0.5,
                why="It is a component of the primary outcome, so it has the same prior.",
                **_topcat,
            ),
            _result(0.83, 0.69, 0.99, "0.04"),
        ),
        (
            _hypothesis(
                "H3",
                "Spironolactone protects renal function",
                outcome="Deterioration of renal function",
                prior=0.5,
                why="The direction is ours too. It is here to show how a small p-value reads when the data point the "
                "other way.",
                **_topcat,
            ),
            _result(1.49, 1.18, 1.87, "<0.01"),
        ),
    ],
)

ANDROMEDA_SHOCK = RealTrial(
    _details(
        "ANDROMEDA-SHOCK",
        "capillary refill as the guide in septic shock",
        about="424 patients with septic shock had their resuscitation guided by capillary refill time or by lactate.",
        source="its main report, JAMA 2019;321(7):654–664",
        conditions=["Septic shock"],
        interventions=["Resuscitation guided by capillary refill time"],
    ),
    [
        (
            _hypothesis(
                "H1",
                "Following capillary refill time reduces deaths by day 28",
                role="primary",
                outcome="Death from any cause by day 28",
                population="Adults with early septic shock",
                comparison="Resuscitation guided by capillary refill time against that guided by lactate",
                effect_prior=[{"mean": 0, "sd": 0.392}],
                worthwhile=0.9,
                why="It is a normal prior on the log hazard ratio, centred on no effect, which finds benefit and harm "
                "equally likely and puts 95% of its belief between 0.46 and 2.16.",
                listed_in="the trial’s published design, doi:10.1186/s13613-018-0398-2",
                consequences={
                    "action": "Guide resuscitation by capillary refill time",
                    "false_positive": "A bedside sign replaces a blood test that served patients better.",
                    "false_negative": "A free test that saves lives goes unused.",
                    "false_positive_cost": 3,
                    "false_negative_cost": 1,
                },
            ),
            _result(0.75, 0.55, 1.02, "0.06"),
        )
    ],
)

_pioneer = {
    "listed_in": _record("NCT02692716"),
    "outcome": "First cardiovascular death, non-fatal myocardial infarction or non-fatal stroke",
    "population": "Adults with type 2 diabetes",
    "comparison": "Oral semaglutide against placebo",
}
PIONEER_6 = RealTrial(
    _details(
        "PIONEER 6",
        "the cardiovascular safety of oral semaglutide",
        about="3,183 adults with type 2 diabetes were assigned oral semaglutide or placebo. One hazard ratio answers "
        "two questions: non-inferiority and superiority.",
        source=_record("NCT02692716"),
        phase="3",
        conditions=["Type 2 diabetes"],
        interventions=["Oral semaglutide"],
        sponsor="Novo Nordisk A/S",
        outside_ids=["NCT02692716"],
        start_date="2017-01-17",
        primary_completion_date="2018-09-25",
    ),
    [
        (
            _hypothesis(
                "H1",
                "Oral semaglutide raises the hazard of major cardiovascular events by less than 80%, if at all",
                role="primary",
                design="non_inferiority",
                margin=1.8,
                effect_prior=[{"mean": 0, "sd": 0.5}],
                why="It is a wide normal on the log hazard ratio, centred on no effect. The margin is the trial’s.",
                **_pioneer,
            ),
            _result(0.79, 0.57, 1.11, "< 0.0001"),
        ),
        (
            _hypothesis(
                "H2", "Oral semaglutide prevents major cardiovascular events", prior=0.5, why=_EVEN_ODDS, **_pioneer
            ),
            _result(0.79, 0.57, 1.11, "0.1749"),
        ),
    ],
)

REAL_TRIALS = [PIONEER_6, ANDROMEDA_SHOCK, TOPCAT, ACTT_1, SPRINT]
