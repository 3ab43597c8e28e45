"""The CPU's forms and their written-out gradients, against the plain forms and the gradients that JAX derives."""

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxvib.models import operations
from jaxvib.models.operations import attend, bfloat16_product, convolve, encode, standardize


@pytest.mark.parametrize(
    ("operation", "shapes", "tolerance"),
    [
        (standardize, [(7, 5)], 1e-4),
        (attend, [(6, 4, 3)] * 3 + [(2, 4, 4)], 1e-4),
        (bfloat16_product, [(7, 5), (5, 3)], 0.1),
        (lambda x, kernel: convolve(x, kernel, 2), [(2, 11, 3), (5, 3, 4)], 1e-4),
        (lambda x, kernel: convolve(x, kernel, 2), [(2, 10, 3), (4, 3, 4)], 1e-4),
        (lambda x, *w: encode(x, [w[:2], w[2:]], 4), [(2, 11), (5, 1, 3), (3,), (4, 3, 2), (2,)], 1e-4),
    ],
)
def test_values_and_gradients(operation, shapes, tolerance, monkeypatch):
    random = np.random.default_rng(0)
    arguments = [random.normal(size=shape).astype(np.float32) for shape in shapes]

    def outcome(on_cpu):
        monkeypatch.setattr(operations, "on_cpu", lambda: on_cpu)
        return jax.jit(lambda x: (operation(*x), jax.grad(lambda x: jnp.sin(operation(*x)).sum())(x)))(arguments)

    chex.assert_trees_all_close(outcome(True), outcome(False), atol=tolerance)
