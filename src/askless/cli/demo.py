"""`askless demo`."""

import sys
import time
import webbrowser
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import TYPE_CHECKING, Annotated

import typer

from askless.cli.common import AsJson, as_data, count, emit, open_station, progress, say
from askless.cli.serve import serving
from askless.errors import ConflictError, InputError
from askless.folders.walk import is_station

if TYPE_CHECKING:
    from askless.demo.packing import Packing
    from askless.demo.shift import Score, Shift
    from askless.records.views import Pixels
    from askless.station.station import Station

PRODUCTS = 8
ITEMS, PAGE_ITEMS = 150, 1000  # that pass, in the terminal and on the page
PAGE_ARRIVAL = 45  # items before new products come, at the latest
# A visitor has come to be asked, so fewer products have a code, and an item waits for one only briefly.
PAGE_CODED, PAGE_PATIENCE = 0.3, 3
PACE = 1.2  # seconds for each item on the page
ROW = 15  # items
HEADINGS = "Items", "New products", "Questions", "By code", "By sight", "Unsure", "Wrong", "Views each"
TRAYS, PAGE_TRAYS = 30, 200
TRAY_PACE = 6  # seconds for which a tray stays on the page, once nothing on it is in doubt
TRAY_ROW = 5  # trays
TRAY_HEADINGS = "Trays", "False orders", "Objects", "Answers", "Match", "Mismatch", "Unsure", "Wrong"


@dataclass(frozen=True)
class Row:
    """A stretch of the belt, counted as its items passed."""

    first: int
    last: int
    new_products: int
    questions: int
    by_code: int
    by_model: int
    unsure: int
    wrong: int
    views: float


