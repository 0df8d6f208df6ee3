"""Teaches folders of photographs: which product each file shows, and whether it has been taught before."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

from askless.errors import ImageError, InputError, NotFoundError
from askless.folders.filenames import match_names
from askless.folders.photos import digests, find_items
from askless.folders.walk import Skip
from askless.records.history import Change
from askless.records.labels import clean_text, text_key
from askless.station.cluster import Workers

if TYPE_CHECKING:
    from askless.station.station import Station


@dataclass
class Lessons:
    """What there is to teach, and how far it has come."""

    labels: dict[Path, str] = field(default_factory=dict)
    unmatched: list[Path] = field(default_factory=list)
    guesses: int = 0  # an export's pictures that no code and no person has named
    new_products: set[str] = field(default_factory=set)
    taught: Counter[str] = field(default_factory=Counter)  # photographs, by label
    repeats: int = 0
    change: Change | None = None


def labels_given(paths: Sequence[Path], label: str | None, by_name: bool, skip: Skip) -> dict[Path, str | None]:
    """None for a file that has only its own name to go by."""
    said: dict[Path, str | None] = {}
    for path in paths:
        for shots in find_items([path], skip):
            product_folder = shots.path.relative_to(path).parts[0] if shots.is_folder and not by_name else None
            said |= dict.fromkeys(shots.files, label or product_folder)
    return said


def plan(station: "Station", said: dict[Path, str | None], label: str | None, skip: Skip) -> Lessons:
    """Each file's label, as the station spells it. It only reads the station."""
    lessons = Lessons()
    said = _sift_exports(station, said, label, lessons)

    def label_of(name: str) -> str | None:
        try:
            return station.products.label_of(name)
        except InputError:  # no usable text, or a name that several products share
            return None

    named = match_names([file for file, text in said.items() if text is None], label_of, station.settings.region)
    spellings: dict[str, str] = {}  # "Tea" and "tea" are one product
    for file, given in said.items():
        if not (text := given or named[file]):
            lessons.unmatched.append(file)
            continue
        try:
            if text_key(text) not in spellings:
                known = station.products.label_of(text)
                spellings[text_key(text)] = known or clean_text(text)
                lessons.new_products.update(() if known else [clean_text(text)])
            lessons.labels[file] = spellings[text_key(text)]
        except InputError as error:
            skip(file, f"{file}: {error}")
    return lessons


def teach_files(
    station: "Station", lessons: Lessons, files: Iterable[Path], skip: Skip, workers: Workers, *, studio: bool
) -> None:
    """`files` are those of `lessons.labels`. All go into one change."""
    read = (pair for file in files for pair in digests([file], skip).items())
    new, sent = tee((file, digest) for file, digest in read if _new_key(station, file, digest, lessons, skip))
    paths = (file for file, _ in sent)
    with closing(station.perceive_files(paths, workers.executor, ahead=workers.ahead, return_errors=True)) as seen:
        for (file, digest), sighting in zip(new, seen, strict=True):
            if isinstance(sighting, ImageError):
                skip(file, str(sighting))
            elif key := _new_key(station, file, digest, lessons, skip):  # a copy may have been under way
                label, within = lessons.labels[file], lessons.change.id if lessons.change else None
                lessons.change = station.teach(sighting, label, studio=studio, key=key, within=within)
                lessons.taught[label] += 1


def _sift_exports(
    station: "Station", said: dict[Path, str | None], label: str | None, lessons: Lessons
) -> dict[Path, str | None]:
    """An export's table has the true labels. The model's are left out, and so are items that the station has named."""
    from askless.folders.exports import is_export, read_export, source_of

    exports = filter(is_export, {folder.absolute().parent for folder in {file.parent for file in said}})
    rows = {path: row for export in exports for row, paths in read_export(export) for path in paths}
    sifted = {}
    for file, text in said.items():
        if (row := rows.get(file.absolute())) is None:
            sifted[file] = text
        elif _is_named(station, row.get("item", "")):
            lessons.repeats += 1
        elif label or source_of(row):
            sifted[file] = label or row["label"]
        else:
            lessons.guesses += 1
    return sifted


def _is_named(station: "Station", item_id: str) -> bool:
    try:
        return station.item(item_id).source in ("code", "person")
    except NotFoundError:
        return False


def _new_key(station: "Station", file: Path, digest: str, lessons: Lessons, skip: Skip) -> str | None:
    """None for a photograph that has been taught before, which is noted."""
    label, key = lessons.labels[file], f"teach:{digest}"
    while (earlier := station.items.with_key(key)) and earlier.label is None:
        key = f"teach:{digest}:{earlier.id}"  # its product was deleted, so it is free to teach again
    if not earlier:
        return key
    if earlier.label == station.products.label_of(label):
        lessons.repeats += 1
    else:
        advice = f"If that is wrong, see `askless items` with {earlier.id} and --correct."
        skip(file, f"{file} was already taught as {earlier.label!r}, not {label!r}. {advice}")
    return None
