"""Reads the table of a folder that `askless export` made, as it was written or as a spreadsheet has saved it since."""

import re
from pathlib import Path

from askless.archive.export import METADATA
from askless.errors import InputError
from askless.folders.walk import natural_key
from askless.records.labels import text_key
from askless.sheets import heading_key, quoted, read_table

COLUMNS = "filename", "label", "source", "item", "description"  # as `heading_key` has them
TRUSTED = "code", "person"

Row = dict[str, str]

_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+")  # what a spreadsheet makes of a long code


def is_export(folder: Path) -> bool:
    """Other data sets have a file of that name too, but with no column that says who gave each label."""
    if not (folder / METADATA).is_file():
        return False
    try:
        header = read_table(folder / METADATA, lambda cell: heading_key(cell) in COLUMNS).header
    except InputError as error:
        raise InputError(f"{folder / METADATA}: {error}") from error
    return {"filename", "label", "source"} <= set(map(heading_key, header))


def source_of(row: Row) -> str | None:
    """None unless a code or a person gave its label."""
    source = text_key(row.get("source", "person"))
    return source if text_key(row["label"]) and source in TRUSTED else None


def read_export(folder: Path) -> list[tuple[Row, list[Path]]]:
    """Each item's first row and its pictures. Without a column `item`, each row is an item."""
    items: dict[str, tuple[Row, list[Path]]] = {}
    try:
        table = read_table(folder / METADATA, lambda cell: heading_key(cell) in COLUMNS)
        keys = list(map(heading_key, table.header))
        if not {"filename", "label"} <= set(keys):
            raise InputError(f"It needs the columns file_name and label, but has {quoted(table.header)}.")
        for number, cells in table.rows:
            row = dict(zip(keys, cells, strict=True))
            if not row["filename"].isprintable() or not row["filename"]:
                raise InputError(f"Row {number} names no file.")
            if text_key(row.get("source", "")) not in (*TRUSTED, "model", ""):
                raise InputError(f"Row {number}: the source is code, person or model, not {quoted([row['source']])}.")
            if _ROUNDED.fullmatch(row["label"]):
                raise InputError(f"Row {number}: a spreadsheet has rounded the label to {row['label']}. Export again.")
            first, paths = items.setdefault(row.get("item") or row["filename"], (row, []))
            if text_key(first["label"]) != text_key(row["label"]):
                raise InputError(f"Row {number}: one item has the labels {quoted([first['label'], row['label']])}.")
            paths.append(folder / row["filename"].replace("\\", "/"))
    except InputError as error:
        raise InputError(f"{folder / METADATA}: {error}") from error
    return [(row, sorted(set(paths), key=lambda path: natural_key(path.name))) for row, paths in items.values()]
