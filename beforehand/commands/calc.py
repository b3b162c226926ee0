"""Assess one result from the options, or every row of a table. Nothing is stored."""

import argparse
import json
import re
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson

from beforehand.commands import CommandFailed
from beforehand.runtime.terminal import printable, until_the_reader_leaves
from beforehand.runtime.text_files import read_text
from registry.errors import FieldError, Invalid, RegistryError
from registry.inputs.base import Fields, field_at
from registry.inputs.hypothesis import COSTS
from registry.inputs.result import ARM_FIELDS, FindingInput
from reports import wording
from reports.tools.assessing import assess_one
from reports.wording.belief import bound_figure
from reports.wording.data import data_facts

REQUESTS = ("assess", "prior", "fit", "panel", "pool", "carry-forward", "joint", "plan", "coins")


def _count(text: str) -> int:
    if not re.fullmatch(r"\d{1,18}|[1-9]\d{0,2}(,\d{3}){1,5}", text, re.ASCII):
        raise argparse.ArgumentTypeError("Give a whole number, such as 40 or 2,104.")
    return int(text.replace(",", ""))


_ARM_TYPES: dict[str, Callable[[str], object]] = {"name": str, "events": _count, "n": _count}
# Where a fault's pointer does not start with the name of its option.
_OPTION_AT = {
    "/arms": "treated_n",
    **{f"/arms/{arm}": f"{arm}_n" for arm in ("treated", "control")},
    **{f"/arms/{arm}/{part}": name for name, (arm, part) in ARM_FIELDS.items()},
    **{f"/consequences/{name}": name for name in COSTS},
}


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Example: beforehand calc --prior 0.3 --p 0.05"
    add = parser.add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help="a CSV, TSV or XLSX table; the answer is CSV")
    add("--json", action="store_true", help="print the whole assessment; for a table, one line a row")
    add(
        "--mapping",
        metavar="JSON",
        help='answers about the table: {"comparison": "as_printed"}, or a .json file',
    )
    add(
        "--request",
        choices=REQUESTS,
        metavar="NAME",
        help=f"answer JSON, from FILE or standard input, as the API's calculate/NAME/ does: {', '.join(REQUESTS)}",
    )

    add = parser.add_argument_group(
        "the hypothesis", "With a table, these fill the cells that a row lacks."
    ).add_argument
    add("--prior", type=float, help="the probability that it is true, such as 0.3")
    add("--scale", choices=("ratio", "difference", "proportion"), help="proportion is for a single arm")
    add("--measure", help="such as 'odds ratio', which counts then give in place of the risk ratio")
    add("--unit", help="with %%, a risk difference is in percentage points")
    add("--direction", choices=("lower", "higher", "either"), help="what it predicts (default: either)")
    add("--concerns", choices=("benefit", "harm"), help="chooses the words only")
    add("--design", choices=("superiority", "non_inferiority", "equivalence"))
    add("--margin", type=float, help="on the natural scale")
    add("--benchmark", type=float, metavar="VALUE", help="the value to beat, such as 0.2 for one arm's response rate")
    add("--planned-effect", type=float, metavar="EFFECT", help="what the trial was designed to find, such as 0.75")
    add("--opposite-share", type=float, metavar="SHARE", help="if it is false, the chance of the opposite (0.2)")
    add("--worthwhile", type=float, metavar="EFFECT", help="the smallest worthwhile effect, on the natural scale")
    add(
        "--effect-prior",
        type=float,
        nargs="+",
        action="append",
        metavar="NUMBER",
        help="MEAN SD of a normal prior, on the log scale for a ratio; for a mixture repeat it with MEAN SD WEIGHT",
    )
    add("--false-positive-cost", type=float, metavar="COST")
    add("--false-negative-cost", type=float, metavar="COST")

    add = parser.add_argument_group("the result").add_argument
    add("--p", metavar="TEXT", help="as printed, such as 0.03 or '<0.001'")
    add("--sides", type=int, choices=(1, 2), help="of the p-value (default: 2)")
    add("--multiplicity-adjusted", action="store_true", default=None)
    add("--discrete", action="store_true", default=None, help="the test is discrete, as Fisher's exact test is")
    add("--estimate", type=float, help="treated against control, on the natural scale")
    add("--units-confirmed", action="store_true", default=None, help="if they are queried, and right as given")
    add("--ci", type=float, nargs=2, metavar=("LOW", "HIGH"))
    add("--ci-level", type=float, metavar="LEVEL", help="default: 0.95")
    add("--ci-df", type=float, metavar="DF", help="makes it a t interval")
    add("--se", type=float, help="for a ratio, of its logarithm")
    add("--statistic", nargs="+", metavar="PART", help="z, t, f, chi2 or deviance, its value and any df: t 2.2 10")
    add("--observed", choices=("as_predicted", "opposite"), help="which way the data point, if there is no estimate")
    add("--information", type=float, metavar="SHARE", help="at an interim look or an early stop, such as 0.5 for half")

    add = parser.add_argument_group(
        "the arms", "Events or a mean and an SD, with the number of patients. A single arm has no control."
    ).add_argument
    for name, (_, part) in ARM_FIELDS.items():
        add(_option(name), type=_ARM_TYPES.get(part, float), metavar=part.upper())


