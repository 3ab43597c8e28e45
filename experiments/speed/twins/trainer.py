"""A twin at work, on the weights and data of a fixture."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

from experiments.speed.twins.cnn import Jan
from experiments.speed.twins.spectral import Pgast
from experiments.speed.twins.swin import Uctl

TWINS = {"uctl": Uctl, "pgast": Pgast, "jan": Jan}
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def tensor(array: np.ndarray) -> Tensor:
    return torch.tensor(array, device=DEVICE, dtype=torch.long if array.dtype.kind == "i" else None)


def in_torch_layout(model: nn.Module, arrays: dict[str, np.ndarray]) -> dict[str, Tensor]:
    """Flax parameters, or their gradients, under the twin's names."""
    converted = {}
    for name, parameter in model.named_parameters():
        stem = name.replace("parametrizations.weight.original", "weight")
        array = tensor(arrays[stem.replace(".weight", ".kernel" if parameter.ndim > 1 else ".scale")])
        if stem.endswith("weight"):  # Flax has (taps, in, out).
            array = array.reshape(parameter.shape[::-1]).permute(*reversed(range(parameter.ndim)))
        converted[name] = array
    return converted


class Twin:
    """It must first match our loss, gradients and logits. A step draws windows, and clips before AdamW."""

    def __init__(self, fixture: dict[str, Any], *, compiled: bool = False, bfloat16: bool = False) -> None:
        self._config, self._fixture, self._bfloat16 = fixture["config"], fixture, bfloat16
        self.model = model = TWINS[self._config["method"]](self._config, fixture["classes"]).to(DEVICE)
        model.load_state_dict(in_torch_layout(model, fixture["params"]), strict=False)
        for layer in (layer for layer in model.modules() if hasattr(layer, "parametrizations")):
            [layer.weight for _ in range(3000)]  # Spectral norm's power iteration settles, as the fixture's has.
        torch.backends.cudnn.allow_tf32 = False  # float32 means float32, as for us.
        torch.backends.cudnn.benchmark = True
        self._prepare: Callable[..., Any] = torch.compile if compiled else lambda function: function
        self._loss = self._prepare(model)
        self._optimizer = torch.optim.AdamW(model.parameters(), self._config["optimizer"]["learning_rate"], fused=True)
        self._pools = [list(map(tensor, pool)) for pool in fixture["pools"]]
        self._windows, self._labels = tensor(fixture["windows"]), tensor(fixture["signal_labels"])

    def _autocast(self) -> Any:
        return torch.autocast(DEVICE, torch.bfloat16, enabled=self._bfloat16)

    def _check(self, ours: Tensor, theirs: Tensor) -> None:
        error = float((ours - theirs.detach()).norm() / ours.norm())
        assert error < (0.2 if self._bfloat16 else 2e-3), f"the twin is {error:.2%} off"

    def training(self) -> Callable[[int], None]:
        with self._autocast():
            loss = self._loss(self._windows, tensor(self._fixture["labels"]))
        loss.backward()
        self._check(tensor(self._fixture["loss"]), loss)
        ours = in_torch_layout(self.model, self._fixture["gradients"]).values()
        theirs = [parameter.grad for parameter in self.model.parameters()]
        self._check(*(torch.cat([x.ravel() for x in side]) for side in (ours, theirs)))
        return lambda steps: [self.step() for _ in range(steps)][-1].item()

    def inference(self) -> Callable[[int], None]:
        forward = self._prepare(self.model.eval().logits)

        def run(calls: int) -> Tensor:
            with torch.inference_mode(), self._autocast():
                return [forward(self._windows).float().softmax(1).cpu() for _ in range(calls)][-1]

        self._check(torch.tensor(self._fixture["probabilities"]), run(1))
        return run

    def step(self, *options: float) -> Tensor:
        (source, signals), (target, _) = (self._draw(*pool) for pool in self._pools)
        self._optimizer.zero_grad()
        with self._autocast():
            loss = self._loss(torch.cat([source, target]), self._labels[signals], *options)
        loss.backward()
        nn.utils.clip_grad_norm_(self.model.parameters(), self._config["optimizer"]["clip_norm"], foreach=True)
        self._optimizer.step()
        return loss.detach()

    def _draw(self, samples: Tensor, starts: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        count, length = self._config["train"]["batch_size"], self._config["windows"]["length"]
        signals = torch.randint(len(starts), (count,), device=DEVICE)
        first = starts[signals] + (torch.rand(count, device=DEVICE) * positions[signals]).long()
        return functional.layer_norm(samples.unfold(0, length, 1)[first], (length,), eps=0), signals


def flops(work: Callable[[int], None]) -> int:
    with FlopCounterMode(display=False) as counter:
        work(1)
    return counter.get_total_flops()
