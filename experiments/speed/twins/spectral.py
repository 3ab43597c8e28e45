"""PGAST."""

from collections import OrderedDict
from typing import Any

import torch
from torch import Tensor, fft, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm


class Transform(nn.Module):
    def __init__(self, length: int) -> None:
        super().__init__()
        self.severity_weights, self.scale, self.offset = (nn.Parameter(torch.zeros(size)) for size in (3, 4, 4))
        past_edges = (2 * fft.rfftfreq(length) - torch.tensor([-1, 0.25, 0.5, 0.75, 2])[:, None]) * 16
        above = (1 + torch.sin(torch.pi * past_edges.clamp(-0.5, 0.5))) / 2
        bell = torch.exp(-0.5 * torch.linspace(-2, 2, 4) ** 2)
        self.register_buffer("masks", above[:-1] - above[1:], persistent=False)
        self.register_buffer("taper", bell / bell.max(), persistent=False)

    def forward(self, windows: Tensor, spectrum: Tensor) -> Tensor:
        """The transformed spectrum."""
        magnitude = spectrum.abs()
        energy, centred = magnitude.square() @ self.masks.T, (windows - windows.mean(1, keepdim=True)).square()
        rms, kurtosis = windows.square().mean(1).sqrt(), centred.square().mean(1) / centred.mean(1).square()
        severity = torch.stack([rms.log(), (kurtosis / 3).log(), 4 * energy[:, 1:3].sum(1) / energy.sum(1) - 2], 1)
        alpha = 0.3 * torch.sigmoid(severity @ self.severity_weights)
        gain = (self.scale * (1 + alpha[:, None] * self.taper)) @ self.masks
        return spectrum * (functional.relu(magnitude * gain + self.offset @ self.masks) / (magnitude + 1e-12))


class Pgast(nn.Module):
    def __init__(self, config: dict[str, Any], classes: int) -> None:
        super().__init__()
        self.weights, sizes, length = config["loss"], config["network"]["spectral_cnn"], config["windows"]["length"]
        self.transform = Transform(length)
        layers: OrderedDict[str, nn.Module] = OrderedDict()
        for number, (before, width, taps) in enumerate(
            zip((1, *sizes["widths"]), sizes["widths"], sizes["taps"], strict=False)
        ):
            layers[f"conv{number}"] = spectral_norm(nn.Conv1d(before, width, taps, padding=taps // 2))
        self.backbone, self.span = nn.Sequential(layers), length // sizes["pooled"]
        self.head = spectral_norm(nn.Linear(width * sizes["pooled"], classes))
        low, lower, upper, high = self.transform.masks
        self.register_buffer("regimes", torch.stack([low, lower + upper, high])[:, None], persistent=False)

    def forward(self, windows: Tensor, labels: Tensor) -> Tensor:
        """The objective at the alignment's full weight. Source windows come first."""
        n, weights = len(labels), self.weights
        with torch.autocast(windows.device.type, enabled=False):
            before = fft.rfft(windows, norm="ortho")
            after = self.transform(windows, before)
            transformed, parts = fft.irfft(after, norm="ortho"), fft.irfft(after * self.regimes, norm="ortho")
        layers = [(layer.weight, layer.bias) for layer in self.backbone]  # Each spectral norm is computed once.

        def encode(signals: Tensor) -> Tensor:
            x = signals[:, None]
            for weight, bias in layers:
                x = functional.conv1d(x, weight, bias, padding=weight.shape[2] // 2).relu_()
            return x

        features = encode(transformed).unflatten(2, (-1, self.span)).mean(3)
        logits = self.head(features.mT.flatten(1)).float()
        embeddings = torch.cat([encode(part).mean(2) for part in parts], 1).float()

        shares = functional.one_hot(torch.cat([labels, logits[n:].argmax(1)]), logits.shape[1]).view(2, n, -1).float()
        counts = shares.sum(1, keepdim=True)
        means = ((shares / counts.clamp_min(1))[..., None] * embeddings.view(2, n, 1, -1)).sum(1)
        gaps = (means[0] - means[1]).square().sum(1) * (counts > 0).all(0)[0]
        alignment = gaps.mean() / (embeddings.var(0, correction=0).sum() + 1e-8)
        old, new = ((x.real.square() + x.imag.square() + 1e-3).log() / 2 for x in (before, after))
        return (
            functional.cross_entropy(logits[:n], labels)
            + weights["weight"] * alignment
            + weights["time_weight"] * functional.mse_loss(transformed, windows)
            + weights["spectrum_weight"] * functional.mse_loss(new, old)
        )
