"""The entry point of `jaxvib` and of `python -m jaxvib.main`."""

from jaxvib.cli.program import launch

if __name__ == "__main__":
    raise SystemExit(launch())
