"""Run variants of a config over seeds and folds, and tabulate them."""

import argparse

from jaxvib.cli.configs import add_config_flags, read_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", help="repeat, regimes, severity, compound, ablations or noise")
    add_config_flags(parser)
    parser.add_argument("--seeds", type=int, default=1, help="how many seeds to run (default: 1)")
    parser.add_argument("--folds", type=int, help="cross-validate over this many folds")


def run(args: argparse.Namespace) -> None:
    config = read_config(args.config, args.overrides)

    from jaxvib.reports.tables import markdown
    from jaxvib.workflows.study import study

    rows = study(args.study, config, args.workdir, seeds=args.seeds, folds=args.folds, overwrite=args.overwrite)
    print(markdown(rows))
