"""JAN (Long et al., 2017): the joint MMD of features and softmax outputs."""

import flax.linen as nn
from jaxtyping import Array

from jaxvib.losses.joint import jmmd
from jaxvib.models.network import Outputs
from jaxvib.training.objective import Alignment


class Jan(Alignment):
    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        return jmmd(outputs.features, nn.softmax(outputs.logits), len(labels))
