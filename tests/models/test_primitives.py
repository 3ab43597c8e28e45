"""The written-out gradients, against those that JAX derives from the plain formulas."""

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxvib.models.primitives import attend, bfloat16_product, standardize


def plain_attention(query, key, value, bias):
    return jax.nn.softmax(query @ key.mT + jnp.tile(bias, (len(query) // len(bias), 1, 1))) @ value


@pytest.mark.parametrize(
    ("ours", "plain", "shapes", "tolerance"),
    [
        (standardize, lambda x: jax.nn.standardize(x, epsilon=1e-6), [(7, 5)], 1e-4),
        (attend, plain_attention, [(6, 4, 3)] * 3 + [(2, 4, 4)], 1e-4),
        (bfloat16_product, jnp.matmul, [(7, 5), (5, 3)], 0.1),
    ],
)
def test_values_and_gradients(ours, plain, shapes, tolerance):
    random = np.random.default_rng(0)
    arguments = [random.normal(size=shape).astype(np.float32) for shape in shapes]

    def outcome(function):
        return function(*arguments), jax.grad(lambda x: jnp.sin(function(*x)).sum())(arguments)

    chex.assert_trees_all_close(*jax.jit(lambda: (outcome(ours), outcome(plain)))(), atol=tolerance)
