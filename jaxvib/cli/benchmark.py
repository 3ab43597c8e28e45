"""Compare methods on a suite of tasks, in CSV, Markdown and LaTeX tables.

--config.KEY=VALUE changes every method that has the key. The same command resumes, and may add methods or seeds.
"""

import argparse
from datetime import timedelta

from jaxvib.cli.configs import add_workdir_flags, override_each, split_methods


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "suite", help="cross-sensor, cross-load, cross-severity, cross-machine, compound, label-shift or simulated"
    )
    parser.add_argument(
        "--methods", metavar="A,B,...", help="names or config files, as in jan,uctl:paper,anchor,my.py (default: all)"
    )
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds to run (default: 3)")
    parser.add_argument("--root", help="holds the data sets' folders, such as cwru (default: download them)")
    parser.add_argument("--dry-run", action="store_true", help="only estimate the time, from a few steps")
    add_workdir_flags(parser)


def run(args: argparse.Namespace) -> None:
    from jaxvib.reports.tables import markdown
    from jaxvib.workflows.benchmark import benchmark, estimate, method_configs

    methods = override_each(method_configs(args.methods and split_methods(args.methods)), args.overrides)
    options = {"methods": methods, "seeds": args.seeds, "root": args.root}
    if not args.dry_run:
        print(benchmark(args.suite, args.workdir, overwrite=args.overwrite, **options))
        return
    rows = estimate(args.suite, None if args.overwrite else args.workdir, **options)
    rows.append({"method": "all", **{name: sum(row[name] for row in rows) for name in ("runs", "seconds")}})
    for row in rows:
        row["estimated time"] = timedelta(seconds=round(row.pop("seconds")))
    print(markdown(rows))
