"""Train a model for unlabelled target recordings from labelled source ones.

Any setting of the method can be changed with --config.KEY=VALUE.
"""

import argparse

from jaxvib.cli.columns import given_columns
from jaxvib.cli.configs import add_workdir_flags, override

# The columns that often differ between two folders.
ONE_SIDED = [
    f"{side}_{column}" for side in ("source", "target") for column in ("channel", "sample_rate", "rpm", "bearing")
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source", required=True, help="a manifest with labels, or a folder of class folders")
    parser.add_argument("--target", required=True, help="a manifest or a folder; any labels serve scoring only")
    add_workdir_flags(parser)
    parser.add_argument(
        "--method", help="anchored (the default), uctl, pgast, a baseline such as jan, or a config file"
    )
    parser.add_argument(
        "--target-mix",
        choices=["unknown", "source"],
        help="`source` declares that the target's classes are about as common as the source's (default: unknown)",
    )
    parser.add_argument("--init", metavar="MODEL", help="start from this saved model, as for a newly added sensor")
    parser.add_argument("--seed", type=int, help="for the gradient methods (default: 0)")
    group = parser.add_argument_group("about one domain's recordings alone")
    for name in ONE_SIDED:
        group.add_argument(f"--{name.replace('_', '-')}", metavar="X")


def run(args: argparse.Namespace) -> None:
    from jaxvib.reports.summary import summary
    from jaxvib.research.run_folder import new_workdir
    from jaxvib.workflows.adapt import adapt, config_for

    config = override(config_for(args.method, args.init), args.overrides)
    workdir = args.workdir or new_workdir(config.method)
    options = {name: getattr(args, name) for name in ("target_mix", "init", "seed", "overwrite", *ONE_SIDED)}
    options |= given_columns(args)
    model = adapt(args.source, args.target, workdir, method=config, **options)
    print(summary(model.results))
    print(f"See predictions.csv and report.html in {workdir}")
