"""A network's size, counted on its traced program."""

import math
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.extend import core


def _shapes(network: nn.Module, length: int) -> Any:
    return jax.eval_shape(network.init, jax.random.key(0), jnp.zeros((1, length)))


def parameters(network: nn.Module, length: int) -> int:
    return sum(leaf.size for leaf in jax.tree.leaves(_shapes(network, length)["params"]))


def multiply_adds(network: nn.Module, length: int) -> int:
    """Those of all matrix products, for one window."""
    return _count(jax.make_jaxpr(network.apply)(_shapes(network, length), jnp.zeros((1, length))).jaxpr)


def _count(program: Any) -> int:
    total = 0
    for equation in program.eqns:
        if equation.primitive.name == "dot_general":
            (contracted, _), _ = equation.params["dimension_numbers"]
            total += equation.outvars[0].aval.size * math.prod(equation.invars[0].aval.shape[i] for i in contracted)
        total += sum(_count(inner.jaxpr) for inner in equation.params.values() if isinstance(inner, core.ClosedJaxpr))
    return total
