"""Train a grid over a config's numbers at once, and choose a member without target labels."""

import argparse

from jaxvib.cli.configs import add_config_flags, read_config
from jaxvib.cli.hosts import add_host_flags, join_if_asked


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_flags(parser)
    parser.add_argument(
        "--grid",
        action="append",
        default=[],
        metavar="KEY=A,B,...",
        help="values of seed, or of a number under loss or optimizer; repeat it for each key (default: UCTL's 5 x 5)",
    )
    parser.add_argument(
        "--select",
        help="anchored_agreement (the default), softmax_mmd, source_validation, information or class_ami",
    )
    add_host_flags(parser)


def run(args: argparse.Namespace) -> None:
    config = read_config(args.config, args.overrides)
    grid = {key: values.split(",") for key, _, values in (axis.partition("=") for axis in args.grid)}
    is_writer = join_if_asked(args)

    from jaxvib.reports.summary import summary
    from jaxvib.reports.tables import markdown
    from jaxvib.workflows.sweep import sweep

    results = sweep(config, args.workdir, grid=grid, select=args.select, overwrite=args.overwrite)
    if is_writer:
        print(markdown(results["members"]), summary(results), sep="\n\n")
