"""The domain discriminator of the adversarial methods."""

import flax.linen as nn
from jaxtyping import Array, Float


class Critic(nn.Module):
    """The logit that a row comes from the source."""

    width: int = 128

    @nn.compact
    def __call__(self, rows: Float[Array, "n d"]) -> Float[Array, " n"]:
        for _ in range(2):
            rows = nn.relu(nn.Dense(self.width)(rows))
        return nn.Dense(1)(rows)[:, 0]
