"""A stream of labelled items, encoded once so that it can be replayed in seconds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from askless.errors import InputError
from askless.ledger.items import STORED
from askless.perception.encoder import DinoColourEncoder, Encoder
from askless.perception.perceiver import Perceiver
from askless.records.views import Features, ImageSource, Sighting, View
from askless.research.cache import by_item, cached_arrays
from askless.research.made_up import NO_CROP
from askless.research.shift import Passing, Shift
from askless.settings import Settings

Shown = Iterable[tuple[str, Iterable[View | ImageSource]]]  # each item's true label, and all its views


class Recorded(NamedTuple):
    label: str
    features: Features  # (views, size)


@dataclass(frozen=True)
class Recording:
    stream: list[Recorded]  # in the order of passing
    tests: list[Recorded]  # held out, to measure accuracy afterwards

    @classmethod
    def cached(
        cls, path: Path, source: Callable[[], tuple[Shown, Shown]], encoder: Encoder | None = None
    ) -> "Recording":
        """Read the `.npz` file at `path`, first making it from the stream and the tests that `source` gives."""
        encoder = encoder or DinoColourEncoder()
        saved = cached_arrays(path, lambda: _encode(*source(), encoder))
        if saved["fingerprint"] != encoder.fingerprint:
            raise InputError(f"{path} holds features of the encoder {saved['fingerprint']}. Delete it to encode again.")
        features = by_item(saved["features"].astype(np.float32), saved["views"])
        items = list(map(Recorded, saved["labels"].tolist(), features))
        return cls(items[: saved["passing"]], items[saved["passing"] :])

    def as_shift(self) -> Shift[Sighting]:
        stream, tests = (
            [Passing(label, [Sighting(NO_CROP, vector) for vector in features]) for label, features in part]
            for part in (self.stream, self.tests)
        )
        return Shift(stream, tests)


def _encode(stream: Shown, tests: Shown, encoder: Encoder) -> dict[str, Any]:
    perceive = Perceiver(encoder, Settings.model_validate({}))
    passing, held_out = (
        [(label, [perceive(view).features for view in views]) for label, views in part] for part in (stream, tests)
    )
    labels, features = zip(*passing, *held_out, strict=True)
    return {
        "fingerprint": encoder.fingerprint,
        "passing": len(passing),
        "labels": labels,
        "views": list(map(len, features)),
        "features": np.vstack(features, dtype=STORED),
    }
