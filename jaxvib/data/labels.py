"""Labels as sets of faults. Spelling, case and the order of a compound's parts do not matter."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from jaxvib.errors import InputError

HEALTHY = "healthy"
UNKNOWN = "unknown"
# Unseen compounds are named up to this many parts.
MAX_PARTS = 3

_SYNONYMS = {
    HEALTHY: ("normal", "good", "ok", "baseline", "no fault", "health"),
    "inner": ("ir", "inner race", "inner ring", "innerrace", "bpfi"),
    "outer": ("or", "outer race", "outer ring", "outerrace", "bpfo"),
    "ball": ("roller", "rolling element", "bsf"),
    "cage": ("retainer", "ftf"),
    "gear": ("tooth", "gear tooth"),
    "imbalance": ("unbalance", "unbalanced", "imbalanced"),
    "misalignment": ("misaligned",),
    "looseness": ("loose", "mechanical looseness"),
}
_MEANING = {
    spelling + suffix: name
    for name, synonyms in _SYNONYMS.items()
    for spelling in (name, *synonyms)
    for suffix in (("",) if name == HEALTHY else ("", " fault", " defect"))
}


def _spellings(label: str) -> list[str]:
    """A label's parts as written. A `+` with nothing on one side, as in `grade A+`, joins nothing."""
    parts = [part.strip() for part in label.split("+")]
    return parts if all(parts) else [label.strip()]


def _key(part: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", part).casefold().split())
    return _MEANING.get(re.sub("[_-]", " ", text), text)


def faults(label: str) -> frozenset[str]:
    """The faults that a label names. A healthy machine has none.

    >>> sorted(faults("Gear + Inner_Race")), sorted(faults("Normal"))
    (['gear', 'inner'], [])
    """
    return frozenset(map(_key, _spellings(label))) - {HEALTHY}


def has_compounds(labels: Iterable[str | None]) -> bool:
    return any(len(faults(label or "")) > 1 for label in labels)


@dataclass(frozen=True)
class Classes:
    """The labels that a model is trained on, as the user spelt them."""

    names: tuple[str, ...]

    @classmethod
    def of(cls, labels: Iterable[str]) -> "Classes":
        """One name for each distinct label: its commonest spelling. The order of `labels` has no effect."""
        spellings: dict[frozenset[str], list[str]] = {}
        for label in labels:
            spellings.setdefault(faults(label), []).append(label.strip())
        if frozenset([UNKNOWN]) in spellings:
            raise InputError(f"the source has the label {UNKNOWN!r}, which means no answer: rename or remove it")
        groups = (spellings[key] for key in sorted(spellings, key=lambda key: (len(key), sorted(key))))
        return cls(tuple(max(sorted(set(group)), key=group.count) for group in groups))

    def matches(self, other: "Classes") -> bool:
        """Whether they are the same but for their spelling."""
        return list(map(faults, self.names)) == list(map(faults, other.names))

    def index(self, label: str) -> int:
        return [faults(name) for name in self.names].index(faults(label))

    @property
    def parts(self) -> tuple[str, ...]:
        """The single faults among the names, each as first spelt."""
        spelt: dict[str, str] = {}
        for part in (part for name in self.names for part in _spellings(name)):
            spelt.setdefault(_key(part), part)
        return tuple(part for key, part in spelt.items() if key != HEALTHY)

    @property
    def unseen(self) -> tuple[str, ...]:
        """The combinations of the parts that are not among the names."""
        seen = set(map(faults, self.names))
        groups = (group for size in range(1, MAX_PARTS + 1) for group in combinations(self.parts, size))
        return tuple(name for name in map("+".join, groups) if faults(name) not in seen)

    def membership(self, labels: Iterable[str]) -> np.ndarray:
        """(labels, parts): 1 where a label holds a part."""
        keys = [_key(part) for part in self.parts]
        return np.array([[key in held for key in keys] for held in map(faults, labels)], np.float32).reshape(
            -1, len(keys)
        )
