"""From a view to a sighting: load, cut out, read codes, encode."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import cv2
import numpy as np

from askless.errors import InputError
from askless.perception.barcodes import read_barcodes
from askless.perception.cutout import Cutout, cut_out, levelled
from askless.perception.encoder import Encoder
from askless.perception.images import is_reducible, load_grey, load_image, load_reduced
from askless.perception.markers import Marker, hide_markers, read_markers
from askless.records.codes import Code, parse_code
from askless.records.views import HardLook, ImageSource, Mask, Pixels, Sighting, View
from askless.settings import Settings

CROP_SIDE = 448  # pixels: the most that is kept, enough for a person and for another encoder


@dataclass(frozen=True)
class Perceiver:
    """Holds no state, so it can be pickled and run on any executor."""

    encoder: Encoder
    settings: Settings
    levels: bool = False  # whether an object that is cut out is also turned level

    def __call__(self, given: View | ImageSource) -> Sighting:
        view = given if isinstance(given, View) else View(given)
        scanned = self._scanned(view.code)
        is_plain = view.mask is None and view.box is None and view.depth is None and not self.settings.markers
        if is_plain and is_reducible(view.image, self.settings.max_pixels, CROP_SIDE):
            return self._perceive_large(view, scanned)
        pixels = load_image(view.image, self.settings.max_pixels)
        markers = read_markers(pixels, self.settings.markers) if self.settings.markers else []
        unmarked = hide_markers(pixels, markers) if markers else pixels
        cutout = cut_out(unmarked, mask=view.mask, box=view.box, depth=view.depth, intrinsics=view.intrinsics)
        if self.levels and cutout.mask is not None:
            cutout = replace(cutout, crop=levelled(unmarked, cutout.mask))
        codes = [marker.code for marker in markers if _is_on(cutout.mask, marker)]
        codes += read_barcodes(pixels, cutout.mask, region=self.settings.region)
        return self._encode(view, cutout, tuple(dict.fromkeys([*codes, *scanned])))

    def _scanned(self, text: object) -> list[Code]:
        if text is not None and not isinstance(text, str):
            raise InputError(f"A code must be text, not {type(text).__name__}: a number loses leading zeros.")
        # Scanners report "no read" as an empty line.
        return [parse_code(text, region=self.settings.region)] if text and text.strip() else []

    def _perceive_large(self, view: View, scanned: list[Code]) -> Sighting:
        """Codes need every pixel and the encoder few, so each decodes the file in its own way, side by side."""
        limit, region = self.settings.max_pixels, self.settings.region
        with ThreadPoolExecutor(1) as beside:
            reading = beside.submit(lambda: read_barcodes(load_grey(view.image, limit), region=region))
            seen = self._encode(view, Cutout(load_reduced(view.image, limit, CROP_SIDE)), ())
        return replace(seen, codes=tuple(dict.fromkeys([*reading.result(), *scanned])))

    def _encode(self, view: View, cutout: Cutout, codes: tuple[Code, ...]) -> Sighting:
        crop = _shrink(cutout.crop)
        features = np.asarray(self.encoder.encode(crop), np.float32)
        return Sighting(crop, features, codes, cutout.extent, view.pose, view.time, HardLook())


def _is_on(mask: Mask | None, marker: Marker) -> bool:
    x, y = marker.corners.mean(axis=0).astype(int)
    return mask is None or bool(mask[y, x])


def _shrink(crop: Pixels) -> Pixels:
    """Always a copy: a camera may reuse its buffer before the item is stored."""
    height, width = crop.shape[:2]
    scale = CROP_SIDE / max(height, width)
    if scale >= 1:
        return crop.copy()
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return np.asarray(cv2.resize(crop, size, interpolation=cv2.INTER_AREA), np.uint8)
