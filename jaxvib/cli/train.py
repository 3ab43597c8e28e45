"""Run a config. The word `train` may be left out: jaxvib --config=configs/uctl.py"""

import argparse

from jaxvib.cli.configs import add_config_flags, read_config

add_arguments = add_config_flags


def run(args: argparse.Namespace) -> None:
    config = read_config(args.config, args.overrides)

    from jaxvib.reports.summary import summary
    from jaxvib.workflows.train import train_and_evaluate

    print(summary(train_and_evaluate(config, args.workdir, overwrite=args.overwrite)))
