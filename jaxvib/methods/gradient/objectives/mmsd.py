"""MMSD (Qian et al., 2023), as its authors apply it: on the logits, with a Gaussian of sigma 3."""

from jaxtyping import Array

from jaxvib.losses.discrepancies import mmsd
from jaxvib.losses.kernels import gaussian, squared_distances
from jaxvib.models.network import Outputs
from jaxvib.training.objective import Alignment


class Mmsd(Alignment):
    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        return mmsd(gaussian(squared_distances(outputs.logits), 2 * 3.0**2), len(labels))