def demo(
    station: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the station in this new folder.")] = None,
    items: Annotated[
        int | None, typer.Option(min=2, max=100_000, help=f"How many pass: {PAGE_ITEMS}, or {ITEMS} in the terminal.")
    ] = None,
    bench: Annotated[
        bool, typer.Option("--bench", help=f"A packing bench. --items then counts trays: {PAGE_TRAYS}, or {TRAYS}.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the products and their order.")] = 0,
    terminal: Annotated[bool, typer.Option("--terminal", help="Print a table and end, as in a script.")] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="The page's port, any free one unless given.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Watch a station learn a generated belt of cartons and cans, or a packing bench. It needs no data or hardware.

    This opens the operator's page, with you as the operator. When the output is no terminal, and no --port is given, it
    prints a table instead.
    """
    from askless.demo import Belt, Trays
    from askless.demo.packing import Packing
    from askless.demo.shift import Shift

    if station and is_station(station):
        raise ConflictError(f"{station} is already a station. The demo's made-up products need a new one.")
    if port is not None and (terminal or as_json):
        raise InputError("--port is for the page, and does not go with --terminal or --json.")
    on_page = port is not None or (sys.stdout.isatty() and not terminal and not as_json)
    # The glance is enough for these goods, so nobody waits for the larger model.
    settings = {"look_harder": False} | ({"patience": PAGE_PATIENCE} if on_page else {})
    with ExitStack() as stack:
        folder = station or Path(stack.enter_context(TemporaryDirectory(prefix="askless-")), "demo")
        opened = stack.enter_context(open_station(folder, "create", **settings))
        if bench:
            packing = Packing(opened, Trays(PRODUCTS, seed=seed, coded=PAGE_CODED))
            if on_page:
                _bench_on_page(packing, items or PAGE_TRAYS, port)
            else:
                _bench_in_terminal(packing, items or TRAYS, as_json)
        elif on_page:
            items = items or PAGE_ITEMS
            belt = Belt(PRODUCTS, seed=seed, arrive_at=min(items // 2, PAGE_ARRIVAL), coded=PAGE_CODED)
            _on_page(Shift(opened, belt), items, port)
        else:
            items = items or ITEMS
            _in_terminal(Shift(opened, Belt(PRODUCTS, seed=seed, arrive_at=items // 2)), items, as_json)


@contextmanager
def _page(
    station: "Station", port: int | None, camera: Callable[[], "Pixels | None"], screen: str = ""
) -> Iterator[Event]:
    """Serve until Ctrl+C. Gives the switch by which the visitor lets the simulated operator answer."""
    automatic = Event()
    with (
        serving(station, port=port or 0, camera=camera, switches={"Answer for me": automatic}) as server,
        suppress(KeyboardInterrupt),
    ):
        if sys.stdout.isatty():
            Thread(target=webbrowser.open, args=(server.link + screen,), daemon=True).start()  # some browsers block
        yield automatic


def _on_page(shift: "Shift", items: int, port: int | None) -> None:
    shift.step()  # any download or failure of the model comes before the browser does
    with _page(shift.station, port, lambda: shift.frame) as automatic:
        say("You are the operator. Each pack shows its name: type a few letters of it under Questions.")
        left = items - 1
        while True:
            due = time.monotonic() + PACE
            if automatic.is_set():
                shift.answer()
            if left:
                shift.step()
                left -= 1
            time.sleep(max(0, due - time.monotonic()))
    _close(shift.score(), shift.station.status().answers)


def _in_terminal(shift: "Shift", items: int, as_json: bool) -> None:
    if not as_json:
        late = shift.belt.late
        say(f"{PRODUCTS - late} products pass a camera that knows none. {late} more arrive halfway.")
        say("Some look alike, and some have no barcode. A simulated operator answers.")
        say()
        say(_aligned(HEADINGS, HEADINGS), "bold")
    rows = []
    for first in range(1, items + 1, ROW):
        rows.append(_run_row(shift, range(first, min(first + ROW, items + 1))))
        if not as_json:
            _show_row(rows[-1])
    score, questions = shift.score(), sum(row.questions for row in rows)
    if as_json:
        emit({"rows": rows, "questions": questions} | as_data(score))
    else:
        _close(score, questions)


def _run_row(shift: "Shift", numbers: range) -> Row:
    steps, questions = [], 0
    with progress(numbers, "Passing") as passing:
        for _ in passing:
            steps.append(shift.step())
            questions += len(shift.answer())
    sources = Counter(step.item.source for step in steps)
    return Row(
        first=numbers[0],
        last=numbers[-1],
        new_products=sum(step.is_first for step in steps),
        questions=questions,
        by_code=sources["code"],
        by_model=sources["model"],
        unsure=sources[None],
        wrong=sum(step.item.source is not None and step.item.label != step.good.sku for step in steps),
        views=sum(step.item.views for step in steps) / len(steps),
    )


def _show_row(row: Row) -> None:
    counts = row.new_products, row.questions, row.by_code, row.by_model, row.unsure, row.wrong
    cells = f"{row.first}-{row.last}", *(number or "." for number in counts), f"{row.views:.1f}"
    say(_aligned(cells, HEADINGS))


def _aligned(cells: Iterable[object], headings: Sequence[str]) -> str:
    return "  ".join(f"{cell:>{max(len(heading), 7)}}" for cell, heading in zip(cells, headings, strict=True))


def _close(score: "Score", questions: int) -> None:
    say()
    say(
        f"{count(score.items, 'item')} took {count(questions, 'question')}. In the end {score.by_code:,} are named by "
        f"code, {score.by_model:,} by sight and {score.by_person:,} by the operator; {score.unsure:,} are unsure."
    )
    say(f"Wrong labels, against the truth: {score.wrong_as_passed:,} as they passed, {score.wrong:,} now.", "bold")


def _bench_on_page(packing: "Packing", trays: int, port: int | None) -> None:
    packing.step()  # any download or failure of a model comes before the browser does
    with _page(packing.station, port, lambda: packing.frame, "#/bench") as automatic:
        say("You are the packer. Under Bench, tap each pack that is marked ?, and type a few letters of its name.")
        due = time.monotonic() + TRAY_PACE
        while True:
            time.sleep(PACE)
            if packing.is_in_doubt():  # the tray waits for the packer
                if automatic.is_set():
                    packing.answer(1)
                due = time.monotonic() + TRAY_PACE
            elif time.monotonic() >= due and len(packing.passed) < trays:
                packing.step()
                due = time.monotonic() + TRAY_PACE
    _close_bench(packing)


def _bench_in_terminal(packing: "Packing", trays: int, as_json: bool) -> None:
    if not as_json:
        say(f"Trays of {PRODUCTS} products pass a camera that knows none. Some do not hold what their order says.")
        say("A simulated packer names what is in doubt. Verdicts are counted before that.")
        say()
        say(_aligned(TRAY_HEADINGS, TRAY_HEADINGS), "bold")
    rows = []
    for first in range(0, trays, TRAY_ROW):
        with progress(range(first, min(first + TRAY_ROW, trays)), "Packing") as numbers:
            for _ in numbers:
                packing.step()
                packing.answer()
        rows.append(row := packing.score(first))
        counts = row.false_orders, row.objects, row.answers, row.match, row.mismatch, row.unsure, row.wrong
        if not as_json:
            say(_aligned([f"{first + 1}-{first + row.trays}", *(number or "." for number in counts)], TRAY_HEADINGS))
    if as_json:
        emit({"rows": rows} | as_data(packing.score()))
    else:
        _close_bench(packing)


def _close_bench(packing: "Packing") -> None:
    score = packing.score()
    say()
    say(
        f"{count(score.trays, 'tray')} of {count(score.objects, 'object')} took {count(score.answers, 'answer')}. "
        f"{score.match + score.mismatch:,} had their verdict unaided."
    )
    say(f"Wrong verdicts, against the truth: {score.wrong:,}.", "bold")
