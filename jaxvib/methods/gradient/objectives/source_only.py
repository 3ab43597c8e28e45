"""No adaptation: the score that every other method has to beat."""

from jaxvib.training.objective import Batch, Objective, Terms, gather


class SourceOnly(Objective):
    def __call__(self, batch: Batch) -> Terms:
        loss = self.classification(gather(self.network(batch.source, train=True)), batch.labels)
        return {"loss": loss, "classification": loss}
