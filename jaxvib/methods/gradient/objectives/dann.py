"""DANN (Ganin et al., 2016): features that a critic cannot assign to a domain."""

import jax.numpy as jnp
from jaxtyping import Array

from jaxvib.losses.adversarial import domain_confusion, reverse_gradient
from jaxvib.models.critic import Critic
from jaxvib.models.network import Outputs
from jaxvib.training.objective import Alignment


class Dann(Alignment):
    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        scores = Critic()(reverse_gradient(outputs.features))
        return domain_confusion(scores, jnp.ones_like(scores), len(labels))
