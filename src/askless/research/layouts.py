"""Reads a folder of labelled or described pictures for `askless replay`, in each of the layouts that it knows."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from askless.archive.export import METADATA
from askless.descriptions import read_descriptions
from askless.errors import InputError
from askless.folders.exports import read_export, source_of
from askless.folders.photos import find_items
from askless.folders.walk import Skip, is_station
from askless.records.labels import text_key
from askless.records.words import clean_description
from askless.research.conversation import Thing
from askless.research.shift import Passing, Shift

DESCRIPTIONS, TRUTH = "descriptions.csv", "truth.csv"


class Names(NamedTuple):
    shift: Shift[Path]
    is_ordered: bool = False  # the stream is in the order in which its items passed
    notes: tuple[str, ...] = ()


def check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    if is_station(folder):
        raise InputError(f"{folder} is a station. `askless export` makes a folder of it that can be replayed.")


def read_names(folder: Path, skip: Skip) -> Names:
    if (folder / METADATA).exists():
        found = _exported_names(folder)
    elif (folder / "stream").is_dir():
        tests = list(_labelled(folder / "test", skip, in_sweeps=True)) if (folder / "test").is_dir() else []
        found = Names(Shift(list(_labelled(folder / "stream", skip, in_sweeps=True)), tests))
    else:
        found = Names(Shift(list(_labelled(folder, skip, in_sweeps=False))))
    if len({text_key(item.label) for item in found.shift.stream}) < 2:
        raise InputError(
            f"{folder} must hold two products or more: a subfolder of pictures for each, or an export with labels "
            "from codes or people."
        )
    return found


def read_words(folder: Path) -> list[Thing[Path]]:
    if (folder / DESCRIPTIONS).exists():
        rows = read_descriptions(folder / TRUTH) if (folder / TRUTH).exists() else []
        truths = {row.images: " ".join(row.descriptions).replace(",", " ").split() for row in rows}
        described = sorted(read_descriptions(folder / DESCRIPTIONS), key=lambda each: each.images)
        return [Thing(each.images, each.descriptions, truths.get(each.images)) for each in described]
    if not (folder / METADATA).exists():
        raise InputError(f"For words, {folder} must hold {DESCRIPTIONS}, or be an export.")
    texts = ((paths, row.get("description", "").splitlines()) for row, paths in read_export(folder))
    return [
        Thing(paths, said) for paths, lines in texts if (said := [*map(clean_description, filter(text_key, lines))])
    ]


def _labelled(folder: Path, skip: Skip, *, in_sweeps: bool) -> Iterator[Passing[Path]]:
    """In a label's folder, a subfolder is an item. So is a picture, or with `in_sweeps` a SWEEP_POSITION series."""
    items = defaultdict(list)
    for shots in find_items([folder], skip):
        label, *below = shots.path.relative_to(folder).parts
        if not shots.is_folder:
            skip(shots.path, f"{shots.path} is in no product's folder.")
        for path in shots.files if shots.is_folder else ():
            sweep = (path.stem.rpartition("_")[0] if in_sweeps else None) or path.name
            items[label, shots.path if below else sweep].append(path)
    return (Passing(label, paths) for (label, _), paths in items.items())


def _exported_names(folder: Path) -> Names:
    items = read_export(folder)
    stream = [
        Passing(row["label"], paths, coded=source == "code") for row, paths in items if (source := source_of(row))
    ]
    left = len(items) - len(stream)
    left_out = f"Left out {left:,} item{'s' * (left != 1)} that neither a code nor a person named."
    return Names(Shift(stream), True, (left_out,) if left else ())
