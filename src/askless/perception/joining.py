"""Decide which neighbouring segments are one object, and which one segment is two."""

from functools import cache
from itertools import combinations

import cv2
import numpy as np

from askless.perception.regions import components, divided, extremes, grown, hull, lobes, share
from askless.perception.segments import FAMILIAR, Segment, Segmenter
from askless.records.views import Features

# The log odds that two neighbours are one object. The weights are near a logistic regression's on 600 such pairs.
_BIAS = -9.4
_COLOUR = 4.7  # for the overlap of their palettes
_GAIN = 0.75  # for how much surer the model is of both together than of each
_FIT = 6.0  # for how well its segment around both fits them
_SIZE = -0.7  # for the log of the smaller one's area, as a share of a typical piece's
_LEAST_SIZE = 0.15  # a share below which smallness says no more
_LARGE, _SMALL = 6.0, 1.3  # for how much more like a known product both together look than each does
_DRAWN_AS_ONE = 3.0  # if the model first drew them so
_HOPELESS = -4.5  # odds before looks are weighed, which is slow

_TWIN_QUALITY, _TWIN_SIZE = 0.95, 0.7  # two good segments of about one size are two objects, however alike
_COLOUR_BINS = 5  # a channel
_CONVEX = 0.93  # of its hull. Two objects seldom fill so much
_PROBES, _PART_QUALITY = 3, 0.6
_LEAST_PART = 15  # cells


def typical_area(pieces: list[Segment]) -> float:
    """Half of their cells are in pieces at least so large."""
    areas = [piece.area for piece in pieces]
    return float(np.quantile(areas, 0.5, weights=areas, method="inverted_cdf"))


def separated(piece: Segment, segmenter: Segmenter) -> list[Segment]:
    """The model tends to draw twins that touch as one."""
    if len(parts := lobes(piece.cells)) > 1:
        redrawn = [(cells, segmenter.around(cells)) for cells in parts]
        if all(each.quality >= _TWIN_QUALITY and share(cells, each.cells) > 0.8 for cells, each in redrawn):
            return [Segment(cells, each.quality) for cells, each in redrawn]
    return [piece]


def split(piece: Segment, typical: float, segmenter: Segmenter) -> list[Segment]:
    """What looks like no known product may be two that touch. Prompts at its ends show where it would part."""
    cells = piece.cells
    if not segmenter.has_examples or share(cells, hull(cells)) > _CONVEX or segmenter.strangeness(cells) < FAMILIAR:
        return [piece]
    drawn = [each for point in extremes(cells, _PROBES) for each in segmenter.at(point)]
    tried: list[Segment] = []
    for part in sorted(drawn, key=lambda each: -each.quality):
        rest = components(grown(~grown(~cells | grown(part.cells))), max(_LEAST_PART, 0.04 * piece.area))
        is_part = rest and part.area > max(_LEAST_PART, 0.05 * piece.area) and share(cells, part.cells) > 0.8
        is_new = all(share(each.cells & part.cells, each.cells | part.cells) < 0.6 for each in tried)
        if is_part and is_new and part.quality > _PART_QUALITY and len(tried) < 2 * _PROBES:
            halves = part.cells & cells, max(rest, key=np.count_nonzero)
            first, second = pair = [Segment(half, segmenter.around(half).quality) for half in halves]
            tried += pair
            if _union(first, second, typical, segmenter, _DRAWN_AS_ONE)[0] < 0:
                return [
                    Segment(own, each.quality) for own, each in zip(divided(cells, list(halves)), pair, strict=True)
                ]
    return [piece]


def joined(pieces: list[Segment], segmenter: Segmenter) -> list[Segment]:
    """Neighbours become one, the likeliest first, for as long as that is likelier than not."""
    typical = typical_area(pieces) if pieces else 0

    @cache
    def union(first: Segment, second: Segment) -> tuple[float, Segment]:
        if np.count_nonzero(grown(first.cells, 2) & second.cells) < 3:
            return -np.inf, first
        return _union(first, second, typical, segmenter)

    while pairs := [pair for pair in combinations(pieces, 2) if union(*pair)[0] > 0]:
        pair = max(pairs, key=lambda pair: union(*pair)[0])
        pieces = [*(piece for piece in pieces if piece not in pair), union(*pair)[1]]
    return pieces


def _union(
    first: Segment, second: Segment, typical: float, segmenter: Segmenter, prior: float = 0
) -> tuple[float, Segment]:
    """The log odds that they are one, and that one."""
    small, large = sorted((first, second), key=lambda piece: piece.area)
    are_twins = min(small.quality, large.quality) >= _TWIN_QUALITY and small.area > _TWIN_SIZE * large.area
    if are_twins and not segmenter.has_examples:
        return -np.inf, large
    whole = segmenter.around(cells := small.cells | large.cells)
    odds = prior + _BIAS + _COLOUR * np.sqrt(_palette(small, segmenter) * _palette(large, segmenter)).sum()
    odds += _SIZE * np.log(max(small.area / min(typical, 2 * large.area), _LEAST_SIZE))
    odds += _GAIN * (_sureness(whole.quality) - (_sureness(small.quality) + _sureness(large.quality)) / 2)
    odds += _FIT * share(whole.cells & cells, whole.cells | cells)
    if segmenter.has_examples and odds > _HOPELESS:
        both, one, other = map(segmenter.strangeness, (cells, large.cells, small.cells))
        odds += _LARGE * (one - both) + _SMALL * (other - both)
    return float(odds), Segment(cells, max(whole.quality, large.quality))


def _sureness(quality: float) -> float:
    return -float(np.log(1.005 - quality))


def _palette(piece: Segment, segmenter: Segmenter) -> Features:
    counts = cv2.calcHist([segmenter.colours], [0, 1, 2], piece.cells.view(np.uint8), [_COLOUR_BINS] * 3, [0, 256] * 3)
    return np.asarray(counts / piece.area, np.float32)
