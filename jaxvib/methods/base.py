"""What the gradient methods share.

A method is a Flax module round a network. Its fields are the keys of a config's `loss` section, and the
numbers among them may be traced. Called on one device's share of a batch, it returns the terms of the
global batch's objective, with their total as `loss`.
"""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array

from jaxvib.models.layers import DEVICE_AXIS
from jaxvib.models.network import Network, Outputs

Terms = dict[str, Array]


class Batch(NamedTuple):
    """This device's windows, the labels of all devices' source windows, and the share of training done."""

    source: Array
    target: Array
    labels: Array
    progress: Array


def gather(tree: Any, axis: int = 0) -> Any:
    """All devices' rows. A discrepancy averaged over devices would be another objective."""
    return jax.lax.all_gather(tree, DEVICE_AXIS, axis=axis, tiled=True)


def stack_domains(rows: Any) -> Any:
    """From each device's source rows then target rows, to all source rows then all target rows."""
    return jax.tree.map(
        lambda x: gather(x.reshape(2, -1, *x.shape[1:]), axis=1).reshape(-1, *x.shape[1:]), rows
    )


class Method(nn.Module):
    network: Network

    def classification(self, outputs: Outputs, labels: Array) -> Array:
        """The cross-entropy of the leading, labelled rows, for both heads."""
        loss = optax.softmax_cross_entropy_with_integer_labels(outputs.logits[: len(labels)], labels).mean()
        if outputs.part_logits is None:
            return loss
        parts = jnp.asarray(self.network.classes.membership(self.network.classes.names))[labels]
        return (
            loss
            + optax.sigmoid_binary_cross_entropy(outputs.part_logits[: len(labels)], parts).sum(axis=1).mean()
        )

    def encode(self, batch: Batch) -> Outputs:
        """The global batch's outputs, source rows first."""
        return stack_domains(self.network(jnp.concatenate([batch.source, batch.target]), train=True))


class Alignment(Method):
    """Cross-entropy plus `weight` times a discrepancy, which fades in after the share `warmup` of training."""

    weight: float
    warmup: float

    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        raise NotImplementedError

    @nn.compact
    def __call__(self, batch: Batch) -> Terms:
        outputs = self.encode(batch)
        classification = self.classification(outputs, batch.labels)
        alignment = self.discrepancy(outputs, batch.labels)
        # The schedule of Ganin et al. (2016): 2 / (1 + exp(-10 p)) - 1.
        fade = jnp.tanh(5 * jnp.maximum(batch.progress - self.warmup, 0) / jnp.maximum(1 - self.warmup, 1e-6))
        loss = classification + self.weight * fade * alignment
        return {"loss": loss, "classification": classification, "alignment": alignment}
