"""UCTL (Zhou et al., 2026): cross-entropy and the joint VDR-MMSD discrepancy."""

import flax.linen as nn

from jaxvib.errors import choose
from jaxvib.losses.joint import jvm
from jaxvib.methods.base import Batch, Method, Terms, paired


class Uctl(Method):
    """a * cross-entropy + (1 - a) * JVM, for a = `classification_share`. JVM is marginal during `warmup`."""

    classification_share: float
    vdr_share: float
    warmup: float
    kernel_on: str

    def __call__(self, batch: Batch) -> Terms:
        outputs = self.encode(batch)
        classification = self.classification(outputs, batch.labels, batch.anchors)
        outputs, _ = paired(outputs, batch)
        alignment = jvm(
            choose("loss.kernel_on", self.kernel_on, {"features": outputs.features, "logits": outputs.logits}),
            nn.softmax(outputs.logits),
            len(batch.labels),
            vdr_share=self.vdr_share,
            warming_up=batch.progress < self.warmup,
        )
        loss = self.classification_share * classification + (1 - self.classification_share) * alignment
        return {"loss": loss, "classification": classification, "alignment": alignment}
