"""Cut the object out of a view: by a given mask or box, by depth, or not at all."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from askless.errors import ImageError
from askless.perception.table import Camera, Extent, Table, find_objects
from askless.records.views import Box, Depth, Mask, Pixels

__all__ = ["NEUTRAL", "Cutout", "cut_out", "find_objects", "levelled"]

NEUTRAL = (128, 128, 128)  # the colour of whatever is hidden from the encoder
_MARGIN = 0.05  # of the object's longer side, on each side of the crop


@dataclass(frozen=True, eq=False)
class Cutout:
    """One object of a view."""

    crop: Pixels  # the object's box and a margin, at the frame's scale, with the background `NEUTRAL`
    mask: Mask | None = None  # over the whole frame; None when the whole image is the object
    extent: Extent | None = None  # needs depth and intrinsics


def cut_out(
    pixels: Pixels,
    *,
    mask: Mask | None = None,
    box: Box | None = None,
    depth: Depth | None = None,
    intrinsics: Camera = None,
) -> Cutout:
    """The object under `mask`; else in `box`; else the main one that `depth` shows on the table; else the image."""
    if box is not None:
        if mask is not None:
            raise ImageError("Give a mask or a box, not both.")
        window, inside = _window(box, pixels), np.zeros(pixels.shape[:2], bool)
        inside[window] = True
        return Cutout(pixels[window], inside)
    if mask is not None:
        mask = checked_mask(mask, pixels)
    extent = None
    if depth is not None:
        check_aligned("Depth", depth, pixels)
        if table := Table.find(depth, intrinsics):
            if mask is None and (objects := table.objects()):
                mask = table.enlarge(objects[0])
            # A guessed lens is good enough to find an object, but not to measure it.
            if mask is not None and intrinsics is not None:
                extent = table.measure(mask)
    return Cutout(pixels) if mask is None else Cutout(_crop(pixels, mask), mask, extent)


def levelled(pixels: Pixels, mask: Mask) -> Pixels:
    """The object's crop, turned so that it is alike however the object lay: lengthwise, its lighter half first."""
    (x, y), (length, width), degrees = cv2.minAreaRect(cv2.findNonZero(mask.view(np.uint8)))
    if length < width:
        length, width, degrees = width, length, degrees + 90
    size = int(length) + 3, int(width) + 3
    turn = cv2.getRotationMatrix2D((x, y), degrees, 1)
    turn[:, 2] = turn[:, 2] + np.divide(size, 2) - (x, y)
    inside = np.asarray(cv2.warpAffine(mask.view(np.uint8) * 255, turn, size))
    turned = np.asarray(cv2.warpAffine(pixels, turn, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
    crop = _crop(turned, inside > inside.max() // 2)
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    leans = [grey.mean(axis=axis) @ np.linspace(-1, 1, side) / side for axis, side in enumerate(grey.shape[::-1])]
    return crop if max(leans, key=abs) < 0 else np.ascontiguousarray(crop[::-1, ::-1])


def _crop(pixels: Pixels, mask: Mask) -> Pixels:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    margin = round(_MARGIN * max(width, height))
    box = np.s_[top : top + height, left : left + width]
    crop = np.empty((height + 2 * margin, width + 2 * margin, 3), np.uint8)
    crop[:] = np.tile(np.array(NEUTRAL, np.uint8), (crop.shape[1], 1))
    cv2.copyTo(pixels[box], mask[box].view(np.uint8), crop[margin : margin + height, margin : margin + width])
    return crop


def _window(box: Box, pixels: Pixels) -> tuple[slice, slice]:
    """Rows and columns. A box may overhang the picture, as a detector's often does."""
    height, width = pixels.shape[:2]
    try:
        left, top, right, bottom = (max(round(side), 0) for side in box)
    except (TypeError, ValueError, OverflowError):
        raise ImageError(f"A box is four numbers of pixels (left, top, right, bottom), not {box!r}.") from None
    if left >= min(right, width) or top >= min(bottom, height):
        raise ImageError(f"The box {box!r} (left, top, right, bottom) holds none of the {width} x {height} picture.")
    return slice(top, bottom), slice(left, right)


def check_aligned(what: str, array: Mask | Depth | Pixels, pixels: Pixels) -> None:
    if not isinstance(array, np.ndarray):
        raise ImageError(f"{what} must be a NumPy array, not {type(array).__name__}.")
    if array.shape != pixels.shape[:2]:
        raise ImageError(f"{what} must have the upright image's shape {pixels.shape[:2]}, not {array.shape}.")


def checked_mask(mask: Mask, pixels: Pixels) -> Mask:
    check_aligned("A mask", mask, pixels)
    if mask.dtype.kind not in "buif":
        raise ImageError(f"A mask must be bool or numeric, not {mask.dtype}.")
    is_object = mask.astype(bool, order="C")
    if not is_object.any():
        raise ImageError("The mask is empty. Mark the object, or give no mask to use the whole image.")
    if mask.dtype != bool and not any(np.array_equal(mask == value, is_object) for value in (1, 255)):
        raise ImageError(
            f"A mask must be bool, or hold only 0 and 1 or only 0 and 255, not values from {mask.min()} to "
            f"{mask.max()}. Choose one object, as in `labels == 2` or `scores > 0.5`."
        )
    return is_object
