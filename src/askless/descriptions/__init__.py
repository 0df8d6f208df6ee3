"""Reads a table of pictures and what people said of them."""

import os
from collections import defaultdict
from pathlib import Path

from askless.descriptions.pictures import Pictures, views_of
from askless.errors import InputError
from askless.records.labels import text_key
from askless.records.words import Described, clean_description
from askless.sheets import Table, heading_key, quoted, read_table

# The likelier first.
IMAGE_HEADINGS = ("image", "photo", "picture", "imagepath", "imagefile", "filename", "file", "path", "folder", "object")
TEXT_HEADINGS = ("description", "text", "caption", "word")


def read_descriptions(
    path: str | os.PathLike[str],
    *,
    images: str | os.PathLike[str] | None = None,
    image_column: str | None = None,
    text_column: str | None = None,
    sheet: str | None = None,
    confined: bool = False,
) -> list[Described]:
    """Each row gives an image file, or a folder with the views of one object, and a description.

    Paths start at the folder `images`, or else at the table's own. One that is not there is looked for anywhere below.
    Rows with no description are passed over. With `confined`, for an uploaded table, no path leads out of the folder.
    """
    image_headings = (_key(image_column),) if image_column else IMAGE_HEADINGS
    text_headings = (_key(text_column),) if text_column else TEXT_HEADINGS
    pictures = Pictures(Path(path).parent if images is None else Path(images), confined)
    texts: dict[Path, list[str]] = defaultdict(list)
    rows: dict[Path, tuple[int, tuple[Path, ...]]] = {}
    try:
        table = read_table(path, lambda cell: _key(cell) in image_headings + text_headings, sheet=sheet)
        image_place, text_place = _place(table, image_headings), _place(table, text_headings)
        for number, cells in table.rows:
            if not text_key(cells[text_place]):
                continue
            try:
                found = pictures.find(cells[image_place])
                texts[found].append(clean_description(cells[text_place]))
                rows[found] = rows.get(found) or (number, views_of(found))
            except InputError as error:
                raise InputError(f"Row {number}: {error}") from error
        if not rows:
            raise InputError("It has no descriptions.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return [Described(views, tuple(texts[found]), number) for found, (number, views) in rows.items()]


def _key(heading: str) -> str:
    return heading_key(heading).removesuffix("s")


def _place(table: Table, headings: tuple[str, ...]) -> int:
    keys = list(map(_key, table.header))
    if not (heading := next((each for each in headings if each in keys), None)):
        raise InputError(f"It has no column {headings[0]!r}, only {quoted(table.header)}. Name the column to use.")
    if keys.count(heading) > 1:
        raise InputError(f"It has {keys.count(heading)} columns {heading!r}. Give each description a row of its own.")
    return keys.index(heading)
