"""What a gradient method is to the trainer: a Flax module that gives the terms of a loss."""

from typing import Any, ClassVar, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array

from jaxvib.models.layers import DEVICE_AXIS
from jaxvib.models.network import Network, Outputs

Terms = dict[str, Array]


class Batch(NamedTuple):
    """This device's windows, the labels of all devices' source windows, and the share of training done.

    With the `anchor` option, `anchors` has the anchored method's class for each target window, or -1.
    """

    source: Array
    target: Array
    labels: Array
    progress: Array
    anchors: Array | None = None


def gather(tree: Any, axis: int = 0) -> Any:
    """All devices' rows. A discrepancy averaged over devices would be another objective."""
    return jax.lax.all_gather(tree, DEVICE_AXIS, axis=axis, tiled=True)


def stack_domains(rows: Any) -> Any:
    """From each device's source rows then target rows, to all source rows then all target rows."""
    return jax.tree.map(lambda x: gather(x.reshape(2, -1, *x.shape[1:]), axis=1).reshape(-1, *x.shape[1:]), rows)


def paired(rows: Any, batch: Batch) -> tuple[Any, Array]:
    """The rows that an alignment should compare, and the labels of the source's.

    With anchors, each target row faces a source row of its class. The source thus takes on the target's
    class mix, and the alignment has no reason to invent faults. A pair stands in for each row that has none.
    """
    if batch.anchors is None:
        return rows, batch.labels
    n = len(batch.labels)
    ahead = (jnp.arange(n) - jnp.arange(n)[:, None]) % n  # how far on, cyclically, row j lies from row i
    fits = batch.anchors[:, None] == batch.labels
    # For each place, the next target row that has a partner, and the next source row that is one for it.
    target = jnp.where(fits.any(axis=1), ahead, n).argmin(axis=1)
    source = jnp.where(fits[target], ahead, n).argmin(axis=1)
    order = jnp.concatenate([source, jnp.where(fits.any(), n + target, source)])
    return jax.tree.map(lambda x: x[order], rows), batch.labels[source]


class Objective(nn.Module):
    """The base of every gradient method: a Flax module round a `network`.

    A subclass's fields are the keys of a config's `loss` section, and the floats among them may be traced and swept.
    Called on one device's share of a `Batch`, it returns the scalar terms of the whole batch's objective by name,
    with their total as `loss`.

    >>> class Confident(Objective):
    ...     weight: float = 0.1
    ...
    ...     def __call__(self, batch):
    ...         outputs = self.encode(batch)
    ...         entropy = optax.softmax_cross_entropy(outputs.logits, nn.softmax(outputs.logits)).mean()
    ...         return {"loss": self.classification(outputs, batch.labels, batch.anchors) + self.weight * entropy}
    >>> import jaxvib
    >>> jaxvib.get_config(Confident).loss.weight
    0.1
    """

    network: Network

    # Whether anchors keep it from forcing the source's class mix on the target.
    takes_anchors: ClassVar[bool] = True

    def classification(self, outputs: Outputs, labels: Array, anchors: Array | None = None) -> Array:
        """The cross-entropy of both heads on the source, plus that on the target's anchors."""
        n, known = len(labels), labels if anchors is None else jnp.concatenate([labels, jnp.maximum(anchors, 0)])
        losses = optax.softmax_cross_entropy_with_integer_labels(outputs.logits[: len(known)], known)
        if outputs.part_logits is not None:
            parts = jnp.asarray(self.network.classes.membership(self.network.classes.names))[known]
            losses += optax.sigmoid_binary_cross_entropy(outputs.part_logits[: len(known)], parts).sum(axis=1)
        return losses[:n].mean() + (0 if anchors is None else jnp.mean(losses[n:] * (anchors >= 0)))

    def encode(self, batch: Batch) -> Outputs:
        """The global batch's outputs, source rows first."""
        return stack_domains(self.network(jnp.concatenate([batch.source, batch.target]), train=True))


class Alignment(Objective):
    """Cross-entropy plus `weight` times a discrepancy, which fades in after the share `warmup` of training.

    >>> class MeanGap(Alignment):
    ...     def discrepancy(self, outputs, labels):
    ...         source, target = jnp.split(outputs.features, 2)
    ...         return jnp.sum((source.mean(axis=0) - target.mean(axis=0)) ** 2)
    >>> import jaxvib
    >>> jaxvib.get_config(MeanGap).method
    'mean_gap'
    """

    weight: float = 1.0
    warmup: float = 0.0

    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        """A scalar. `outputs` has `features` and `logits` for n source rows, of these `labels`, then n target rows."""
        raise NotImplementedError

    @nn.compact
    def __call__(self, batch: Batch) -> Terms:
        outputs = self.encode(batch)
        classification = self.classification(outputs, batch.labels, batch.anchors)
        alignment = self.discrepancy(*paired(outputs, batch))
        # The schedule of Ganin et al. (2016): 2 / (1 + exp(-10 p)) - 1.
        fade = jnp.tanh(5 * jnp.maximum(batch.progress - self.warmup, 0) / jnp.maximum(1 - self.warmup, 1e-6))
        loss = classification + self.weight * fade * alignment
        return {"loss": loss, "classification": classification, "alignment": alignment}
