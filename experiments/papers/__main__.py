"""The papers' tables and figures, measured again.

    python -m experiments.papers DATA [ENTRY ...] [--scale paper]

An entry's table goes to experiments/results/papers/<scale>/<entry>.csv. Its runs stay under --workdir, where the
same command resumes, and each run's report.html has its curves, confusion matrices and projections.
"""

import argparse
from pathlib import Path

from experiments import RESULTS
from experiments.papers import pgast, uctl
from experiments.papers.lab import Lab
from jaxvib.reports.tables import markdown, write_table

ENTRIES = {entry.__name__: entry for entry in (*uctl.ENTRIES, *pgast.ENTRIES)}


def main() -> None:
    listing = "\n".join(f"{name:<30}{entry.__doc__.splitlines()[0]}" for name, entry in ENTRIES.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder that holds cwru, and xjtu and cfd if you have them")
    parser.add_argument("entries", nargs="*", help="names, or their beginnings, such as uctl (default: all)")
    parser.add_argument("--scale", choices=["cpu", "paper"], default="cpu")
    parser.add_argument("--workdir", type=Path, default=Path("runs/papers"))
    args = parser.parse_args()
    if not (names := [name for name in ENTRIES if name.startswith(tuple(args.entries) or "")]):
        parser.error(f"no such entry: choose from {', '.join(ENTRIES)}")
    lab = Lab(args.data, args.workdir / args.scale, args.scale)
    for name in names:
        rows = ENTRIES[name](lab)
        write_table(RESULTS / "papers" / args.scale / f"{name}.csv", rows)
        print(f"{name}: {ENTRIES[name].__doc__.splitlines()[0]}", markdown(rows), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
