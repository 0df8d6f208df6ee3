"""Find every object in a picture, with no training. Depth and a picture of the empty bench help where there are any."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from askless.errors import ImageError
from askless.perception.assembly import assemble
from askless.perception.backdrop import compare
from askless.perception.cutout import check_aligned, checked_mask
from askless.perception.dino import shared_dino
from askless.perception.familiarity import Examples
from askless.perception.regions import components, corners, divided, most_prominent, share
from askless.perception.sam import QUICK_SIZE, SIZE, shared_sam
from askless.perception.scaling import reduced
from askless.perception.segments import CELLS, Grid, Segmenter, cell_colours
from askless.perception.survey import LEAST_AREA, Survey
from askless.perception.table import find_objects
from askless.records.views import Depth, Intrinsics, Mask, Pixels
from askless.settings import Settings

LIMIT = 100  # objects in a picture
_SPARE_PROMPTS = 100  # beyond two for each object allowed: for surfaces, shadows and clutter
_MAIN_PROMPTS = 20  # the largest patches come first, so the rest would be clutter
_JUDGED_SIDE = 1024  # pixels: enough of a picture to compare its segments with examples
_MOST_CHANGED = 0.8  # of a picture. Beyond it, the empty bench is of some other place
_REGION_SPAN = 0.5  # of the picture in which a region is parted


@dataclass(frozen=True)
class Finder:
    """Holds no state, so it can be pickled and shared by threads. The model loads when it is first needed."""

    weights: Path | None = None
    threads: int = 0  # 0: one for each core
    provider: str | None = None  # of ONNX Runtime
    encoder_weights: Path | None = None  # the glance's model helps to tell objects from their surroundings
    examples: Examples | None = None  # of known products, which help to tell wholes from parts and from pairs

    @classmethod
    def of(cls, settings: Settings, examples: Examples | None = None) -> Finder:
        return cls(settings.finder_weights, settings.threads, settings.provider, settings.weights, examples)

    def __call__(
        self,
        pixels: Pixels,
        *,
        depth: Depth | None = None,
        intrinsics: Intrinsics | None = None,
        background: Pixels | None = None,
        limit: int = LIMIT,
    ) -> list[Mask]:
        """A mask for each object, in reading order. No two overlap. `background` shows the same bench, empty."""
        grid = Grid(pixels.shape)
        possible, occupied, size = np.ones(CELLS, bool), np.zeros(CELLS, bool), SIZE
        if background is not None:
            check_aligned("The empty bench", background[..., 0], pixels)
            change = compare(cell_colours(grid.fit(pixels)), cell_colours(grid.fit(background)))
            if change.anywhere.mean() <= _MOST_CHANGED:
                possible, occupied, size = change.anywhere, change.beyond_shadow, QUICK_SIZE
        standing = []
        if depth is not None:
            check_aligned("Depth", depth, pixels)
            standing = [grid.cells(mask) for mask in find_objects(depth, intrinsics)]
        survey = self._survey(pixels, size, possible, np.any([occupied, *standing], axis=0), limit)
        found = assemble(survey) if survey else []
        masks = _whole(grid, [part for cells in found for part in _parted_by_depth(cells, standing)])
        if len(masks) > limit:
            raise _too_many(limit)
        return _in_reading_order(masks)

    def main(self, pixels: Pixels) -> Mask | None:
        """The largest, most central object: what a photograph of one product is of."""
        if _is_blank(pixels):
            return None
        survey = Survey(self._segmenter(pixels, QUICK_SIZE), np.ones(CELLS, bool), np.zeros(CELLS, bool))
        survey.complete(_MAIN_PROMPTS)
        return most_prominent(_whole(Grid(pixels.shape), assemble(survey)))

    def outline(self, pixels: Pixels, point: tuple[float, float]) -> Mask | None:
        """The object under a tap at (x, y), even one that would pass for the surroundings. None on a bare surface."""
        (x, y), (height, width) = point, pixels.shape[:2]
        if not (0 <= x < width and 0 <= y < height):
            raise ImageError(f"The point {point} (x, y) is outside the {width} x {height} picture.")
        grid = Grid(pixels.shape)
        cell = grid.cell(x, y)
        survey = Survey(self._segmenter(pixels, SIZE), np.ones(CELLS, bool), np.zeros(CELLS, bool))
        piece = survey.explain(cell)
        survey.complete(_SPARE_PROMPTS)
        tapped = [cells for cells in assemble(survey) if cells[cell[::-1]]] + ([piece.cells] if piece else [])
        return next(iter(_whole(grid, tapped)), None)

    def part(self, pixels: Pixels, mask: Mask) -> list[Mask]:
        """A foreground region, split into the objects that touch in it. Together they make up the region."""
        mask = checked_mask(mask, pixels)
        window = _window(mask)
        grid = Grid(mask[window].shape)
        region = grid.cells(mask[window])
        survey = self._survey(pixels[window], SIZE, region, region, LIMIT)
        if len(seeds := _whole(grid, assemble(survey)) if survey else []) < 2:
            return [mask]
        parts = divided(mask[window], seeds)
        masks = np.zeros((len(parts), *mask.shape), bool)
        masks[:, *window] = parts
        return _in_reading_order(list(masks))

    def _survey(
        self, pixels: Pixels, size: tuple[int, int], possible: Mask, occupied: Mask, limit: int
    ) -> Survey | None:
        """None, without the model, where there is nowhere to look."""
        if not components(possible | occupied, LEAST_AREA) or _is_blank(pixels):
            return None
        survey = Survey(self._segmenter(pixels, size), possible | occupied, occupied)
        if not survey.complete(2 * limit + _SPARE_PROMPTS):
            raise _too_many(limit)
        return survey

    def _segmenter(self, pixels: Pixels, size: tuple[int, int]) -> Segmenter:
        dino = partial(shared_dino, self.encoder_weights, self.threads, self.provider)
        sam, fitted = shared_sam(self.weights, self.threads, self.provider, size), Grid(pixels.shape).fit(pixels)
        if (examples := self.examples) is None:
            return Segmenter(sam, dino, fitted)
        small = reduced(pixels, _JUDGED_SIDE)
        return Segmenter(sam, dino, fitted, lambda cells: examples.strangeness(small, Grid(small.shape).mask(cells)))


def _is_blank(pixels: Pixels) -> bool:
    return bool((pixels == pixels[0, 0]).all())


def _too_many(limit: int) -> ImageError:
    return ImageError(
        f"The picture holds more than the limit of {limit} objects. Show fewer at a time, or on a plainer surface. "
        "The setting is `max_objects`."
    )


def _parted_by_depth(cells: Mask, standing: list[Mask]) -> list[Mask]:
    within = [each for each in standing if share(cells, each) > 0.5]
    return divided(cells, within) if len(within) > 1 else [cells]


def _whole(grid: Grid, found: list[Mask]) -> list[Mask]:
    return [mask for cells in found if (mask := grid.mask(cells)).any()]


def _window(mask: Mask) -> tuple[slice, slice]:
    """Rows and columns around the region, in the model's proportions as far as the picture allows."""
    box = corners(mask)[:, ::-1] + 0.5
    sides = np.ptp(box, axis=0)
    shape = np.array(SIZE[::-1] if sides[0] > sides[1] else SIZE)
    sides = np.minimum(np.ceil(shape * (sides / shape).max() / _REGION_SPAN), mask.shape)
    top, left = np.clip(box.mean(axis=0) - sides / 2, 0, mask.shape - sides).astype(int)
    return slice(top, top + int(sides[0])), slice(left, left + int(sides[1]))


def _in_reading_order(masks: list[Mask]) -> list[Mask]:
    """Row by row. A row is the highest object left, and all whose middles are above its lower edge."""
    boxes = [corners(mask) for mask in masks]
    left, ordered = sorted(range(len(masks)), key=lambda at: boxes[at][0, 1]), []
    while left:
        row = [at for at in left if boxes[at][:, 1].mean() < boxes[left[0]][1, 1]]
        ordered += sorted(row, key=lambda at: boxes[at][:, 0].mean())
        left = [at for at in left if at not in row]
    return [masks[at] for at in ordered]
