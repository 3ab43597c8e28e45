PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install

demo: install  ## UCTL on the simulated rig
	$(BIN)/python -m jaxvib.main --config=configs/uctl.py

test: install  ## Set JAXVIB_DATA to include the tests on real recordings
	$(BIN)/pytest -n 2 --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable ".[dev]"
	touch $@
