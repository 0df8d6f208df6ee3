"""A picture as the segmenter sees it, on a grid of cells, and the segments that prompts draw out of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from askless.perception.dino import Dino
from askless.perception.regions import corners, enlarged, grown, resized
from askless.perception.sam import BOTTOM_RIGHT, INSIDE, SIZE, TOP_LEFT, Embedding, Sam
from askless.perception.sam_graph import MASK_STRIDE
from askless.records.views import Features, Mask, Pixels, unit

CELLS = SIZE[0] // MASK_STRIDE, SIZE[1] // MASK_STRIDE
PATCHES = 16, 24  # of the encoder, which tells what looks like what
CLEAR = 0.965  # quality, from which a segment is very likely a whole object
FAMILIAR = -2.45  # strangeness, below which a segment is very likely one whole known product
_FLAT = 14  # grey levels: the most that neighbouring cells of a plain surface differ by
_SPECK = 0.2  # of a segment's largest part


@dataclass(frozen=True)
class Grid:
    """Maps between a picture of this shape and the cells. An upright picture is laid on its side."""

    shape: tuple[int, ...]

    @property
    def _turns(self) -> int:
        return int(self.shape[0] > self.shape[1])

    def fit(self, pixels: Pixels) -> Pixels:
        """At the segmenter's size."""
        size = SIZE if self._turns else SIZE[::-1]
        method = cv2.INTER_AREA if max(self.shape[:2]) > max(SIZE) else cv2.INTER_LINEAR
        return np.ascontiguousarray(np.rot90(cv2.resize(pixels, size, interpolation=method), self._turns), np.uint8)

    def cells(self, mask: Mask) -> Mask:
        return resized(np.ascontiguousarray(np.rot90(mask, self._turns)), CELLS)

    def cell(self, x: float, y: float) -> tuple[int, int]:
        across, down = (x + 0.5) / self.shape[1], (y + 0.5) / self.shape[0]
        across, down = (down, 1 - across) if self._turns else (across, down)
        return min(int(across * CELLS[1]), CELLS[1] - 1), min(int(down * CELLS[0]), CELLS[0] - 1)

    def mask(self, cells: Mask) -> Mask:
        return enlarged(np.ascontiguousarray(np.rot90(cells, -self._turns)), self.shape)


@dataclass(frozen=True, eq=False)
class Segment:
    cells: Mask
    quality: float  # the overlap with the truth that the model expects. It is higher for a whole thing than for a part

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.cells))


def nothing() -> Mask:
    return np.zeros(CELLS, bool)


def cell_colours(fitted: Pixels) -> Pixels:
    return np.asarray(cv2.resize(fitted, CELLS[::-1], interpolation=cv2.INTER_AREA), np.uint8)


class Segmenter:
    """For one picture, at the model's size."""

    def __init__(
        self, sam: Sam, dino: Callable[[], Dino], fitted: Pixels, strangeness: Callable[[Mask], float] | None = None
    ) -> None:
        """`dino` is called only if there is a doubt about some segment. `strangeness` needs known products."""
        self._strangeness, self.has_examples = strangeness, strangeness is not None
        self._judged: dict[bytes, float] = {}
        self._drawn: dict[bytes, Segment] = {}
        self._sam, self._dino, self._fitted = sam, dino, fitted
        self._embedding: Embedding = sam.embed(
            np.asarray(cv2.resize(fitted, sam.size[::-1], interpolation=cv2.INTER_AREA))
        )
        self.colours = cell_colours(fitted)
        contrast = cv2.morphologyEx(self.colours, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self.flat: Mask = contrast.max(axis=2) < _FLAT

    def at(self, point: tuple[int, int]) -> list[Segment]:
        """The things, small and large, that the point may be on."""
        return [each for each in self._ask([point], [INSIDE], 4) if grown(each.cells)[point[::-1]]]

    def around(self, cells: Mask) -> Segment:
        """The thing that fills their box. A box draws a cleaner outline than a point does."""
        if (key := (box := corners(cells)).tobytes()) not in self._drawn:
            self._drawn[key] = self._ask(box, [TOP_LEFT, BOTTOM_RIGHT], 1)[0]
        return self._drawn[key]

    def strangeness(self, cells: Mask) -> float:
        """As `Examples.strangeness`; 0 where no product is known."""
        if (key := cells.tobytes()) not in self._judged:
            self._judged[key] = self._strangeness(cells) if self._strangeness else 0.0
        return self._judged[key]

    def likeness_to_border(self, cells: Mask) -> float:
        """The mean cosine between their features and the most similar others at the picture's border."""
        is_border = np.pad(np.zeros((PATCHES[0] - 2, PATCHES[1] - 2), bool), 1, constant_values=True)
        cosines = self._patches @ self._patches[is_border.ravel() & (_weights(grown(cells, 7)) == 0)].T
        return float(np.average(cosines.max(axis=1, initial=0), weights=_weights(cells)))

    @cached_property
    def _patches(self) -> Features:
        return unit(self._dino().patches(self._fitted, *PATCHES))

    def _ask(self, points: ArrayLike, kinds: list[int], count: int) -> list[Segment]:
        scale = np.divide(self._sam.size, SIZE)[::-1]
        logits, quality = self._sam.decode(self._embedding, np.add(points, 0.5) * scale - 0.5, kinds)
        return [Segment(_tidied(cv2.resize(logits[at], CELLS[::-1])), float(quality[at])) for at in range(count)]


def _weights(cells: Mask) -> Features:
    """For each patch. Those that the cells fill count most."""
    return np.square(cv2.resize(cells.astype(np.float32), PATCHES[::-1], interpolation=cv2.INTER_AREA)).ravel()


def _tidied(logits: Features) -> Mask:
    """Without specks and pinholes."""
    smooth = np.asarray(cv2.blur(logits, (3, 3)) > 0)
    cells = smooth | ((logits > 0) & grown(smooth))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(cells.view(np.uint8))
    areas = boxes[:, cv2.CC_STAT_AREA]
    return np.asarray(cells & (areas >= _SPECK * areas[1:].max(initial=0))[labels])
