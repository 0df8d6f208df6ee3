"""Pick lists as people type them, and as warehouse systems save them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from askless.catalogue.headings import BARCODE, CODE, GTIN, NAME, SKU, matches
from askless.errors import InputError
from askless.records.labels import text_key
from askless.sheets import Row, Table, quoted, read_table

# Headings, as `heading_key` gives them. Of several patterns, a later one counts only if the earlier find nothing.
_ORDER = tuple(
    map(
        re.compile,
        (
            "(?:sales|customer|pick)?order(?:id|no|nr|num|number|ref|reference)?|picklist(?:id|no|number)?"
            "|(?:auftrags?|bestell(?:ung)?)(?:nr|nummer)?|(?:no|numero)?(?:de)?(?:commande|pedido)|ordine|注文番号",
            "(?:tote|shipment|delivery)(?:id|no|number)?",
        ),
    )
)
_REFERENCE = re.compile("ref|reference")  # the order's, beside a product's column; or else the product's own
_QUANTITY = (
    re.compile(
        "(?:(?:line)?item|order(?:ed)?|pick)?(?:quantity|qty)(?:ordered|topick)?|(?:bestell|soll)?menge|anzahl|stuck"
        "|quantite|qte|cantidad|quantita|quantidade|aantal|antal|数量"
    ),
    re.compile("count|pieces|pcs|units|expected"),
    re.compile("amount"),
)
_PRODUCT = (re.compile("lineitemsku"), *SKU[:2], GTIN, BARCODE, CODE, SKU[3], re.compile("label"), *NAME)
_TYPED = re.compile(r"(?P<product>.*)=\s*(?P<quantity>[0-9]{1,9})\s*", re.DOTALL)
_WHOLE = re.compile("(?P<number>[0-9]{1,9})(?:[.,]0{0,2})?")  # with three zeros, it may be thousands


def parse_quantities(texts: Iterable[str]) -> Counter[str]:
    """Each text is a product, or `PRODUCT=QUANTITY`. Repeats add up."""
    wanted = Counter[str]()
    for text in texts:
        typed = _TYPED.fullmatch(text)
        wanted[typed["product"] if typed else text] += int(typed["quantity"]) if typed else 1
    return wanted


def read_orders(
    path: str | os.PathLike[str], *, reference: str | None = None, sheet: str | None = None, encoding: str | None = None
) -> dict[str, Counter[str]]:
    """The quantities of each order in a CSV file or a workbook, by its reference.

    `reference` chooses one of them, or names the one order of a file that has no column for that.
    """
    if reference is not None:
        return {reference: read_order(path, reference, sheet=sheet, encoding=encoding)}
    if "" in (lists := _read(path, sheet, encoding)):
        raise InputError(f"{os.fspath(path)} has no column `order`. Add one, or give the order's reference.")
    return lists


def read_order(
    path: str | os.PathLike[str], reference: str | None, *, sheet: str | None = None, encoding: str | None = None
) -> Counter[str]:
    """The order with this reference, or the file's only one."""
    lists = _read(path, sheet, encoding)
    if "" in lists or (reference is None and len(lists) == 1):
        return lists.popitem()[1]
    if (chosen := next((each for each in lists if text_key(each) == text_key(reference or "")), None)) is None:
        raise InputError(f"{os.fspath(path)} has the orders {quoted(lists)}. Give one of those as the reference.")
    return lists[chosen]


def _read(path: str | os.PathLike[str], sheet: str | None, encoding: str | None) -> dict[str, Counter[str]]:
    try:
        return _orders(read_table(path, _is_heading, sheet=sheet, encoding=encoding))
    except InputError as error:
        raise InputError(f"{os.fspath(path)}: {error}") from error


def _is_heading(heading: str) -> bool:
    return any(matches(pattern, heading) for pattern in (*_ORDER, _REFERENCE, *_QUANTITY, *_PRODUCT))


def _orders(table: Table) -> dict[str, Counter[str]]:
    """The one order of a file with no column for references is under ""."""
    header = table.header
    products = [at for pattern in _PRODUCT for at, heading in enumerate(header) if matches(pattern, heading)]
    order, quantity = _column(header, (*_ORDER, _REFERENCE) if products else _ORDER), _column(header, _QUANTITY)
    if not (products := products or [at for at, heading in enumerate(header) if matches(_REFERENCE, heading)]):
        raise InputError(f"No column holds the products. Call one `product` or `sku`. It has {quoted(header)}.")
    if quantity is None and (unread := [each for each in header if each and not _is_heading(each)]):
        # Any of them may hold the quantities, and one of each would then match in error.
        raise InputError(f"No column holds the quantities. Call one `quantity`, or remove {quoted(unread)}.")

    lists: dict[str, Counter[str]] = {}
    spelt: dict[str, str] = {}  # as first written. Two spellings would split an order, and its half could match
    reference = ""
    for row in table.rows:
        if order is not None and not (reference := " ".join(row.cells[order].split()) or reference):
            raise InputError(f"Row {row.number} has no order.")  # later rows may leave out that of the row above
        if not (product := next(filter(None, (row.cells[at] for at in products)), None)):
            raise InputError(f"Row {row.number} has no product. If it is a total or a remark, remove it.")
        reference = spelt.setdefault(text_key(reference), reference)
        lists.setdefault(reference, Counter())[product] += 1 if quantity is None else _quantity(row, quantity)
    if not lists:
        raise InputError("It has no rows below its header.")
    return lists


def _column(header: Sequence[str], patterns: Iterable[re.Pattern[str]]) -> int | None:
    for pattern in patterns:
        found = [at for at, heading in enumerate(header) if matches(pattern, heading)]
        if len(found) > 1:
            raise InputError(f"The columns {quoted(header[at] for at in found)} mean the same. Keep one.")
        if found:
            return found[0]
    return None


def _quantity(row: Row, column: int) -> int:
    if not (whole := _WHOLE.fullmatch(text := row.cells[column])):
        raise InputError(f"Row {row.number} has the quantity {text[:40]!r}. Give a whole number, such as 2.")
    return int(whole["number"])