def run(args: argparse.Namespace) -> int:
    with until_the_reader_leaves():
        return _calculate(args)
    return 0


def _calculate(args: argparse.Namespace) -> int:
    fields = _fields(args)
    try:
        if args.request:
            if fields or args.mapping:
                raise CommandFailed("--request takes everything from its JSON. Leave out the other options.")
            print(_as_json(_answer_request(args.request, args.file)))
            return 0
        if args.file:
            of_a_result = (*FindingInput.model_fields, *ARM_FIELDS)
            if strays := [name for name in of_a_result if vars(args).get(name) is not None]:
                raise Invalid(FieldError(f"/{name}", "With a table, give this in a column.") for name in strays)
            # Imported here so that one result does not wait for the table reader.
            from beforehand.commands.calc_table import assess_table

            return assess_table(args.file, fields, mapping=_mapping(args.mapping or ""), as_json=args.json)
        if args.mapping:
            raise CommandFailed("--mapping describes a table. Name the FILE too.")
        answer = assess_one(fields)
        print(_as_json(answer) if args.json else _report(answer, fields))
        return 0
    except RegistryError as refusal:
        raise CommandFailed("\n".join(map(_with_option, refusal.faults))) from None


def _mapping(given: str) -> str:
    """It may name a file, because Windows's shells strip the quotes from JSON."""
    try:
        return read_text(Path(given)) if given.lower().endswith(".json") else given
    except OSError as error:
        raise CommandFailed(f"{given} cannot be read: {error.strerror}.") from None


def _answer_request(name: str, path: Path | None) -> object:
    from reports.tools import requests  # here, so that one result does not wait for the planner's inputs

    try:
        sent = json.loads(path.read_bytes() if path else sys.stdin.buffer.read())
    except OSError as error:
        raise CommandFailed(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise CommandFailed(f"The request is not JSON: {error}.") from None
    try:
        return getattr(requests, name.replace("-", "_"))(sent)
    except RegistryError as refusal:
        lines = (f"{fault.pointer or '/'}: {fault.detail}" for fault in refusal.faults)
        raise CommandFailed("\n".join(map(printable, lines))) from None


def _as_json(answer: object) -> str:
    return orjson.dumps(answer, option=orjson.OPT_INDENT_2).decode()


def _fields(args: argparse.Namespace) -> Fields:
    fields = {name: value for name, value in vars(args).items() if value is not None}
    for name in ("file", "json", "mapping", "request"):
        fields.pop(name, None)
    if costs := {name: fields.pop(name) for name in COSTS if name in fields}:
        fields["consequences"] = costs
    for name, (arm, part) in ARM_FIELDS.items():
        if name in fields:
            fields.setdefault("arms", {}).setdefault(arm, {})[part] = fields.pop(name)
    if args.effect_prior:
        if any(len(numbers) not in (2, 3) for numbers in args.effect_prior):
            raise CommandFailed("--effect-prior: Give MEAN SD, or MEAN SD WEIGHT.")
        fields["effect_prior"] = [dict(zip(("mean", "sd", "weight"), each, strict=False)) for each in args.effect_prior]
    if args.statistic:
        try:
            value, *df = map(float, args.statistic[1:])
        except ValueError:
            raise CommandFailed("--statistic: Give its kind, its value and any degrees of freedom: t 2.2 10.") from None
        fields["statistic"] = {"kind": args.statistic[0].lower(), "value": value, "df": df}
    return fields


def _with_option(fault: FieldError) -> str:
    name = _OPTION_AT.get(fault.pointer) or field_at(fault.pointer)
    if name == "mapping":
        return f"--mapping {fault.pointer.removeprefix('/mapping').removeprefix('/')}: {fault.detail}"
    return fault.detail if name in ("", "file") else f"{_option(name)}: {fault.detail}"


def _report(answer: Any, fields: Fields) -> str:
    """The result, the calculator's two figures, and then the reading that every interface shares."""
    headline = wording.headline(answer, wording.Voice(fields.get("concerns") or "benefit"))
    figures = {
        "The p-value alone (Ruberg’s bound)": bound_figure(answer),
        f"The whole result: the probability {headline.of}": headline.figure,
    }
    paragraphs = [
        [f"{label}: {text}" for label, text in data_facts(answer, fields.get("measure"))],
        [f"{label}: {figure}" for label, figure in figures.items() if figure],
        [answer["summary"]],
        *([f"Warning: {warning['message']}"] for warning in answer["warnings"]),
    ]
    return "\n\n".join("\n".join(textwrap.fill(line, 100) for line in lines) for lines in paragraphs)
