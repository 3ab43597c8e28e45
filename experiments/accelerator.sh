#!/usr/bin/env bash
# The checks that need a GPU, for a machine with no network that has Python 3.12, JAX, Flax, Optax, Orbax, PyTorch,
# pytest and the usual scientific libraries. Each stage ends within ten minutes. No GPU has run them yet.
#
#   experiments/accelerator.sh pack DATA     with a network: puts the other wheels and five CWRU files in carry/
#   experiments/accelerator.sh tests
#   experiments/accelerator.sh forms         the plain arithmetic against the CPU's forms
#   experiments/accelerator.sh speed PART... "paper step", sweep, "paper inference", "paper latency", uctl, pgast, jan
#   experiments/accelerator.sh paper         the paper preset on the six CWRU tasks; repeat it until it exits 0
set -euo pipefail
cd "$(dirname "$0")/.."
stage=${1:?name a stage: pack, tests, forms, speed or paper}
shift

if [ "$stage" = pack ]; then
  python3 -m pip download --quiet --dest carry/wheels --no-deps --only-binary=:all: --python-version 3.12 \
    --platform=manylinux_2_{28,27,17}_x86_64 cffi duckdb et-xmlfile ml-collections nptdms openpyxl platformdirs \
    pooch pycparser pymatreader python-calamine pyuff soundfile soxr xlrd xlwt xmltodict
  python3 -m pip wheel --quiet --wheel-dir carry/wheels --no-deps .
  mkdir -p carry/cwru
  cp "${1:?name the folder that holds cwru}"/cwru/{105,118,130,144,156}.mat carry/cwru
  exit
fi

[ -d runs/packages ] || python3 -m pip install --quiet --no-index --no-deps --target runs/packages carry/wheels/*.whl
export PYTHONPATH=$PWD:$PWD/runs/packages PYTHONUNBUFFERED=1
limited() { timeout --signal=INT --kill-after=30 540 python3 "$@"; }
case $stage in
  tests)
    XLA_FLAGS=--xla_gpu_deterministic_ops=true JAX_PLATFORMS=cuda XLA_PYTHON_CLIENT_PREALLOCATE=false \
      limited -m pytest -n 14 --dist loadgroup --ignore tests/test_notebooks.py "$@" ;;
  forms) limited -m experiments.speed.forms ;;
  speed) limited -m experiments.speed carry "$@" ;;
  paper)
    limited -m jaxvib.main benchmark cross-sensor --root carry --methods uctl:paper --seeds 1 \
      --config.network.swin.precision=bfloat16 --workdir runs/paper "$@" ;;
  *) echo "no such stage: $stage" >&2; exit 2 ;;
esac
