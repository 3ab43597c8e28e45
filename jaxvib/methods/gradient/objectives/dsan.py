"""DSAN (Zhu et al., 2021): the MMD of the features within each class."""

import flax.linen as nn
import jax
from jaxtyping import Array

from jaxvib.losses.discrepancies import local_mmd
from jaxvib.losses.kernels import octave_gaussians, squared_distances
from jaxvib.models.network import Outputs
from jaxvib.training.objective import Alignment


class Dsan(Alignment):
    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        target = jax.lax.stop_gradient(nn.softmax(outputs.logits[len(labels) :]))
        classes = target.shape[1]
        predicted = nn.one_hot(target.argmax(axis=1), classes).max(axis=0)
        gram = octave_gaussians(squared_distances(outputs.features))
        return local_mmd(gram, nn.one_hot(labels, classes), target * predicted)
