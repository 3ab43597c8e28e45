"""Show what a signal file holds, how it was read, and what looks wrong with it."""

import argparse
import json

from jaxvib.cli.columns import given_columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a signal file")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    parser.add_argument("--plot", metavar="FILE.png", help="draw the waveform, spectrum and envelope spectrum")


def run(args: argparse.Namespace) -> None:
    from jaxvib.workflows.inspect import inspect

    inspection = inspect(args.file, plot=args.plot, **given_columns(args))
    print(json.dumps(inspection.to_json(), indent=2) if args.json else inspection)
