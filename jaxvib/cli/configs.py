"""`--config=FILE[:PRESETS]`, with `--config.KEY=VALUE` overrides."""

import argparse
import inspect
import runpy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from jaxvib.errors import InputError

if TYPE_CHECKING:
    from ml_collections import ConfigDict


def add_config_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config",
        required=True,
        metavar="FILE[:PRESETS]",
        help="a config file or a method's name, as in configs/uctl.py:cwru or uctl:cwru,paper; "
        "change any of its keys with --config.KEY=VALUE",
    )
    add_workdir_flags(parser)


def add_workdir_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workdir", help="the run's folder (default: a new one under runs/)")
    parser.add_argument("--overwrite", action="store_true", help="replace a run that is already there")


def read_config(spec: str, overrides: Sequence[str]) -> "ConfigDict":
    from jaxvib.presets import get_config

    name, suffix, presets = spec.rpartition(".py")
    if not suffix:
        return override(get_config(*spec.split(":", 1)), overrides)
    if not Path(name + suffix).is_file():
        raise InputError(f"{name + suffix}: no such config; name a file, or a method as in --config=uctl")
    make = runpy.run_path(name + suffix).get("get_config")
    if make is None:
        raise InputError(f"{name + suffix}: a config file must define get_config")
    if presets and not inspect.signature(make).parameters:
        raise InputError(f"{name + suffix}: its get_config takes no presets; leave out {presets}")
    return override(make(presets[1:]) if presets else make(), overrides)


def override(config: "ConfigDict", overrides: Sequence[str]) -> "ConfigDict":
    from absl import flags
    from ml_collections import config_flags

    values, argv = flags.FlagValues(), ["jaxvib", *overrides]
    try:
        holder = config_flags.DEFINE_config_dict("config", config, flag_values=values, sys_argv=argv)
        _, *rest = values(argv)
    except (flags.Error, AttributeError, KeyError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"cannot apply {' '.join(overrides)}: {error}") from error
    if rest:
        raise InputError(f"unrecognised arguments: {' '.join(rest)}; write overrides as --config.KEY=VALUE")
    return holder.value


def override_each(configs: Mapping[str, "ConfigDict"], overrides: Sequence[str]) -> dict[str, "ConfigDict"]:
    """Each config takes the overrides whose keys it has."""

    def suits(config: "ConfigDict", flag: str) -> bool:
        return "=" in flag and config.get(flag.removeprefix("--config.").partition("=")[0], ...) is not ...

    if strays := [flag for flag in overrides if not any(suits(config, flag) for config in configs.values())]:
        raise InputError(f"no method takes {' '.join(strays)}: write --config.KEY=VALUE, and name data with --root")
    return {name: override(config, [x for x in overrides if suits(config, x)]) for name, config in configs.items()}
