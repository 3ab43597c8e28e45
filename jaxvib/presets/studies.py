"""Studies: named variations of one config. They are PGAST's protocols, and work with any method."""

from collections.abc import Callable

from ml_collections import ConfigDict

from jaxvib.errors import InputError
from jaxvib.presets.base import Changes

Variants = dict[str, Changes]

_NO_ADAPTER = {"network.transform": "none"}
_NO_MMD = {"loss.alignment": "none"}
_NO_NORM = {"network.spectral_cnn.spectral_norm": False}

ABLATIONS: Variants = {
    "full": {},
    "no_adapter": _NO_ADAPTER,
    "no_mmd": _NO_MMD,
    "adapter_only": _NO_MMD | _NO_NORM,
    "mmd_only": _NO_ADAPTER | _NO_NORM | {"loss.alignment": "marginal"},
    "baseline": _NO_ADAPTER | _NO_MMD | _NO_NORM,
}


def repeat(config: ConfigDict) -> Variants:
    """The config as it is, for cross-validation or several seeds."""
    return {config.method: {}}


def regimes(config: ConfigDict) -> Variants:
    """The three amplitude regimes."""
    return {name: {"data.regime": name} for name in ("heterogeneous", "semi-homogeneous", "homogeneous")}


def severity(config: ConfigDict) -> Variants:
    """Larger defects in the target, on CWRU or the simulated rig."""
    target = config.data.get("target_name", config.data.name)
    if target == "cwru":
        return {f"0.{mils:03} in": {"data.target_size": mils, "data.regime": None} for mils in (7, 14, 21)}
    if target == "simulated":
        return {f"severity {level}": {"data.target_severity": level} for level in (1.0, 1.4, 2.0, 2.4)}
    raise InputError(f"{target} has no levels of severity: take the target from cwru or simulated")


def compound(config: ConfigDict) -> Variants:
    """Each compound, or the one in data.withhold, is left out of the source, and then of the target too."""
    labels = [config.data.withhold] if config.data.withhold else [x for x in config.data.get("labels", ()) if "+" in x]
    if not labels:
        raise InputError("there is no compound to leave out: add one to data.labels, or name it in data.withhold")
    return {
        f"{label} {where}": {"data.withhold": label, "data.target_withhold": also}
        for label in labels
        for where, also in (("only in target", ""), ("in neither", label))
    }


def ablations(config: ConfigDict) -> Variants:
    """PGAST, and five ways to take it apart."""
    if config.method != "pgast":
        raise InputError("the ablations are PGAST's: use --config=pgast")
    return dict(ABLATIONS)


def noise(config: ConfigDict) -> Variants:
    """White noise in the target, at falling signal-to-noise ratios."""
    return {"clean": {}} | {f"{db:g} dB": {"data.target_snr_db": db} for db in (10.0, 5.0, 0.0, -5.0)}


STUDIES: dict[str, Callable[[ConfigDict], Variants]] = {
    study.__name__: study for study in (repeat, regimes, severity, compound, ablations, noise)
}
