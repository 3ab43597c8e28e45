"""CDAN+E (Long et al., 2018): DANN on features times predictions, weighted towards the certain ones."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array

from jaxvib.losses.adversarial import domain_confusion, reverse_gradient
from jaxvib.models.critic import Critic
from jaxvib.models.network import Outputs
from jaxvib.training.objective import Alignment


class Cdan(Alignment):
    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        softmax = jax.lax.stop_gradient(nn.softmax(outputs.logits))
        products = softmax[:, :, None] * reverse_gradient(outputs.features)[:, None, :]
        certainty = 1 + jnp.exp(-jax.scipy.special.entr(softmax).sum(axis=1))
        return domain_confusion(Critic()(products.reshape(len(softmax), -1)), certainty, len(labels))
