"""UCTL (Zhou et al., 2026): cross-entropy and the joint VDR-MMSD discrepancy."""

import flax.linen as nn

from jaxvib.losses.joint import jvm
from jaxvib.training.objective import Batch, Objective, Terms, paired


class Uctl(Objective):
    """a * cross-entropy + (1 - a) * JVM, for a = `classification_share`.

    JVM is off until the share `delay` of training, and marginal until the share `warmup`.

    `kernel_on` is "features", as in the paper, or "logits", as the authors of MMSD and VDR have it.
    """

    classification_share: float
    vdr_share: float
    delay: float
    warmup: float
    kernel_on: str

    def __call__(self, batch: Batch) -> Terms:
        outputs = self.encode(batch)
        classification = self.classification(outputs, batch.labels, batch.anchors)
        outputs, _ = paired(outputs, batch)
        alignment = jvm(
            getattr(outputs, self.kernel_on),
            nn.softmax(outputs.logits),
            len(batch.labels),
            vdr_share=self.vdr_share,
            warming_up=batch.progress < self.warmup,
        )
        weight = (1 - self.classification_share) * (batch.progress >= self.delay)
        loss = self.classification_share * classification + weight * alignment
        return {"loss": loss, "classification": classification, "alignment": alignment}
