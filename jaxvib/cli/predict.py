"""Judge recordings with a saved model."""

import argparse

from jaxvib.cli.columns import given_columns
from jaxvib.cli.configs import read_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a run's model folder")
    add_input_flags(parser)
    parser.add_argument("--per-window", action="store_true", help="write a row for each window")
    parser.add_argument(
        "--config", metavar="FILE", help="the config file that defines the model's backbone, if that is your own"
    )


def add_input_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", help="signal files, or folders of them")
    parser.add_argument("--manifest", help="a table that lists the recordings")
    parser.add_argument("--output", required=True, help="the CSV file to write")
    parser.add_argument("--report", help="an HTML report to write as well")
    parser.add_argument("--keep-going", action="store_true", help="answer unknown for a bad file, and go on")


def run(args: argparse.Namespace) -> None:
    from jaxvib.reports.summary import tally
    from jaxvib.workflows.predict import predict

    if args.config:
        read_config(args.config, [])
    verdicts = predict(
        args.model,
        args.files,
        manifest=args.manifest,
        output=args.output,
        report=args.report,
        per_window=args.per_window,
        keep_going=args.keep_going,
        **given_columns(args),
    )
    print(f"{args.output}: {tally(verdict.label for verdict in verdicts)}")
