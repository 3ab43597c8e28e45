"""A trained network as a scorer."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import jax
import jax.numpy as jnp
import numpy as np
from flax import traverse_util
from jaxtyping import Array

from jaxvib.data.labels import Classes
from jaxvib.data.recording import Signal
from jaxvib.data.windows import Windowing
from jaxvib.diagnosis.finding import Examiner
from jaxvib.inference.scorer import Verdict
from jaxvib.models.network import Network, build_network
from jaxvib.models.operations import in_float32, on_cpu
from jaxvib.presets.checks import check_values

# Windows go through in batches of one size: one compile, and the same bits however a signal is cut.
# A network with more than this many weights is never given padding, which a live stream would wait for.
BATCH, MANY_WEIGHTS = 16, 10**6


@partial(jax.jit, static_argnums=(0, 1))
@in_float32
def _forward(network: Network, windowing: Windowing, variables: Any, windows: Array) -> tuple[Array, Array]:
    """Probabilities and features.

    The multi-label head gives each combination that training never showed the product of its parts'
    probabilities. The softmax shares out the rest.
    """
    outputs: Any = network.apply(variables, windowing.normalize(windows))
    seen = jax.nn.softmax(outputs.logits)
    if outputs.part_logits is None:
        return seen, outputs.features
    held = network.classes.membership(network.classes.unseen).T
    unseen = jnp.exp(outputs.part_logits @ held - jax.nn.softplus(outputs.part_logits).sum(axis=1, keepdims=True))
    return jnp.concatenate([seen * (1 - unseen.sum(axis=1, keepdims=True)), unseen], axis=1), outputs.features


@dataclass(frozen=True, eq=False)
class NetworkScorer:
    """`settings` is a config's `network` section."""

    kind: ClassVar[str] = "network"
    classes: Classes
    windowing: Windowing
    settings: Mapping[str, Any]
    variables: Mapping[str, Any]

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

    def probabilities(self, windows: np.ndarray) -> np.ndarray:
        return self.outputs(windows)[0]

    def features(self, windows: np.ndarray, signal: Signal) -> np.ndarray:
        return self.outputs(windows)[1]

    def outputs(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities and features."""
        results = [_forward(self.network, self.windowing, self._on_device, batch) for batch in self._batches(windows)]
        probabilities, features = (np.concatenate(parts)[: len(windows)] for parts in zip(*results, strict=True))
        return probabilities, features

    def export(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        settings = {
            "classes": self.classes.names,
            "windows": asdict(self.windowing),
            "network": dict(self.settings),
        }
        return settings, traverse_util.flatten_dict(dict(self.variables), sep=".")

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        check_values({"windows": settings["windows"], "network": settings["network"] | {"band_edges": "quarters"}})
        variables = traverse_util.unflatten_dict(arrays, sep=".")
        return cls(
            Classes(tuple(settings["classes"])), Windowing(**settings["windows"]), settings["network"], variables
        )


class NetworkJudge:
    """A recording's verdict is the label with the highest probability, summed over its windows.

    The envelope spectrum goes with it as evidence for the reader, and has no say.
    """

    def __init__(self, scorer: NetworkScorer, signal: Signal) -> None:
        self._examiner = Examiner(signal)
        self._scorer, self._total, self._windows = scorer, np.zeros(len(scorer.labels)), 0

    def hear(self, samples: np.ndarray) -> None:
        self._examiner.push(samples)

    def score(self, windows: np.ndarray, *, each: bool) -> list[Verdict]:
        probabilities = self._scorer.probabilities(windows)
        self._total, self._windows = self._total + probabilities.sum(axis=0, dtype=float), self._windows + len(windows)
        return [self._likeliest(row, "the likeliest label") for row in probabilities] if each else []

    def verdict(self) -> Verdict:
        verdict = self._likeliest(self._total / self._windows, f"the likeliest label over {self._windows} windows")
        return verdict._replace(evidence=self._examiner.finding())

    def _likeliest(self, probabilities: np.ndarray, reason: str) -> Verdict:
        best = int(probabilities.argmax())
        if best >= len(self._scorer.classes.names):
            reason += "; the source showed only the parts of this compound"
        return Verdict(self._scorer.labels[best], float(probabilities[best]), reason)
