"""How unlike two fingerprints are."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.methods.anchored.fingerprints import ENVELOPE_ORDERS, FINE_ORDERS, Fingerprints

# Order axes are stretched this far either way for the best match. A stated speed may be that far off,
# and a recording's exact speed must not be what identifies it.
SPEED_SEARCH = 0.04
QUERIES, REFERENCES = 8, 32


def distances(queries: Fingerprints, references: Fingerprints) -> np.ndarray:
    """(spectrum, query, reference): one minus the correlation."""
    count, known = len(queries.log_spectrum), len(references.log_spectrum)
    references = jax.device_put(
        Fingerprints(*(np.pad(view, ((0, -known % REFERENCES), (0, 0))) for view in references))
    )
    batches = (np.pad(view, ((0, -count % QUERIES), (0, 0))).reshape(-1, QUERIES, view.shape[1]) for view in queries)
    blocks = [_distances(Fingerprints(*batch), references) for batch in zip(*batches, strict=True)]
    return np.concatenate(blocks, axis=1)[:, :count, :known]


def costs(distances: np.ndarray, thresholds: Thresholds) -> np.ndarray:
    """w1 log(d1 / (d1 + r)) + w2 log(d2) + w3 log(d3), for the spectra's distances d, and r = `same_path_distance`.

    Nobody knows how far a new domain shifts each spectrum, and averaging over that leaves the logarithm of the
    distance. So each weighs in by how much nearer its best match is than the others: the log spectrum decides
    across loads, where it matches closely, and fades across sensors, where nothing does.
    """
    log, envelope, fine = np.maximum(distances, 1e-4)
    weights = thresholds.log_spectrum_weight, thresholds.envelope_spectrum_weight, thresholds.order_spectrum_weight
    return np.tensordot(weights, np.log([log / (log + thresholds.same_path_distance), envelope, fine]), 1)


def _interpolate(rows: Array, positions: Array) -> Array:
    """Values at fractional indices of the last axis, held at the ends."""
    positions = jnp.clip(positions, 0, rows.shape[-1] - 1)
    below = jnp.minimum(positions.astype(int), rows.shape[-1] - 2)
    return rows[..., below] + (positions - below) * (rows[..., below + 1] - rows[..., below])


def _correlations(queries: Array, references: Array) -> Array:
    queries = queries - queries.mean(axis=1, keepdims=True)
    products = jnp.matmul(queries, references.T, precision=jax.lax.Precision.HIGHEST)
    return products / (jnp.linalg.norm(queries, axis=1, keepdims=True) + 1e-20)


def _best_over_speeds(queries: Array, references: Array, orders: np.ndarray) -> Array:
    step = orders[1] - orders[0]
    count = int(SPEED_SEARCH * orders[-1] / step / 2)  # The top order moves two points at a time.

    def at(stretch: Array) -> Array:
        return _correlations(_interpolate(queries, (orders * stretch - orders[0]) / step), references)

    return jax.lax.map(at, jnp.exp(SPEED_SEARCH * jnp.arange(-count, count + 1) / count)).max(axis=0)


@jax.jit
def _distances(queries: Sequence[Array], references: Sequence[Array]) -> Float[Array, "3 q r"]:
    log, envelope, fine = (view / (jnp.linalg.norm(view, axis=1, keepdims=True) + 1e-20) for view in references)
    return 1 - jnp.stack(
        [
            _correlations(queries[0], log),
            _best_over_speeds(queries[1], envelope, ENVELOPE_ORDERS),
            _best_over_speeds(queries[2], fine, FINE_ORDERS),
        ]
    )
