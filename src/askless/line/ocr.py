"""Printed model numbers as codes. OCR misreads with confidence, so only the catalogue can vouch for a read."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from askless.perception.cutout import cut_out
from askless.records.codes import Code
from askless.records.labels import text_key
from askless.records.products import Product
from askless.records.views import View
from askless.station.station import Station
from askless.system.extras import require
from askless.system.hub import silence_telemetry

_LEAST_SCORE = 0.9
_REFRESH = 30.0  # seconds for which the list of products is kept
_LOOK_ALIKES = str.maketrans("oqdil|zsgb", "0001112568", " -_./")
# A bare short number is as likely a weight, a year or a price.
_DISTINCTIVE = re.compile(r"(?=.*[0-9])(?=.*[^\W\d_]).{4,}|[0-9][0-9 ./-]{5,}")
_WORD = re.compile(r"\w+(?:[-./]\w+)*")


class Matcher:
    def __init__(self, products: Iterable[Product]) -> None:
        self._texts: dict[str, str] = {}
        self._owners: dict[str, set[str]] = defaultdict(set)  # by what OCR could take a text for
        for product in products:
            for text in (product.label, *product.codes):
                self._texts[text_key(text)] = text
                self._owners[text_key(text).translate(_LOOK_ALIKES)].add(product.id)

    def match(self, lines: Iterable[str]) -> Code | None:
        """None unless the text names exactly one product, and no misread letter could make it another."""
        found, owners = None, set()
        for line in lines:
            words = _WORD.findall(text_key(line))
            for key in (" ".join(words[start : start + size]) for size in (1, 2, 3) for start in range(len(words))):
                if key in self._texts and _DISTINCTIVE.fullmatch(key):
                    found = self._texts[key]
                    owners |= self._owners[key.translate(_LOOK_ALIKES)]
        # As `text`, it names a product only if that is in the catalogue.
        return Code(found, "text") if found and len(owners) == 1 else None


class ModelNumbers:
    def __init__(self, station: Station) -> None:
        require("rapidocr", "ocr")
        silence_telemetry()
        from rapidocr import RapidOCR

        self._engine = RapidOCR(params={"Global.log_level": "critical", "Det.limit_type": "max"})
        self._station, self._matcher, self._listed = station, Matcher(()), float("-inf")

    def read(self, view: View) -> Code | None:
        """Only what is printed within the view's mask."""
        if time.monotonic() - self._listed > _REFRESH:
            self._matcher, self._listed = Matcher(self._station.products.all()), time.monotonic()
        crop = cut_out(np.asarray(view.image), mask=view.mask).crop
        result = self._engine(np.ascontiguousarray(crop[..., ::-1]))
        reads = zip(getattr(result, "txts", None) or (), getattr(result, "scores", None) or (), strict=False)
        return self._matcher.match(text for text, score in reads if score >= _LEAST_SCORE)
