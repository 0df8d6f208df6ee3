"""`askless orders`, and what the commands that take a pick list share."""

from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated

import typer

import askless
from askless.cli.common import AsJson, Exit, StationFolder, count, emit, open_station, say, show_table, titled
from askless.cli.wording import moment
from askless.errors import InputError
from askless.records.items import Verdict
from askless.records.scenes import Order, Tally

Expected = Annotated[
    list[str] | None, typer.Option("--expect", help="PRODUCT or PRODUCT=QUANTITY on the pick list. Repeat for more.")
]
PickFile = Annotated[
    Path | None, typer.Option("--file", help="Pick lists as a CSV file or a workbook: order, product, quantity.")
]
STYLES = {"match": "green", "mismatch": "red", "unsure": "yellow"}


def orders(
    folder: StationFolder,
    reference: Annotated[
        str | None, typer.Argument(metavar="REFERENCE", help="Your order number. Without it, the latest orders.")
    ] = None,
    expect: Expected = None,
    file: PickFile = None,
    close: Annotated[bool, typer.Option("--close", help="Say that all its items have passed.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to list.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Open an order with --expect or --file, close it, or see how orders stand.

    Items and scenes count toward the order with their --reference.
    """
    if reference is None and (expect or close):
        raise InputError("Give the order's reference after the station.")
    lists: Mapping[str, Counter[str]] = {}
    if reference is not None and (wanted := pick_list(expect, file, reference)) is not None:
        lists = {reference: wanted}
    elif file:
        lists = askless.read_orders(file)
    with open_station(folder, "create" if lists else "write" if close else "read") as station:
        opened = station.orders.open_all(lists) if lists else None
        if reference is None:
            return _list(opened or station.orders.latest(limit), as_json)
        order = station.orders.close(reference) if close else station.orders.get(reference)
    if as_json:
        emit(order)
    else:
        rows = ((titled(line.label, line.name), line.expected, line.found) for line in order.lines)
        show_table(("Product", "Expected", "Found"), rows)
        show_verdict(order)
    return exit_by([] if opened and not close else [order.verdict])


def pick_list(expect: list[str] | None, file: Path | None, reference: str | None) -> Counter[str] | None:
    """The one that the options give."""
    from askless.catalogue.pick_files import parse_quantities, read_order

    if expect and file:
        raise InputError("Give the pick list by --expect or by --file, not both.")
    return read_order(file, reference) if file else parse_quantities(expect) if expect else None


def show_verdict(tally: Tally) -> None:
    title = f"Order {tally.reference}" if isinstance(tally, Order) and tally.reference else "Order"
    say(f"{title}: {_standing(tally)}.", STYLES[tally.verdict])


def exit_by(verdicts: Collection[Verdict | None]) -> None:
    if "mismatch" in verdicts:
        raise typer.Exit(Exit.MISMATCH)
    if "unsure" in verdicts:
        raise typer.Exit(Exit.UNSURE)


def _list(found: list[Order], as_json: bool) -> None:
    if as_json:
        emit(found)
    elif found:
        rows = ((order.reference or order.id, moment(order.time), _standing(order)) for order in found)
        show_table(("Order", "Opened", "Verdict"), rows)
    else:
        say("There are no orders yet.")


def _standing(tally: Tally) -> str:
    parts = [tally.verdict + (", and still open" if isinstance(tally, Order) and not tally.closed else "")]
    for what, quantities in (("Missing", tally.missing), ("Extra", tally.extra)):
        if quantities:
            parts.append(f"{what}: " + ", ".join(f"{quantity:,} x {label}" for label, quantity in quantities.items()))
    if tally.doubtful:
        parts.append(f"{count(len(tally.doubtful), 'item')} in doubt")
    return ". ".join(parts)
