"""Labels for a target batch, from a model's own outputs."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

ROUNDS = 10
LEAST_LOG_PROBABILITY = -30.0


@jax.jit
def balanced_labels(logits: Float[Array, "n c"], mix: Float[Array, " c"]) -> Int[Array, " n"]:
    """The likeliest class of each row, once Sinkhorn's scaling has brought the classes' shares near to `mix`.

    As in Asano et al. (2020). No class can then take over the target.

    >>> balanced_labels(jnp.array([[3.0, 0.0], [1.0, 0.0]]), jnp.array([0.5, 0.5])).tolist()
    [0, 1]
    """
    logs = jnp.maximum(jax.nn.log_softmax(logits), LEAST_LOG_PROBABILITY)
    for _ in range(ROUNDS):
        logs = jax.nn.log_softmax(logs + jnp.log(mix + 1e-20) - jax.nn.logsumexp(logs, axis=0))
    return logs.argmax(axis=1)
