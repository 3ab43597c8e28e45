"""The gradient methods' figures.

    python -m experiments.networks DATA [STUDY ...]

Each study's table goes to experiments/results/<study>.csv. Its runs stay under runs/, so it can resume.
"""

import argparse
from collections.abc import Mapping
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from jaxvib.cli.program import configure_jax

configure_jax()

import jaxvib
from jaxvib.presets.base import Changes
from jaxvib.presets.baselines import BASELINES
from jaxvib.presets.pgast import ABLATIONS
from jaxvib.reports.tables import markdown, write_table

RESULTS = Path(__file__).parent / "results"


class Part(NamedTuple):
    method: str
    presets: str = ""
    variants: str | Mapping[str, Changes] = "repeat"
    seeds: int = 1


def sensor_pairs(**changes: object) -> dict[str, Changes]:
    pairs = permutations(("DE", "FE", "BA"), 2)
    return {f"{a} to {b}": {"data.source": a, "data.target": b, **changes} for a, b in pairs}


STUDIES = {
    "uctl_simulated": [Part("uctl", seeds=3)],
    "uctl_cwru": [Part("uctl", "cwru", sensor_pairs())],
    "uctl_cwru_anchor": [Part("uctl", "cwru", sensor_pairs(anchor=True))],
    "pgast_simulated": [Part("pgast", "", {name: ABLATIONS[name] for name in ("full", "no_mmd")}, seeds=3)],
    "pgast_ablations": [Part("pgast", variants="ablations")],
    "pgast_cwru": [
        Part("pgast", "cwru", {"default": {}, "default, scaled last": {"windows.standardize": False}}),
        Part("pgast", "cwru,literal", {"literal": {}}),
    ],
    "pgast_shifts": [
        Part(
            "pgast",
            "cwru",
            {f"CWRU 7 to {mils} mils": {"data.target_size": mils, "data.regime": None} for mils in (14, 21)},
        ),
        Part(
            "pgast",
            "phm09",
            {"PHM09 30 to 45 Hz": {}, "PHM09 45 to 30 Hz": {"data.hertz": 45, "data.target_hertz": 30}},
        ),
    ],
    "pgast_compound": [Part("pgast", variants="compound")],
    "pgast_noise": [Part("pgast", variants="noise")],
    "baselines_cwru": [Part(recipe.method, "cwru") for recipe in BASELINES],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cwru and phm09")
    parser.add_argument("studies", nargs="*", default=list(STUDIES), help=f"from {', '.join(STUDIES)} (default: all)")
    args = parser.parse_args()
    for name in args.studies:
        rows = []
        for part in STUDIES[name]:
            config = jaxvib.get_config(part.method, part.presets)
            config.data.root = str(args.data / config.data.name)
            rows += jaxvib.study(part.variants, config, Path("runs", name), seeds=part.seeds)
        write_table(RESULTS / f"{name}.csv", rows)
        print(name, markdown(rows), sep="\n", flush=True)


if __name__ == "__main__":
    main()
