"""jaxvib against its PyTorch twins, and its commands against their targets. It needs Linux.

    pip install ".[benchmark]"
    python -m experiments.speed DATA [PART ...]

Each part's table goes to experiments/results/speed/<cpu or gpu>/.
"""

import argparse
import os
import tempfile
from pathlib import Path

from experiments import RESULTS


def main() -> None:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # The contenders share one GPU.
    import jax

    from experiments.speed import commands, steps
    from jaxvib.reports.tables import markdown, write_table

    on_cpu = jax.default_backend() == "cpu"
    cases = steps.cases(on_cpu)
    parts = [*cases, *commands.GROUPS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cwru")
    parser.add_argument("parts", nargs="*", help=f"the beginnings of any of: {', '.join(parts)} (default: all)")
    args = parser.parse_args()
    for name in (name for name in parts if name.startswith(tuple(args.parts) or "")):
        with tempfile.TemporaryDirectory() as scratch:
            if name in cases:
                rows = steps.compare(name, cases[name], on_cpu)
            else:
                os.environ["JAX_COMPILATION_CACHE_DIR"] = f"{scratch}/compiled"  # A first run finds nothing compiled.
                rows = list(commands.GROUPS[name](Path(scratch), args.data))
        write_table(RESULTS / "speed" / jax.default_backend() / f"{name.replace(' ', '_')}.csv", rows)
        print(markdown(rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
