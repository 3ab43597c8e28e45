"""Deep CORAL (Sun and Saenko, 2016): the distance between the features' covariances."""

from jaxtyping import Array

from jaxvib.losses.discrepancies import coral
from jaxvib.models.network import Outputs
from jaxvib.training.objective import Alignment


class Coral(Alignment):
    def discrepancy(self, outputs: Outputs, labels: Array) -> Array:
        return coral(outputs.features[: len(labels)], outputs.features[len(labels) :])
