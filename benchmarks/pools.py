"""Sets of labelled items, encoded once. The other benchmarks draw their shifts from these pools.

DATA holds a folder for each set of photographs: SITTING/LABEL/N.jpg for `market` and `parts`, and
{stream,test}/LABEL/SWEEP_POSITION.jpg for `coil100`, `fruit`, `shelf` and `rendered` (from render_belt.py).
`long-tail` is generated, and needs no data. Run this to encode them ahead of time.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from askless import Sighting, View
from askless.demo import Belt
from askless.perception.encoder import DinoColourEncoder, SiglipEncoder
from askless.perception.images import load_image
from askless.perception.perceiver import Perceiver
from askless.records.codes import Code
from askless.records.views import HardLook, Pixels
from askless.research.cache import by_item, cached_arrays
from askless.research.made_up import NO_CROP
from askless.research.shift import Passing
from askless.settings import Settings

SETS = ["market", "parts", "shelf", "coil100", "fruit", "rendered", "long-tail"]
VIEWS = 8  # over half a turn
SWEEPS = {"coil100": {"stream": 2400, "stream-dim": 1200}, "fruit": {"stream": 3400}}  # items to make of each
DIM = np.array([0.75, 0.6, 0.45])  # and warm
LONG_TAIL = 2400  # items


class Source(NamedTuple):
    part: str  # a sitting, or "stream" or "test"; with "-dim" under another light
    label: str
    views: Callable[[], Iterable[View | Pixels | Path]]


def arguments(description: str | None, sets: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path, help="a folder for the encoded sets")
    parser.add_argument("--sets", nargs="+", default=sets)
    return parser


@cache
def load(data: Path, folder: Path, name: str) -> dict[str, list[Passing[Sighting]]]:
    """By part. A marker that shows in a view is its product's code."""
    saved = cached_arrays(folder / f"{name}.npz", lambda: _encode(sources(data, name), name))
    pool, glances, coded = defaultdict(list), saved["glance"].astype(np.float32), saved["coded"]
    hard = saved["hard"].astype(np.float32) if "hard" in saved else None
    rows = by_item(np.arange(len(glances)), saved["views"])
    for part, label, places in zip(saved["part"], saved["label"], rows, strict=True):
        views = [
            Sighting(
                NO_CROP,
                glances[at],
                (Code(str(label), "scanned"),) if coded[at] else (),
                hard=None if hard is None else HardLook(hard[at]),
            )
            for at in places
        ]
        pool[str(part)].append(Passing(str(label), views))
    return dict(pool)


def perceiver(name: str) -> Perceiver:
    settings = Settings(markers="apriltag_36h11" if name == "rendered" else None)
    return Perceiver(DinoColourEncoder.of(settings), settings)


def _encode(items: Iterable[Source], name: str) -> dict[str, np.ndarray]:
    columns, perceive, hard = defaultdict(list), perceiver(name), SiglipEncoder()
    for part, label, views in items:
        seen = list(map(perceive, views()))
        for column, value in {"part": part, "label": label, "views": len(seen)}.items():
            columns[column].append(value)
        columns["glance"] += [each.features.astype(np.float16) for each in seen]
        columns["hard"] += [hard.encode(each.crop).astype(np.float16) for each in seen]
        columns["coded"] += [name == "rendered" and bool(each.codes) for each in seen]
    return {column: np.array(values) for column, values in columns.items()}


def sources(data: Path, name: str) -> Iterator[Source]:
    if name == "long-tail":
        for index in range(LONG_TAIL + LONG_TAIL // 8):
            yield Source("stream" if index < LONG_TAIL else "test", _belt()[index].good.sku, partial(_generated, index))
        return
    sweeps: dict[tuple[str, str], dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted((data / name).glob("*/*/*.jpg")):
        part, label = path.parts[-3:-1]
        sweeps[part, label][path.stem.partition("_")[0] if part == "stream" else path.stem].append(path)
    random, made = np.random.default_rng(100), SWEEPS.get(name, {})
    streamed = [label for part, label in sweeps if part == "stream"]
    for part in (part for part, count in made.items() for _ in range(count)):
        label = streamed[random.integers(len(streamed))]
        paths = list(sweeps["stream", label].values())[random.integers(len(sweeps["stream", label]))]
        turned = np.roll(np.arange(len(paths)), random.integers(len(paths)))[:: max(1, len(paths) // VIEWS // 2)]
        yield _disturbed(part, label, [paths[position] for position in turned[:VIEWS]], random)
    for (part, label), found in sweeps.items():
        for paths in found.values() if part not in made else ():
            if name not in (*SWEEPS, "shelf"):
                yield Source(part, label, partial(list, paths))
                continue
            yield _disturbed(part, label, paths, random)
            if "stream-dim" in made:
                yield _disturbed(f"{part}-dim", label, paths, random)


@cache
def _belt() -> Belt:
    return Belt(1000, seed=5, late=0, skew=1.1, views=3)


def _generated(index: int) -> Iterable[View]:
    return _belt()[index].views() if index < LONG_TAIL else [_belt()[index].view(index % 3)]


def _disturbed(part: str, label: str, paths: list[Path], random: np.random.Generator) -> Source:
    return Source(part, label, partial(_photograph, paths, random.integers(2**32), DIM if "dim" in part else 1))


def _photograph(paths: list[Path], seed: int, lamp: np.ndarray | float) -> Iterator[Pixels]:
    """One item's views share a tilt, a zoom and a light, as they would on a line."""
    random = np.random.default_rng(seed)
    degrees, zoom, brightness = random.uniform([-12, 0.9, 0.88], [12, 1.05, 1.12])
    light = brightness * random.uniform(0.98, 1.02, 3) * lamp
    for path in paths:
        pixels = load_image(path, Settings().max_pixels)
        size = pixels.shape[1::-1]
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, zoom)
        framed = cv2.warpAffine(pixels, turn, size, borderMode=cv2.BORDER_REPLICATE)
        yield (framed * light + random.normal(0, 2, framed.shape)).clip(0, 255).astype(np.uint8)


if __name__ == "__main__":
    options = arguments(__doc__, SETS).parse_args()
    for name in options.sets:
        print(name, {part: len(items) for part, items in load(options.data, options.cache, name).items()}, flush=True)
