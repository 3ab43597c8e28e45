"""`--config=FILE[:PRESETS]`, with `--config.KEY=VALUE` overrides."""

import argparse
from collections.abc import Mapping, Sequence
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
    from jaxvib.presets import named_config

    return override(named_config(spec, with_data=True), overrides)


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
    return _with_lists_split(holder.value)


def _with_lists_split(config: "ConfigDict") -> "ConfigDict":
    """ml-collections reads `healthy,inner`, whose words have no quotation marks, as a tuple of one text."""
    from jaxvib.presets import flattened

    for key, value in flattened(config.to_dict()).items():
        if isinstance(value, tuple) and len(value) == 1 and isinstance(value[0], str):
            words = map(str.strip, value[0].strip("()[]").split(","))
            config.update_from_flattened_dict({key: tuple(filter(None, words))})
    return config


def split_methods(methods: str) -> list[str]:
    """Commas part the methods, and a method's presets too.

    >>> split_methods("jan,uctl:paper,anchor,my.py")
    ['jan', 'uctl:paper,anchor', 'my.py']
    """
    from jaxvib.presets.recipes import METHODS

    specs: list[str] = []
    for word in map(str.strip, methods.split(",")):
        if specs and ":" in specs[-1] and not (word.lower() in METHODS or ":" in word or word.endswith(".py")):
            specs[-1] += f",{word}"
        else:
            specs.append(word)
    return specs


def override_each(configs: Mapping[str, "ConfigDict"], overrides: Sequence[str]) -> dict[str, "ConfigDict"]:
    """Each config takes the overrides whose keys it has."""

    def suits(config: "ConfigDict", flag: str) -> bool:
        return "=" in flag and config.get(flag.removeprefix("--config.").partition("=")[0], ...) is not ...

    if strays := [flag for flag in overrides if not any(suits(config, flag) for config in configs.values())]:
        raise InputError(f"no method takes {' '.join(strays)}: write --config.KEY=VALUE, and name data with --root")
    return {name: override(config, [x for x in overrides if suits(config, x)]) for name, config in configs.items()}
