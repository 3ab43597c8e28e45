"""A trained network as a predictor."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import jax
import jax.numpy as jnp
import numpy as np
from flax import traverse_util
from jaxtyping import Array

from jaxvib.data.labels import Classes
from jaxvib.data.recording import Signal
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.errors import InputError
from jaxvib.features.windows import Windowing
from jaxvib.methods.predictor import BandGains, Predictor
from jaxvib.models.layers import normalize
from jaxvib.models.network import BACKBONES, Network, build_network
from jaxvib.models.operations import in_float32, on_cpu
from jaxvib.presets.checks import check_values

# Windows go through in batches of one size: one compile, and the same bits however a signal is cut.
# A network with more than this many weights is never given padding, which a live stream would wait for.
BATCH, MANY_WEIGHTS = 16, 10**6


@partial(jax.jit, static_argnums=(0, 1))
@in_float32
def _forward(network: Network, standardize: bool, variables: Any, inputs: Array) -> tuple[Array, Array]:
    """Probabilities and features.

    The multi-label head gives each combination that training never showed the product of its parts'
    probabilities. The softmax shares out the rest.
    """
    outputs: Any = network.apply(variables, normalize(inputs, standardize))
    seen = jax.nn.softmax(outputs.logits)
    if outputs.part_logits is None:
        return seen, outputs.features
    held = network.classes.membership(network.classes.unseen).T
    unseen = jnp.exp(outputs.part_logits @ held - jax.nn.softplus(outputs.part_logits).sum(axis=1, keepdims=True))
    return jnp.concatenate([seen * (1 - unseen.sum(axis=1, keepdims=True)), unseen], axis=1), outputs.features


@dataclass(frozen=True, eq=False)
class NetworkPredictor(Predictor):
    """`settings` is a config's `network` section."""

    kind: ClassVar[str] = "network"
    learns_embedding: ClassVar[bool] = True
    classes: Classes
    windowing: Windowing
    settings: Mapping[str, Any]
    variables: Mapping[str, Any]
    thresholds: Thresholds = field(default_factory=Thresholds)

    @cached_property
    def network(self) -> Network:
        return build_network(self.settings, self.classes)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return self.classes.names + (self.classes.unseen if self.network.compounds else ())

    @cached_property
    def _on_device(self) -> Any:
        return jax.device_put(self.variables)

    @cached_property
    def _is_large(self) -> bool:
        return sum(leaf.size for leaf in jax.tree.leaves(self.variables)) > MANY_WEIGHTS

    def _batches(self, windows: np.ndarray) -> list[np.ndarray]:
        """A large network takes whole batches and then single windows. A CPU's cache holds only single ones."""
        if not self._is_large:
            windows = np.pad(windows, ((0, -len(windows) % BATCH), (0, 0)))
        batched = 0 if self._is_large and on_cpu() else len(windows) // BATCH * BATCH
        return [*windows[:batched].reshape(-1, BATCH, windows.shape[1]), *windows[batched:, None]]

    def judge(self, signal: Signal) -> "NetworkJudge":
        return NetworkJudge(self, signal)

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return self.outputs(inputs)[0]

    def embed(self, windows: np.ndarray, signal: Signal) -> np.ndarray:
        return self.outputs(self.windowing.inputs(windows, signal))[1]

    def outputs(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities and features, from what `Windowing.inputs` gives."""
        forward = partial(_forward, self.network, self.windowing.standardize, self._on_device)
        results = [forward(batch) for batch in self._batches(inputs)]
        probabilities, features = (np.concatenate(parts)[: len(inputs)] for parts in zip(*results, strict=True))
        return probabilities, features

    def band_gains(self, pieces: Sequence[tuple[np.ndarray, Signal]]) -> BandGains | None:
        if (transform := self.network.transform) is None:
            return None
        variables = {"params": self.variables["params"]["transform"]}

        def measure(inputs: Array) -> Any:
            rows = normalize(inputs, self.windowing.standardize)
            parts = [transform.apply(variables, rows, method=name) for name in ("severity", "alpha", "gains")]
            return [*parts, transform.apply(variables, method="band_edges")]

        inputs = np.concatenate([self.windowing.inputs(*piece) for piece in pieces])
        return BandGains(*jax.device_get(jax.jit(measure)(inputs)))

    def export(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {"network": dict(self.settings)}, traverse_util.flatten_dict(dict(self.variables), sep=".")

    @classmethod
    def restore(
        cls,
        classes: Classes,
        windowing: Windowing,
        thresholds: Thresholds,
        settings: dict[str, Any],
        arrays: dict[str, np.ndarray],
    ) -> Self:
        network = settings["network"]
        check_values({"windows": asdict(windowing), "network": network | {"band_edges": "quarters"}})
        if network["backbone"] not in BACKBONES:
            raise InputError(
                f"its backbone {network['backbone']!r} is none of jaxvib's, and a model brings no code: "
                "name the config file that defines it with --config, or give its class as backbone"
            )
        return cls(classes, windowing, network, traverse_util.unflatten_dict(arrays, sep="."), thresholds)


class NetworkJudge:
    """A recording's verdict is the label with the highest probability, summed over its windows.

    What physics found goes with it as evidence, and has a say only where it raises an alert that the network missed.
    """

    def __init__(self, predictor: NetworkPredictor, signal: Signal) -> None:
        self._signal, self._assumptions = signal, predictor.windowing.assumptions(signal)
        self._predictor, self._total, self._windows = predictor, np.zeros(len(predictor.labels)), 0

    def push(self, windows: np.ndarray, *, each: bool) -> list[Assessment]:
        probabilities = self._predictor.probabilities(self._predictor.windowing.inputs(windows, self._signal))
        self._total, self._windows = self._total + probabilities.sum(axis=0, dtype=float), self._windows + len(windows)
        return [self._likeliest(row, "the likeliest label") for row in probabilities] if each else []

    def verdict(self, physics: Assessment) -> Assessment:
        answer = self._likeliest(self._total / self._windows, f"the likeliest label over {self._windows} windows")
        return answer.with_evidence(physics)

    def _likeliest(self, shares: np.ndarray, reason: str) -> Assessment:
        labels, best = self._predictor.labels, int(shares.argmax())
        if best >= len(self._predictor.classes.names):
            reason += "; the source showed only the parts of this compound"
        probabilities = dict(zip(labels, shares.tolist(), strict=True))
        return Assessment(labels[best], float(shares[best]), reason, probabilities=probabilities).noted(
            *self._assumptions
        )
