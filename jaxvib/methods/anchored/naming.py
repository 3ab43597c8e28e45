"""Naming a target: its segments are grouped by their log spectra, and the groups share out the source's names."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.methods.anchored import matching
from jaxvib.methods.anchored.anchors import Anchors, Rows, presence
from jaxvib.methods.anchored.fingerprints import fingerprints
from jaxvib.methods.anchored.segments import Segment, stacked
from jaxvib.methods.anchored.source import spacing

MOST_ANCHORS = 512
NEAREST_GROUPS = 4  # that a segment may join
LEAST_ROOM = 0.2  # A full class still takes a group that prefers it by the inverse of this.


def name_target(source: Anchors, segments: Sequence[Segment], mix: np.ndarray | None) -> tuple[Anchors, np.ndarray]:
    """The anchors with the target's too, and for each of its signals the probability of each name.

    `mix` is each class's share of the target's signals, or None if nothing is known of it.
    """
    thresholds = source.thresholds
    prints, physics = fingerprints(stacked(segments)), [segment.physics for segment in segments]
    distances = matching.distances(prints, source.rows.fingerprints)
    spectral = matching.costs(distances, thresholds)
    group = _groups(segments, prints.log_spectrum, thresholds)
    firsts = np.unique(group, return_index=True)[1]
    signal = np.array([segment.signal for segment in segments])

    # The same sensor on the same machine: its states lie nearer to their classes than those to one another.
    same_path = np.median(distances[0].min(axis=1)[firsts]) < thresholds.same_path_distance
    if same_path and np.median(spectral.min(axis=1)[firsts]) < (typical := spacing(source)):
        source = replace(source, novelty=typical + thresholds.novelty_margin)
    if mix is None:
        costs = _means(source.cautious_costs(spectral, physics), group)
        shares = _without_a_mix(source, costs, [segments[i] for i in firsts])
        names = shares.argmax(axis=1)
    else:
        costs = _means(source.class_costs(spectral, physics), group)
        weight = 1 / np.bincount(signal)[signal]  # Each signal counts once, however long.
        mass = np.bincount(group, weight) / weight.sum()
        capacity = np.pad(mix, (0, len(source.names) - len(mix)), constant_values=1)
        shares = _assigned(costs, mass, capacity, np.full(costs.shape, thresholds.mix_cost), thresholds)
        names = _rounded(shares, mass, capacity)

    # Each group's first segment is kept before any group's second.
    kept = np.argsort(_rank_within(group), kind="stable")[:MOST_ANCHORS]
    lines, scatter = presence(physics, source.faults, thresholds), np.array([segment.scatter for segment in segments])
    rows = Rows(*prints, names[group], lines, scatter, shares[group, names[group]])
    after = replace(source, contested=_contested(source, segments, group, names))
    return after.extended(Rows(*(column[kept] for column in rows))), _means(shares[group], signal)


def _contested(source: Anchors, segments: Sequence[Segment], group: np.ndarray, names: np.ndarray) -> float:
    """The share of signals whose name another group has at the same speed, with no lines to vouch for it.

    One machine in one state has one spectrum. So either they are of several sensors, or a fault goes unnamed.
    """
    firsts = np.unique([segment.signal for segment in segments], return_index=True)[1]
    unsure = [i for i in firsts if not source.confirmed(segments[i].physics)[names[group[i]]]]
    groups: dict[tuple[int, float], set[int]] = defaultdict(set)
    for i in unsure:
        groups[names[group[i]], segments[i].rpm].add(group[i])
    return sum(len(groups[names[group[i]], segments[i].rpm]) > 1 for i in unsure) / len(firsts)


def _groups(segments: Sequence[Segment], log_spectra: np.ndarray, thresholds: Thresholds) -> np.ndarray:
    """Each segment joins the nearest group whose first member it cannot be told from, or else begins one."""
    firsts: list[int] = []
    group = np.empty(len(segments), int)
    for i, segment in enumerate(segments):
        gaps = np.mean((log_spectra[firsts] - log_spectra[i]) ** 2, axis=1)
        nearest = np.argsort(gaps)[:NEAREST_GROUPS]
        alike = [n for n in nearest if _are_alike(segment, segments[firsts[n]], gaps[n], thresholds)]
        if alike:
            group[i] = alike[0]
        else:
            group[i] = len(firsts)
            firsts.append(i)
    return group


def _are_alike(first: Segment, second: Segment, gap: float, thresholds: Thresholds) -> bool:
    scatters = thresholds.group_scatters + thresholds.group_sampling * (1 / first.windows + 1 / second.windows)
    same_lines = first.physics.found == second.physics.found
    return same_lines and gap < scatters * min(first.scatter, second.scatter)


def _without_a_mix(source: Anchors, costs: np.ndarray, firsts: Sequence[Segment]) -> np.ndarray:
    """Any name may go unused or be used by all. But groups at one speed are probably different states."""
    thresholds = source.thresholds
    may_share = np.array([source.confirmed(segment.physics) for segment in firsts]) | source.healthy
    may_share[:, -1] = True
    if source.novelty is None:  # On another machine, to lose a name to another group is no sign of a new fault.
        costs[:, -1] += thresholds.sharing_cost * (costs.argmin(axis=1) < costs.shape[1] - 1)
    speeds = np.array([segment.rpm for segment in firsts])
    order = np.argsort(speeds)
    steps_up = np.flatnonzero(speeds[order][1:] > thresholds.same_speed * speeds[order][:-1]) + 1
    shares = np.empty_like(costs)
    for alike in np.split(order, steps_up):
        most = thresholds.sharing_cost * ~may_share[alike]
        shares[alike] = _assigned(costs[alike], np.ones(len(alike)), np.ones(costs.shape[1]), most, thresholds)
    return shares


def _rounded(shares: np.ndarray, mass: np.ndarray, capacity: np.ndarray) -> np.ndarray:
    """A name for each group, the surest first. Two that divide the same names between them then take one each."""
    room, names = capacity.astype(float), np.empty(len(shares), int)
    for group in np.argsort(-shares.max(axis=1), kind="stable"):
        names[group] = np.argmax(shares[group] * np.clip(room / mass[group], LEAST_ROOM, 1))
        room[names[group]] -= mass[group]
    return names


def _assigned(
    costs: np.ndarray, mass: np.ndarray, capacity: np.ndarray, most: np.ndarray, thresholds: Thresholds
) -> np.ndarray:
    """`_sinkhorn`, padded so that few programs serve all sizes."""
    padding = (0, -len(costs) % 64)
    padded_costs, padded_most = (np.pad(x, (padding, (0, 0))) for x in (costs, most))
    shares = _sinkhorn(padded_costs, np.pad(mass, padding), capacity, padded_most, thresholds.temperature)
    return np.asarray(shares, float)[: len(costs)]


@jax.jit
def _sinkhorn(
    costs: Float[Array, "g n"],
    mass: Float[Array, " g"],
    capacity: Float[Array, " n"],
    most: Float[Array, "g n"],
    temperature: float,
) -> Float[Array, "g n"]:
    """Each group's share of each name: softmax(-(costs + min(penalty, most)) / temperature).

    A name's penalty rises by temperature * log(load / capacity), where its load is the mass that it is given.
    """

    def shares(penalties: Array) -> Array:
        return jax.nn.softmax(-(costs + jnp.minimum(penalties, most)) / temperature)

    def update(_: int, penalties: Array) -> Array:
        load = jnp.sum(mass[:, None] * shares(penalties), axis=0)
        return jnp.clip(penalties + temperature * jnp.log(load / capacity + 1e-9), 0, most.max())

    return shares(jax.lax.fori_loop(0, 1000, update, jnp.zeros_like(capacity)))


def _means(rows: np.ndarray, group: np.ndarray) -> np.ndarray:
    totals = np.zeros((group.max() + 1, rows.shape[1]))
    np.add.at(totals, group, rows)
    return totals / np.bincount(group)[:, None]


def _rank_within(group: np.ndarray) -> np.ndarray:
    order = np.argsort(group, kind="stable")
    rank = np.empty_like(group)
    rank[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return rank
