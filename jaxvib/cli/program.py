"""Picks the command, and turns a user's mistake into one line and exit status 2."""

import argparse
import gc
import io
import itertools
import logging
import os
import re
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import platformdirs

from jaxvib.cli import adapt, benchmark, diagnose, inspect, predict, study, sweep, train
from jaxvib.cli.columns import add_column_flags
from jaxvib.errors import InputError

CONFIG_COMMANDS = {"train": train, "sweep": sweep, "study": study, "benchmark": benchmark}
FILE_COMMANDS = {"inspect": inspect, "adapt": adapt, "predict": predict, "diagnose": diagnose}
MAX_CPU_DEVICES = 8
MAX_CACHE_BYTES = 2**30
OUT_OF_MEMORY = re.compile("out of memory|RESOURCE_EXHAUSTED", re.IGNORECASE)  # As XLA's backends word it.


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def build_parser() -> Parser:
    parser = Parser(prog="jaxvib", description="Vibration fault diagnosis across sensors, loads and machines.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in (FILE_COMMANDS | CONFIG_COMMANDS).items():
        summary = (module.__doc__ or "").splitlines()[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
        if name in FILE_COMMANDS:
            add_column_flags(command)
    return parser


def configure_jax() -> None:
    """For the command line alone, and only where the user has not chosen: the library leaves JAX as it is."""
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:  # JAX cannot limit a cache that was filled without a limit.
        os.environ["JAX_COMPILATION_CACHE_DIR"] = str(platformdirs.user_cache_path("jaxvib") / "programs")
        os.environ.setdefault("JAX_COMPILATION_CACHE_MAX_SIZE", str(MAX_CACHE_BYTES))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.2")
    if "host_platform_device_count" not in os.environ.get("XLA_FLAGS", ""):
        # One device a core trains faster than one device with many threads.
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        os.environ.setdefault("JAX_NUM_CPU_DEVICES", str(min(cores, MAX_CPU_DEVICES)))


def _unless_from_orbax(unraisable: "sys.UnraisableHookArgs") -> None:
    """Its coroutines outlive a failed read or write of a checkpoint, which has been reported by then."""
    files = [frame.filename for frame in traceback.extract_tb(unraisable.exc_traceback)]
    if not any("orbax" in Path(file).parts for file in files):
        sys.__unraisablehook__(unraisable)


def launch() -> int:
    """`main`, in a process of its own."""
    gc.set_threshold(100_000)  # Searches for garbage would take a fifth of a short run.
    # A failed read or write of a checkpoint is reported in one line. Orbax would add tracebacks from its threads.
    for name in ("absl", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    sys.unraisablehook = _unless_from_orbax
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0].startswith("-") and words[0] not in ("-h", "--help"):
        words.insert(0, "train")
    try:
        parser = build_parser()
        args, rest = parser.parse_known_args(words)
        if "files" in args:  # argparse leaves over the files that follow a flag.
            args.files += list(itertools.takewhile(lambda word: not word.startswith("-"), rest))
            rest = [word for word in rest if word not in args.files]
        if rest and args.command not in (*CONFIG_COMMANDS, "adapt"):
            parser.error(f"unrecognised arguments: {' '.join(rest)}")
        args.overrides = rest
        configure_jax()
        args.run(args)
    except (InputError, OSError) as error:
        print("jaxvib:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not OUT_OF_MEMORY.search(str(error)):
            raise
        print("jaxvib: out of memory; give fewer or shorter recordings, or a smaller batch", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        hint = "; to resume, name the run folder with --workdir, and leave out --overwrite"
        resumes = words[0] in (*CONFIG_COMMANDS, "adapt")
        print(f"jaxvib: interrupted{hint if resumes else ''}", file=sys.stderr)
        return 130
    return 0
