"""The empty bench: making one of several pictures, and telling whether a picture is from the same fixed camera."""

from collections.abc import Sequence

import cv2
import numpy as np

from askless.perception.scaling import reduced
from askless.records.views import Pixels

_SIDE = 192  # pixels: the longer side at which two pictures are compared
_RIM = 8  # pixels there: the margin of a picture, where few objects lie
_ALIKE = 14  # levels, in every channel
_EDGE = 24  # levels of contrast within three pixels
_LEAST_RIM, _LEAST_AREA, _LEAST_EDGES = 0.75, 0.3, 0.6  # the shares that must be alike


def without_objects(pictures: Sequence[Pixels]) -> Pixels:
    """Whatever lies in the same place in fewer than half of them goes."""
    middle: Pixels = np.sort(np.stack(pictures), axis=0)[len(pictures) // 2]
    return middle


def shows_bench(pixels: Pixels, bench: Pixels) -> bool:
    """Both have one shape, though perhaps not one scale. The exposure may differ by up to a quarter.

    A plain surface looks the same from anywhere, so the bench's edges must also lie where they did.
    """
    empty = reduced(bench, _SIDE)
    seen = cv2.resize(pixels, empty.shape[1::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
    rim = np.ones(empty.shape[:2], bool)
    rim[_RIM:-_RIM, _RIM:-_RIM] = False
    gain = np.clip(np.median((seen[rim] + 1) / (empty[rim] + 1.0)), 0.8, 1.25)
    is_alike = np.abs(seen / gain - empty).max(axis=2) < _ALIKE
    edges = cv2.morphologyEx(empty, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2) > _EDGE
    are_in_place = np.count_nonzero(is_alike & edges) >= _LEAST_EDGES * np.count_nonzero(edges) - _RIM**2
    return bool(is_alike[rim].mean() >= _LEAST_RIM and is_alike.mean() >= _LEAST_AREA and are_in_place)
