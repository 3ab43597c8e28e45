"""JAN (Long et al., 2017): the joint MMD of features and softmax outputs."""

import flax.linen as nn
from jaxtyping import Array

from jaxvib.losses.joint import jmmd
from jaxvib.methods.base import Alignment
from jaxvib.models.network import Outputs


class Jan(Alignment):
    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        return jmmd(outputs.features, nn.softmax(outputs.logits), len(labels))
