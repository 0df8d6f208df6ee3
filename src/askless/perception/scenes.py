"""From a picture of several objects to a sighting of each."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import cv2
import numpy as np

from askless.errors import ImageError, InputError
from askless.perception.cutout import NEUTRAL, cut_out
from askless.perception.objects import Finder
from askless.perception.perceiver import Perceiver
from askless.perception.regions import most_prominent
from askless.perception.scaling import resized
from askless.perception.table import Table
from askless.records.scenes import Outline, Point, SceneObject
from askless.records.views import Box, Depth, Intrinsics, Mask, Pixels, Sighting, View

_SURROUNDINGS = 0.5  # of an object's longer side, on each side: room for a code that its mask has cut short
_TOLERANCE = 0.005  # of an object's longer side, by which its outline may miss its mask


class ObjectFinder(Protocol):
    def __call__(
        self,
        pixels: Pixels,
        *,
        depth: Depth | None = None,
        intrinsics: Intrinsics | None = None,
        background: Pixels | None = None,
        limit: int = 100,
    ) -> list[Mask]:
        """A mask of the picture's size for each object. No two overlap. `background` shows the same bench, empty.

        It is also shown the photographs that products were taught from, to cut those out alike.
        """

    def outline(self, pixels: Pixels, point: Point) -> Mask | None:
        """The object under a tap."""


@dataclass(frozen=True)
class ScenePerceiver:
    perceiver: Perceiver
    finder: ObjectFinder

    def __call__(self, view: View, pixels: Pixels, background: Pixels | None) -> list[SceneObject]:
        """`pixels` are the view's. Its mask or box is the tray: an object that lies mostly outside is left out."""
        if view.code is not None:
            raise InputError(
                "A scene takes no `code`, since it could be any object's. Give it to one item with `scan`."
            )
        tray = cut_out(pixels, mask=view.mask, box=view.box).mask
        if view.depth is not None and np.shape(view.depth) != pixels.shape[:2]:
            raise ImageError(
                f"Depth must have the upright image's shape {pixels.shape[:2]}, not {np.shape(view.depth)}."
            )
        limit, lens = self.perceiver.settings.max_objects, Intrinsics(*view.intrinsics) if view.intrinsics else None
        masks = self.finder(pixels, depth=view.depth, intrinsics=lens, background=background, limit=limit)
        if len(masks) > limit:
            raise ImageError(f"The picture holds {len(masks):,} objects, and `max_objects` is {limit:,}.")
        if any(np.shape(mask) != pixels.shape[:2] or not mask.any() for mask in masks):
            raise InputError(f"A finder must give masks of the picture's shape {pixels.shape[:2]}, and no empty one.")

        taken = np.zeros(pixels.shape[:2], bool)
        for mask in masks:
            taken |= mask
        table = Table.find(view.depth, lens) if masks and view.depth is not None and lens else None
        objects = []
        for mask in masks:
            if tray is None or tray[mask].mean() > 0.5:
                found = self._perceive(pixels, mask, taken)
                extent = table.measure(mask) if table else None
                sighting = replace(found.sighting, pose=view.pose, time=view.time, extent=extent)
                objects.append(found._replace(sighting=sighting))
        return objects

    def missed(self, kept: Pixels, size: tuple[int, int], place: Point | Box, others: Sequence[Outline]) -> SceneObject:
        """The object at a point or in a box. Those are in the pixels of the original, of `size` (width, height)."""
        pixels = resized(kept, size)
        if len(place) == 4:
            box = cut_out(pixels, box=place).mask
            mask = box if box is None else self._within(pixels, box)
        elif 0 <= place[0] < size[0] and 0 <= place[1] < size[1]:
            mask = self.finder.outline(pixels, place)
        else:
            raise ImageError(f"The point {place!r} (x, y) is outside the {size[0]} x {size[1]} picture.")
        if mask is None or not mask.any():
            raise InputError(f"No object can be made out at {place!r}. Give a box round it.")
        taken = np.zeros(mask.shape, np.uint8)
        for piece in (piece for outline in others for piece in outline):
            cv2.fillPoly(taken, [np.array(piece, np.int32)], [1])
        return self._perceive(pixels, mask, taken.view(bool))

    def example(self, crop: Pixels) -> Sighting:
        """What a photograph of one product is of, as a scene would show it. A close-up stays whole."""
        found = self.finder.main(crop) if isinstance(self.finder, Finder) else most_prominent(self.finder(crop))
        return self.perceiver(View(crop, mask=np.ones(crop.shape[:2], bool) if found is None else found))

    def _within(self, pixels: Pixels, box: Mask) -> Mask:
        """The object at the box's middle, so that it is cut out as the others are; or the box, if that fills little."""
        left, top, width, height = cv2.boundingRect(box.view(np.uint8))
        found = self.finder.outline(pixels, (left + width / 2, top + height / 2))
        inside = box if found is None else found & box
        _, _, found_width, found_height = cv2.boundingRect(inside.view(np.uint8))
        return inside if found_width * found_height >= width * height / 2 else box

    def _perceive(self, pixels: Pixels, mask: Mask, taken: Mask) -> SceneObject:
        """Its neighbours are hidden, so that it cannot be given a code of theirs."""
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        room = round(_SURROUNDINGS * max(width, height))
        window = np.s_[max(top - room, 0) : top + height + room, max(left - room, 0) : left + width + room]
        alone = pixels[window].copy()
        alone[taken[window] & ~mask[window]] = NEUTRAL
        sighting = self.perceiver(View(alone, mask=mask[window]))
        outline = _outline(mask[top : top + height, left : left + width], left, top)
        return SceneObject(sighting, (left, top, left + width, top + height), outline)


def _outline(mask: Mask, left: int, top: int) -> Outline:
    contours, _ = cv2.findContours(
        mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top)
    )
    pieces = (cv2.approxPolyDP(each, max(1, _TOLERANCE * max(mask.shape)), True)[:, 0].tolist() for each in contours)
    return tuple(tuple(map(tuple, piece)) for piece in pieces if len(piece) >= 3)


def digest_of(pixels: Pixels) -> str:
    digest = hashlib.sha256(repr(pixels.shape).encode())
    digest.update(pixels.data)
    return digest.hexdigest()
