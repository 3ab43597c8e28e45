"""VDR (Qian et al., 2024), as its authors apply it: on the logits, with a normalised Student kernel."""

import math

from jaxtyping import Array

from jaxvib.losses.discrepancies import vdr
from jaxvib.losses.kernels import squared_distances, student
from jaxvib.models.network import Outputs
from jaxvib.training.objective import Alignment

DOF = 0.6
NORMALISER = math.gamma((DOF + 1) / 2) / (math.gamma(DOF / 2) * math.sqrt(DOF))


class Vdr(Alignment):
    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        return vdr(NORMALISER * student(squared_distances(outputs.logits), 2.0, DOF), len(labels))
