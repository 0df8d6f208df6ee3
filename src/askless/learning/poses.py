"""Chooses where to look next, from this item's first view and the sweeps of earlier items.

A pose helps if it shows a code or settles the item. Items that look alike from the first camera lie alike, so the same
poses help them. Among those, the one goes first that best parts this item's candidates.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from askless.records.views import Features, unit

KEPT = 400  # the latest sweeps, from which it learns
_SHARPNESS, _RIDGE = 3.0, 1.0  # of the kernel regression from a first view to a pose's code
_RIVALS = 4  # candidates
_UNKNOWN = 0.5  # how well a pose parts two products, until it has seen both


class Side(NamedTuple):
    features: Features
    has_helped: bool


class Sweep(NamedTuple):
    """An item's first view, and what the poses that were visited showed."""

    label: str | None
    glance: Features
    sides: Mapping[str, Side]


class PoseChooser:
    def __init__(self, sweeps: Sequence[Sweep]) -> None:
        self._sweeps = sweeps

    def chances(self, glance: Features, poses: Sequence[str]) -> dict[str, float]:
        """That each helps. An untried pose has even odds."""
        if not self._sweeps:
            return dict.fromkeys(poses, 0.5)
        glances = np.array([each.glance for each in self._sweeps])
        mean = glances.mean(axis=0)
        known, new = unit(glances - mean), unit(glance - mean)
        kernel, likeness = _kernel(known @ known.T), _kernel(known @ new)
        chances = {}
        for pose in poses:
            tried = [index for index, each in enumerate(self._sweeps) if pose in each.sides]
            helped = np.array([self._sweeps[index].sides[pose].has_helped for index in tried], float)
            usual = (helped.sum() + 1) / (len(tried) + 2)
            weights = np.linalg.solve(kernel[np.ix_(tried, tried)] + _RIDGE * np.eye(len(tried)), helped - usual)
            chances[pose] = float(np.clip(usual + likeness[tried] @ weights, 0, 1))
        return chances

    def best(self, chances: Mapping[str, float], candidates: Sequence[tuple[str, float]]) -> str:
        """The first where they tie. Parting is of use only as far as the item is one of the candidates at all."""
        known = sum(chance for _, chance in candidates[:_RIVALS])
        return max(
            chances, key=lambda pose: chances[pose] + (1 - chances[pose]) * known * self.parting(candidates, pose) / 2
        )

    def parting(self, candidates: Sequence[tuple[str, float]], pose: str) -> float:
        """From 0 to 1: how unlike the likely candidates look from there, against how much each varies."""
        chances, seen = dict(candidates[:_RIVALS]), defaultdict(list)
        for sweep in self._sweeps:
            if sweep.label in chances and pose in sweep.sides:
                seen[sweep.label].append(sweep.sides[pose].features)
        pairs = list(combinations(chances, 2))
        weights = [chances[one] * chances[other] + 1e-9 for one, other in pairs]
        scores = [_apart(seen[one], seen[other]) for one, other in pairs]
        return float(np.average(scores, weights=weights)) if pairs else _UNKNOWN


def _kernel(cosines: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(_SHARPNESS * (cosines - 1)))


def _apart(one: list[Features], other: list[Features]) -> float:
    """The share of the distance between two products' views that two views of one product do not have."""
    within = [np.square(a - b).sum() for views in (one[-6:], other[-6:]) for a, b in combinations(views, 2)]
    if not (one and other and within):
        return _UNKNOWN
    between = np.mean([np.square(a - b).sum() for a in one[-6:] for b in other[-6:]])
    share = max(1 - np.mean(within) / between, 0) if between else 0
    return float((len(within) * share + 2 * _UNKNOWN) / (len(within) + 2))
