"""How unlike two fingerprints are."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxvib.methods.anchored.views import LINE_ORDERS, RHYTHM_ORDERS, Fingerprints, interpolate

# Order axes are stretched this far either way for the best match. A stated speed may be that far off,
# and a recording's exact speed must not be what identifies it.
SPEED_SEARCH = 0.04
# Beyond about this distance, timbres come from different paths and say little about the fault.
TIMBRE_REACH = 0.2
WEIGHTS = (1.0, 1.0, 2.0)  # Timbre, rhythm, lines.
QUERIES, REFERENCES = 8, 32


def distances(queries: Fingerprints, references: Fingerprints) -> np.ndarray:
    """(view, query, reference): one minus the correlation."""
    count, known = len(queries.timbre), len(references.timbre)
    references = jax.device_put(
        Fingerprints(*(np.pad(view, ((0, -known % REFERENCES), (0, 0))) for view in references))
    )
    batches = (np.pad(view, ((0, -count % QUERIES), (0, 0))).reshape(-1, QUERIES, view.shape[1]) for view in queries)
    blocks = [_distances(Fingerprints(*batch), references) for batch in zip(*batches, strict=True)]
    return np.concatenate(blocks, axis=1)[:, :count, :known]


def costs(distances: np.ndarray) -> np.ndarray:
    """The views' sum, as a negative log-likelihood.

    Nobody knows how far a new domain shifts each view, and averaging over that leaves the logarithm of the
    distance. So a view weighs in by how much nearer its best match is than the others: timbre decides
    across loads, where it matches closely, and fades across sensors, where nothing does.
    """
    timbre, rhythm, lines = np.maximum(distances, 1e-4)
    return np.tensordot(WEIGHTS, np.log([timbre / (timbre + TIMBRE_REACH), rhythm, lines]), 1)


def _correlations(queries: Array, references: Array) -> Array:
    queries = queries - queries.mean(axis=1, keepdims=True)
    products = jnp.matmul(queries, references.T, precision=jax.lax.Precision.HIGHEST)
    return products / (jnp.linalg.norm(queries, axis=1, keepdims=True) + 1e-20)


def _best_over_speeds(queries: Array, references: Array, orders: np.ndarray) -> Array:
    step = orders[1] - orders[0]
    count = int(SPEED_SEARCH * orders[-1] / step / 2)  # The top order moves two points at a time.

    def at(stretch: Array) -> Array:
        return _correlations(interpolate(queries, (orders * stretch - orders[0]) / step), references)

    return jax.lax.map(at, jnp.exp(SPEED_SEARCH * jnp.arange(-count, count + 1) / count)).max(axis=0)


@jax.jit
def _distances(queries: Sequence[Array], references: Sequence[Array]) -> Float[Array, "3 q r"]:
    timbre, rhythm, lines = (view / (jnp.linalg.norm(view, axis=1, keepdims=True) + 1e-20) for view in references)
    return 1 - jnp.stack(
        [
            _correlations(queries[0], timbre),
            _best_over_speeds(queries[1], rhythm, RHYTHM_ORDERS),
            _best_over_speeds(queries[2], lines, LINE_ORDERS),
        ]
    )
