"""Judge a machine's bearings, gears, shafts and vibration level, with no labelled data."""

import argparse

from jaxvib.cli.columns import given_columns
from jaxvib.cli.predict import add_input_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_flags(parser)
    parser.add_argument("--baseline", help="a manifest of each asset's known-good records, to compare with")


def run(args: argparse.Namespace) -> None:
    from jaxvib.reports.summary import tally, verdict_words
    from jaxvib.workflows.diagnose import diagnose

    diagnoses = diagnose(
        args.files,
        manifest=args.manifest,
        baseline=args.baseline,
        output=args.output,
        report=args.report,
        keep_going=args.keep_going,
        **given_columns(args),
    )
    print(f"{args.output}: {tally(map(verdict_words, diagnoses))}")
