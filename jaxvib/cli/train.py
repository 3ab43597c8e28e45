"""Run a config. The word `train` may be left out: jaxvib --config=configs/uctl.py"""

import argparse

from jaxvib.cli.configs import add_config_flags, read_config
from jaxvib.cli.hosts import add_host_flags, join_if_asked


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_flags(parser)
    add_host_flags(parser)


def run(args: argparse.Namespace) -> None:
    config = read_config(args.config, args.overrides)
    is_writer = join_if_asked(args)

    from jaxvib.reports.summary import summary
    from jaxvib.workflows.train import train_and_evaluate

    results = train_and_evaluate(config, args.workdir, overwrite=args.overwrite)
    if is_writer:
        print(summary(results))
