"""Reading lists of products from spreadsheets, whole or not at all: catalogues here, and orders in `pick_files`."""

import os
from collections.abc import Sequence

from askless.catalogue.columns import find_columns, is_usual_heading
from askless.catalogue.entries import gather
from askless.catalogue.listings import read_listings
from askless.catalogue.notes import Notes
from askless.errors import CatalogueError, InputError
from askless.records.products import Catalogue
from askless.sheets import heading_key, read_table

__all__ = ["read_catalogue"]


def read_catalogue(
    path: str | os.PathLike[str],
    *,
    sku: str | None = None,
    name: str | None = None,
    codes: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    region: str | None = None,
) -> Catalogue:
    """One entry for each product of a text table or a workbook, in the file's order.

    `sku`, `name` and `codes` give the headings of columns; those left out are found by their usual headings.
    `encoding` is that of a text file, such as "cp1250". `region` is as for `parse_code`.
    Raises `CatalogueError`, with the first few faults and their rows.
    """
    codes = [codes] if isinstance(codes, str) else codes
    mapped = {heading_key(heading) for heading in (sku, name, *codes) if heading}

    def is_heading(cell: str) -> bool:
        return heading_key(cell) in mapped or is_usual_heading(cell)

    notes = Notes()
    try:
        table = read_table(path, is_heading, sheet=sheet, encoding=encoding)
        notes.general += table.notes
        layout = find_columns(table, sku, name, codes, notes)
        entries = gather(read_listings(table.rows, layout, region, notes), notes)
        notes.require_no_faults()
        if not entries:
            raise InputError("It has a header, but no products.")
    except InputError as error:
        raise CatalogueError(f"The catalogue {os.fspath(path)!r} was not read. {error}") from error
    return Catalogue(entries, layout.headings(table.header), notes.sentences())
