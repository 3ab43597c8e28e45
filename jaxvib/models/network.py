"""A whole classifier: an optional spectral transform, a backbone and the heads."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import chex
import flax.linen as nn
from jaxtyping import Array, Float

from jaxvib.data.labels import Classes
from jaxvib.errors import InputError, choose
from jaxvib.models.cnn import Cnn
from jaxvib.models.layers import bounded_weights
from jaxvib.models.spectral_cnn import SpectralCnn
from jaxvib.models.spectral_transform import SpectralTransform
from jaxvib.models.swin1d import Swin1D

BACKBONES: dict[str, Any] = {"swin": Swin1D, "cnn": Cnn, "spectral_cnn": SpectralCnn}


class Outputs(NamedTuple):
    """Per window. `part_logits` has a column for each single fault, or is None without the multi-label head."""

    transformed: Array
    features: Array
    logits: Array
    part_logits: Array | None


class Bottleneck(nn.Module):
    """A backbone, and a hidden layer of `width` that sees all its outputs at once."""

    backbone: nn.Module
    width: int
    spectral_norm: bool

    @nn.compact
    def __call__(self, windows: Float[Array, "n t"], train: bool = False) -> Float[Array, "n d"]:
        features = self.backbone(windows, train)
        kernel, bias = bounded_weights(features.shape[1], self.width, "hidden", self.spectral_norm, train)
        return nn.relu(features @ kernel + bias)


class Network(nn.Module):
    """If `on_spectra`, its inputs are order spectra, and not samples."""

    backbone: nn.Module
    classes: Classes
    transform: SpectralTransform | None = None
    compounds: bool = False
    spectral_norm: bool = False
    on_spectra: bool = False

    @nn.compact
    def __call__(self, windows: Float[Array, "n t"], train: bool = False) -> Outputs:
        if self.transform is not None:
            windows = self.transform(windows)
        features = self.backbone(windows, train)
        chex.assert_shape(features, (len(windows), None), custom_message="a backbone must give one row for each window")

        def head(width: int, name: str) -> Array:
            kernel, bias = bounded_weights(features.shape[1], width, name, self.spectral_norm, train)
            return features @ kernel + bias

        part_logits = head(len(self.classes.parts), "part_head") if self.compounds else None
        return Outputs(windows, features, head(len(self.classes.names), "head"), part_logits)


def build_network(settings: Mapping[str, Any], classes: Classes) -> Network:
    """The network that a config's `network` section describes. Lists, as JSON has them, count as tuples."""
    name = settings["backbone"]
    backbone = choose("network.backbone", name, BACKBONES)
    options: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in settings[name].items()
    }
    if name == "swin" and options["width"] % options["heads"]:
        raise InputError("network.swin.width must be a multiple of network.swin.heads")
    edges, on_spectra = tuple(settings["band_edges"]), settings.get("on_spectra", False)
    transforms = {
        "none": None,
        "bands": SpectralTransform(edges, on_spectra=on_spectra, learn_edges=settings.get("learn_edges", False)),
        "literal": SpectralTransform(edges, literal=True),
    }
    encoder, spectral_norm = backbone(**options), options.get("spectral_norm", False)
    width = settings.get("bottleneck", 0)
    return Network(
        backbone=Bottleneck(encoder, width, spectral_norm) if width else encoder,
        classes=classes,
        transform=transforms[settings["transform"]],
        compounds=settings["compounds"],
        spectral_norm=spectral_norm,
        on_spectra=on_spectra,
    )
