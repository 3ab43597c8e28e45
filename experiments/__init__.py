"""The measurements behind the docs. JAX is set up as the command line does it."""

from pathlib import Path

from jaxvib.cli.program import configure_jax

configure_jax()

RESULTS = Path(__file__).parent / "results"
