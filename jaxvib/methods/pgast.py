"""PGAST (Mushtaq et al.): a regularised spectral transform, and class means aligned per frequency regime."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxvib.errors import choose
from jaxvib.losses.discrepancies import class_mean_distance
from jaxvib.losses.kernels import mean_bandwidth, squared_distances
from jaxvib.losses.regularisers import complex_spectrum_penalty, log_spectrum_penalty, time_penalty
from jaxvib.methods.base import Batch, Method, Terms, stack_domains
from jaxvib.models.network import Outputs
from jaxvib.models.spectral_transform import QUARTERS, regimes

SPECTRUM_PENALTIES = {"log": log_spectrum_penalty, "complex": complex_spectrum_penalty}


class Pgast(Method):
    """The alignment is off for the share `warmup` of training, then rises to `weight` over the share `anneal`.

    `alignment` is "regimes" (embeddings of the low, middle and high parts of the signal), "slices" (the
    paper's three slices of one embedding), "marginal" (no classes and no regimes) or "none".
    """

    weight: float
    warmup: float
    anneal: float
    time_weight: float
    spectrum_weight: float
    alignment: str
    spectrum_penalty: str

    def __call__(self, batch: Batch) -> Terms:
        windows = jnp.concatenate([batch.source, batch.target])
        local = self.network(windows, train=True)
        windows, outputs = stack_domains((windows, local))
        classification = self.classification(outputs, batch.labels)
        spectrum_penalty = choose("loss.spectrum_penalty", self.spectrum_penalty, SPECTRUM_PENALTIES)
        regulariser = self.time_weight * time_penalty(windows, outputs.transformed)
        regulariser += self.spectrum_weight * spectrum_penalty(windows, outputs.transformed)
        alignment = self._discrepancy(local.transformed, outputs, batch.labels)
        rise = jnp.clip((batch.progress - self.warmup) / jnp.maximum(self.anneal, 1e-6), 0, 1)
        loss = classification + self.weight * rise * alignment + regulariser
        return {
            "loss": loss,
            "classification": classification,
            "alignment": alignment,
            "regulariser": regulariser,
        }

    def _discrepancy(self, transformed: Array, outputs: Outputs, labels: Array) -> Array:
        n, classes = len(labels), outputs.logits.shape[1]
        source, target = nn.one_hot(labels, classes), nn.one_hot(outputs.logits[n:].argmax(axis=1), classes)

        def by_regime() -> Array:
            edges = self.network.transform.edges if self.network.transform else QUARTERS
            # Band-limited signals must not reach the running statistics of a backbone that keeps some.
            embeddings = jnp.stack(
                [stack_domains(self.network.backbone(part)) for part in regimes(transformed, edges)]
            )
            distance = jax.vmap(class_mean_distance, in_axes=(0, None, None))(
                embeddings, source, target
            ).sum()
            # In units of the embeddings' spread, so that one weight suits any backbone.
            return distance / mean_bandwidth(jax.vmap(squared_distances)(embeddings).sum(axis=0))

        discrepancies = {
            "regimes": by_regime,
            # Squared distances summed over slices are the distance of the whole.
            "slices": lambda: class_mean_distance(outputs.features, source, target),
            "marginal": lambda: class_mean_distance(outputs.features, jnp.ones((n, 1)), jnp.ones((n, 1))),
            "none": lambda: jnp.zeros(()),
        }
        return choose("loss.alignment", self.alignment, discrepancies)()
