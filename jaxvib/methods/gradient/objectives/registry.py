"""The objectives by their methods' names."""

from jaxvib.methods.gradient.objectives import (
    adabn,
    cdan,
    coral,
    dan,
    dann,
    dsan,
    jan,
    mmsd,
    pgast,
    source_only,
    uctl,
    vdr,
)
from jaxvib.training.objective import Objective

OBJECTIVES: dict[str, type[Objective]] = {
    "source_only": source_only.SourceOnly,
    "uctl": uctl.Uctl,
    "pgast": pgast.Pgast,
    "adabn": adabn.AdaBn,
    "dan": dan.Dan,
    "jan": jan.Jan,
    "coral": coral.Coral,
    "dann": dann.Dann,
    "cdan": cdan.Cdan,
    "dsan": dsan.Dsan,
    "mmsd": mmsd.Mmsd,
    "vdr": vdr.Vdr,
}
