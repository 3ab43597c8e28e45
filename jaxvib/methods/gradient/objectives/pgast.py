"""PGAST (Mushtaq et al.): a regularised spectral transform, and class means aligned per frequency regime."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxvib.losses.discrepancies import class_mean_distance
from jaxvib.losses.pseudo_labels import balanced_labels
from jaxvib.losses.regularisers import complex_spectrum_penalty, log_spectrum_penalty, time_penalty
from jaxvib.models.layers import DEVICE_AXIS
from jaxvib.models.network import Outputs
from jaxvib.models.spectral_cnn import SpectralCnn
from jaxvib.models.spectral_transform import QUARTERS, regimes
from jaxvib.training.objective import Batch, Objective, Terms, paired, stack_domains

SPECTRUM_PENALTIES = {"log": log_spectrum_penalty, "complex": complex_spectrum_penalty}


class Pgast(Objective):
    """The alignment is off for the share `warmup` of training, then rises to `weight` over the share `anneal`.

    `alignment` is "regimes" (embeddings of the low, middle and high parts of the signal), "slices" (the
    paper's three slices of one embedding), "marginal" (no classes and no regimes) or "none". The target's
    `pseudo_labels` are its "likeliest" classes, as in the paper, or are "balanced" to the source's class mix.
    """

    weight: float
    warmup: float
    anneal: float
    time_weight: float
    spectrum_weight: float
    alignment: str
    spectrum_penalty: str
    pseudo_labels: str

    def __call__(self, batch: Batch) -> Terms:
        windows = jnp.concatenate([batch.source, batch.target])
        local = self.network(windows, train=True)
        outputs = stack_domains(local)
        classification = self.classification(outputs, batch.labels, batch.anchors)
        spectrum_penalty = SPECTRUM_PENALTIES[self.spectrum_penalty]
        own = self.time_weight * time_penalty(windows, local.transformed)
        own += self.spectrum_weight * spectrum_penalty(windows, local.transformed)
        regulariser = jax.lax.pmean(own, DEVICE_AXIS)
        alignment = self._discrepancy(local.transformed, outputs, batch)
        rise = jnp.clip((batch.progress - self.warmup) / jnp.maximum(self.anneal, 1e-6), 0, 1)
        loss = classification + self.weight * rise * alignment + regulariser
        return {
            "loss": loss,
            "classification": classification,
            "alignment": alignment,
            "regulariser": regulariser,
        }

    def _discrepancy(self, transformed: Array, outputs: Outputs, batch: Batch) -> Array:
        n, classes = len(batch.labels), outputs.logits.shape[1]
        features, labels = paired(outputs.features, batch)
        pseudo_labels = self._pseudo_labels(outputs.logits[n:], labels) if batch.anchors is None else labels
        shares = nn.one_hot(labels, classes), nn.one_hot(pseudo_labels, classes)

        def by_regime() -> Array:
            # To move the edges must be no way to lower the distance.
            edges = jax.lax.stop_gradient(self.network.transform.band_edges()) if self.network.transform else QUARTERS
            bands = regimes(transformed, edges, self.network.on_spectra)
            # Side by side, the regimes' squared distances add up.
            parts = jnp.concatenate([self._embed(part) for part in bands], axis=1)
            embeddings, _ = paired(stack_domains(parts), batch)
            # In units of the embeddings' variance, so that shrinking them all gains nothing.
            return class_mean_distance(embeddings, *shares) / (embeddings.var(axis=0).sum() + 1e-8) / classes

        discrepancies = {
            "regimes": by_regime,
            "slices": lambda: class_mean_distance(features, *shares),
            "marginal": lambda: class_mean_distance(features, jnp.ones((n, 1)), jnp.ones((n, 1))),
            "none": lambda: jnp.zeros(()),
        }
        return discrepancies[self.alignment]()

    def _pseudo_labels(self, logits: Array, source_labels: Array) -> Array:
        if self.pseudo_labels == "likeliest":
            return logits.argmax(axis=1)
        return balanced_labels(logits, nn.one_hot(source_labels, logits.shape[1]).mean(axis=0))

    def _embed(self, windows: Array) -> Array:
        """Not in training mode: band-limited signals must not reach the backbone's statistics."""
        backbone = self.network.backbone
        # A window starts anywhere, so class means that kept its time axis would differ by noise alone.
        whole = isinstance(backbone, SpectralCnn) and not self.network.on_spectra
        return backbone(windows, whole=True) if whole else backbone(windows)
