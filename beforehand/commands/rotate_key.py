"""Start signing the log with a new key, and print its vkey. The change is itself an event in the log."""

import argparse
import sys
from datetime import timedelta

from audit import signer
from audit.keys import CannotSign
from beforehand.commands import CommandFailed

LONGEST_OVERLAP_DAYS = 3650


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--reason", help="published with the key")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--overlap-days",
        type=int,
        default=90,
        metavar="DAYS",
        help="how long the old key signs beside the new one (default 90; give 0 if it was stolen)",
    )
    choice.add_argument(
        "--new-origin",
        action="store_true",
        help="give the log a new name too: the way forward after losing the key, or restoring an old backup",
    )


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.overlap_days <= LONGEST_OVERLAP_DAYS:
        raise CommandFailed(f"--overlap-days must be between 0 and {LONGEST_OVERLAP_DAYS}.")
    if args.new_origin and not args.reason:
        raise CommandFailed("Say with --reason why the log needs a new name. Reviewers will read it.")
    try:
        if args.new_origin:
            vkey = signer.begin_new_origin(reason=args.reason)
        else:
            vkey = signer.rotate_key(reason=args.reason or "Routine rotation", overlap=timedelta(args.overlap_days))
    except CannotSign as refusal:
        raise CommandFailed(str(refusal)) from None
    print(vkey)
    print("Publish this key wherever you published the last one, and take a new backup.", file=sys.stderr)
    return 0
