"""DAN (Long et al., 2015): the multi-kernel MMD of the features."""

from jaxtyping import Array

from jaxvib.losses.discrepancies import mmd
from jaxvib.losses.kernels import octave_gaussians, squared_distances
from jaxvib.models.network import Outputs
from jaxvib.training.objective import Alignment


class Dan(Alignment):
    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        return mmd(octave_gaussians(squared_distances(outputs.features)), len(labels))
