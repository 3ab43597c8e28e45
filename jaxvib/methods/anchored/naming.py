"""Naming a target: its stretches are grouped by timbre, and the groups compete for the source's names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxvib.methods.anchored import matching
from jaxvib.methods.anchored.anchors import Anchors, Rows, presence
from jaxvib.methods.anchored.source import spacing
from jaxvib.methods.anchored.stretches import Stretch, stacked
from jaxvib.methods.anchored.views import fingerprints

# Turns costs into calibrated probabilities.
TEMPERATURE = 0.2
# Two groups that sound different at one speed are probably different states. They pay this to share a name.
SHARING_PRICE = 1.5
# The most that a group pays to take a class past its share of a declared mix.
MIX_PRICE = 4.0
NOVELTY_MARGIN = 1.2
SAME_SPEED = 1.05
MOST_ANCHORS = 512


class Named(NamedTuple):
    """`anchors` now holds the target's too. `probabilities` has a row for each target signal, over the names."""

    anchors: Anchors
    probabilities: np.ndarray


def name_target(source: Anchors, stretches: Sequence[Stretch], mix: np.ndarray | None) -> Named:
    """`mix` is each class's share of the target's signals, or None if nothing is known of it."""
    prints, findings = fingerprints(stacked(stretches)), [stretch.finding for stretch in stretches]
    distances = matching.distances(prints, source.rows.fingerprints)
    resemblance = matching.costs(distances)
    group = _groups(stretches, prints.timbre)
    leaders = np.unique(group, return_index=True)[1]
    signal = np.array([stretch.signal for stretch in stretches])
    weight = 1 / np.bincount(signal)[signal]  # Each signal counts once, however long.

    # The same sensor on the same machine: its states lie nearer to their classes than those to one another.
    same_path = np.median(distances[0].min(axis=1)[leaders]) < matching.TIMBRE_REACH
    if same_path and np.median(resemblance.min(axis=1)[leaders]) < (typical := spacing(source)):
        source = replace(source, novelty=typical + NOVELTY_MARGIN)
    costs = _means(source.costs(resemblance, findings, cautious=mix is None), group)
    if mix is None:
        vouched = np.array([source.vouched(findings[i]) for i in leaders])
        shares = _undeclared(source, costs, np.array([stretches[i].rpm for i in leaders]), vouched)
    else:
        room = np.pad(mix, (0, len(source.names) - len(mix)), constant_values=1)
        shares = _shared_out(costs, np.bincount(group, weight) / weight.sum(), room, np.full(costs.shape, MIX_PRICE))

    # Each group's first stretch is kept before any group's second.
    kept = np.argsort(_rank_within(group), kind="stable")[:MOST_ANCHORS]
    scatter = np.array([stretch.scatter for stretch in stretches])
    rows = Rows(*prints, shares.argmax(axis=1)[group], presence(findings), scatter, shares.max(axis=1)[group])
    return Named(source.extended(Rows(*(column[kept] for column in rows))), _means(shares[group], signal))


def _groups(stretches: Sequence[Stretch], timbres: np.ndarray) -> np.ndarray:
    """Each stretch joins the first group whose founder it cannot be told from, or founds one."""
    founders: list[int] = []
    group = np.empty(len(stretches), int)
    for i, stretch in enumerate(stretches):
        gaps = np.mean((timbres[founders] - timbres[i]) ** 2, axis=1)
        near = (number for number in np.argsort(gaps)[:4] if _alike(stretch, stretches[founders[number]], gaps[number]))
        group[i] = next(near, len(founders))
        founders += [i] * int(group[i] == len(founders))
    return group


def _alike(first: Stretch, second: Stretch, gap: float) -> bool:
    allowed = min(first.scatter, second.scatter) * (0.4 + 1.5 / first.windows + 1.5 / second.windows)
    return gap < allowed and first.finding.faults == second.finding.faults


def _undeclared(source: Anchors, costs: np.ndarray, speeds: np.ndarray, vouched: np.ndarray) -> np.ndarray:
    """Any name may go unused or be used by all. Only groups at one speed are nudged apart."""
    free = vouched | source.healthy
    free[:, -1] = True
    if source.novelty is None:  # On a strange machine, losing a contest for a name is no sign of a new fault.
        costs[:, -1] += SHARING_PRICE * (costs.argmin(axis=1) < costs.shape[1] - 1)
    order = np.argsort(speeds)
    shares = np.empty_like(costs)
    for alike in np.split(order, np.flatnonzero(speeds[order][1:] > SAME_SPEED * speeds[order][:-1]) + 1):
        shares[alike] = _shared_out(
            costs[alike], np.ones(len(alike)), np.ones(costs.shape[1]), SHARING_PRICE * ~free[alike]
        )
    return shares


def _shared_out(costs: np.ndarray, mass: np.ndarray, room: np.ndarray, most: np.ndarray) -> np.ndarray:
    padding = (0, -len(costs) % 64)
    shares = _auction(np.pad(costs, (padding, (0, 0))), np.pad(mass, padding), room, np.pad(most, (padding, (0, 0))))
    return np.asarray(shares, float)[: len(costs)]


@jax.jit
def _auction(
    costs: Float[Array, "g n"], mass: Float[Array, " g"], room: Float[Array, " n"], most: Float[Array, "g n"]
) -> Float[Array, "g n"]:
    """Sinkhorn's iteration with bounded prices: a name costs more while it is over-full, but at most `most`."""

    def shares(prices: Array) -> Array:
        return jax.nn.softmax(-(costs + jnp.minimum(prices, most)) / TEMPERATURE)

    def reprice(_: int, prices: Array) -> Array:
        load = jnp.sum(mass[:, None] * shares(prices), axis=0)
        return jnp.clip(prices + TEMPERATURE * jnp.log(load / room + 1e-9), 0, most.max())

    return shares(jax.lax.fori_loop(0, 1000, reprice, jnp.zeros_like(room)))


def _means(rows: np.ndarray, group: np.ndarray) -> np.ndarray:
    totals = np.zeros((group.max() + 1, rows.shape[1]))
    np.add.at(totals, group, rows)
    return totals / np.bincount(group)[:, None]


def _rank_within(group: np.ndarray) -> np.ndarray:
    order = np.argsort(group, kind="stable")
    rank = np.empty_like(group)
    rank[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return rank
