"""AdaBN (Li et al., 2018): learn on the source, and normalise with the target's statistics."""

from typing import ClassVar

import jax

from jaxvib.methods.gradient.objectives.source_only import SourceOnly
from jaxvib.training.objective import Batch, Terms


class AdaBn(SourceOnly):
    """On a backbone without batch normalisation, this is source-only training."""

    takes_anchors: ClassVar[bool] = False

    def __call__(self, batch: Batch) -> Terms:
        if self.is_initializing():
            return super().__call__(batch)
        before = jax.tree.map(lambda x: x, self.get_variable("batch_stats", "network", {}))
        terms = super().__call__(batch)
        # Undo the source's update of the running statistics, and let the target make its own.
        if before:
            self.put_variable("batch_stats", "network", before)
            self.network(batch.target, train=True)
        return terms
