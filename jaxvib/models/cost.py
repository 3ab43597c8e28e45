"""A network's size, counted on its traced program."""

import math
from collections import Counter
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.extend import core


def _shapes(network: nn.Module, length: int) -> Any:
    return jax.eval_shape(network.init, jax.random.key(0), jnp.zeros((1, length)))


def parameters(network: nn.Module, length: int) -> int:
    return sum(leaf.size for leaf in jax.tree.leaves(_shapes(network, length)["params"]))


def multiply_adds(network: nn.Module, length: int) -> Counter[str]:
    """Those of the matrix products for one window, by the path of the module that holds them."""
    return _count(jax.make_jaxpr(network.apply)(_shapes(network, length), jnp.zeros((1, length))).jaxpr, "")


def _count(program: Any, scope: str) -> Counter[str]:
    total: Counter[str] = Counter()
    for equation in program.eqns:
        path = f"{scope}/{equation.source_info.name_stack}"
        if equation.primitive.name == "dot_general" and equation.invars[1].aval.ndim > 1:  # Not a mean.
            (contracted, _), _ = equation.params["dimension_numbers"]
            depth = math.prod(equation.invars[0].aval.shape[i] for i in contracted)
            total[path] += equation.outvars[0].aval.size * depth
        for inner in equation.params.values():
            if isinstance(inner, core.ClosedJaxpr | core.Jaxpr):
                total += _count(getattr(inner, "jaxpr", inner), path)
    return total
