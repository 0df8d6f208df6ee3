"""`askless run`."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from askless.cli import photos
from askless.cli.common import AsJson, Exit, StationFolder, as_data, count, emit, open_station, progress, say, warn
from askless.cli.orders import Expected, PickFile, pick_list, show_verdict
from askless.cli.photos import Each, Photos, Skipped
from askless.cli.serve import Host, Port, Token, check_serving, serving, wait_for_stop
from askless.cli.wording import outcome
from askless.errors import InputError
from askless.folders.overwritten import Keeper
from askless.folders.photos import Shots, digests, find_items
from askless.folders.watch import FILE_SETTLE, FOLDER_SETTLE, Watcher
from askless.records.items import Item, Verdict

if TYPE_CHECKING:
    from askless import Station

ON_THE_LIST = {"match": "on the pick list", "mismatch": "not on the pick list", "unsure": "unsure"}
SETTLE_HELP = (
    f"Seconds without a write before an item is read: {FILE_SETTLE:g} for a file, {FOLDER_SETTLE:g} for a folder."
)


def run(
    folder: StationFolder,
    paths: Photos,
    each: Each = False,
    watch: Annotated[bool, typer.Option("--watch", help="Go on reading what a camera adds, until Ctrl-C.")] = False,
    settle: Annotated[float | None, typer.Option(min=0.01, max=3600, help=SETTLE_HELP)] = None,
    expect: Expected = None,
    file: PickFile = None,
    reference: Annotated[str | None, typer.Option(help="Your order number, kept with each item.")] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Show the line on the operator's page, until Ctrl-C.")] = False,
    host: Host = None,
    port: Port = None,
    token: Token = False,
    as_json: AsJson = False,
) -> None:
    """Name the items in a folder, and learn from them.

    Each image is one item, and so is each subfolder, whose images are its views. A picture that the station has had
    before is not added again. Every product on a pick list must pass, and in just its quantity if the list gives any.
    """
    if settle and not watch:
        raise InputError("--settle goes with --watch.")
    wanted = pick_list(expect, file, reference)
    has_quantities = wanted is not None and list(wanted) != expect  # a file, a repeat or "=2"
    if has_quantities and watch:
        raise InputError("Quantities need a last item, which --watch never has. Open an order with `askless orders`.")
    check_serving(serve, host, port, token)
    photos.check_paths(paths, folder)
    skipped = Skipped(as_json_lines=as_json)
    found = [] if watch else photos.require_items(paths, skipped, each=each)
    with open_station(folder, "create") as station, ExitStack() as stack:
        station.announce(f"`askless run` (process {os.getpid()})")
        if serve:
            stack.enter_context(serving(station, host=host, port=port, token=token))
        runner = Runner(station, skipped, list(+(wanted or Counter())), reference, as_json)
        find = partial(find_items, paths, skipped, each=each)
        keeper = Keeper(partial(find_items, paths, lambda *_: None, each=each), skipped)
        watcher = Watcher(
            find, is_known=runner.knows, settle=settle, max_pixels=station.settings.max_pixels, copies=keeper.copies
        )
        if watch:
            stack.enter_context(keeper.looking())
            warn("Watching for new images. Ctrl-C stops.", "")
        try:
            with nullcontext(watcher) if watch else progress(found, "Naming") as items:
                for shots in items:
                    if not runner.take(shots) and not watch:  # a watcher hands it over again
                        skipped(shots.path, f"{shots.path} changed while it was being read.")
        finally:
            runner.sum_up()
        is_whole = wanted is None or watch or runner.check_order(wanted, exactly=has_quantities)
        if serve:
            wait_for_stop()
    if runner.verdicts.keys() - {"match"} or not is_whole:
        raise typer.Exit(Exit.MISMATCH)
    skipped.exit_if_any()


class Runner:
    """Passes items through a station, and reports each."""

    def __init__(
        self, station: "Station", skipped: Skipped, expect: Sequence[str], reference: str | None, as_json: bool
    ) -> None:
        self._station, self._skipped, self._as_json = station, skipped, as_json
        self._expect, self._reference = expect, reference
        self._sources: Counter[str | None] = Counter()
        self._repeats = 0
        self._passed: list[str] = []  # item ids
        self._has_seen_long_folder = False
        self.verdicts: Counter[Verdict] = Counter()
        for product in expect:
            if station.products.label_of(product) is None:
                warn(f"The station has no product {product!r} yet.")

    def knows(self, shots: Shots) -> bool:
        return self._earlier(list(digests(shots.files, self._skipped).values())) is not None

    def take(self, shots: Shots) -> bool:
        """False if it changed while it was being read. Then nothing is stored."""
        stamp = shots.stamp()
        readable = digests(shots.files, self._skipped)
        keys = list(readable.values())
        if earlier := self._earlier(keys):
            verdict = self._verdict_now(earlier)
            if self._earlier(keys[-1:]) is None:
                warn(f"{shots.path} has gained pictures since it was run. They were not looked at.")
                verdict = "unsure" if verdict == "match" else verdict
            self._report(shots, replace(earlier, verdict=verdict), is_repeat=True)
        elif views := photos.sightings(self._station, list(readable), self._skipped):
            self._warn_if_long(shots)
            inspection = self._station.begin(reference=self._reference, key=_key(keys[-1]), expect=self._expect or None)
            inspection.pull(views)
            if shots.stamp() != stamp:
                return False
            self._report(shots, inspection.finish(), is_repeat=False)
        return True

    def sum_up(self) -> None:
        if self._as_json:
            return
        sources = self._sources
        named = f": {sources['code']:,} by code, {sources['model']:,} by model, {sources[None]:,} unsure"
        parts = [count(sources.total(), "new item") + (f"{named} as they passed." if sources else ".")]
        if self._repeats:
            parts.append(f"{self._repeats:,} seen before.")
        if self._skipped.reasons:
            parts.append(f"{count(len(self._skipped.reasons), 'file')} skipped.")
        say(" ".join(parts), "bold")
        if self.verdicts:
            listed = (f"{items:,} {ON_THE_LIST[verdict]}" for verdict, items in self.verdicts.items())
            say(f"Items: {', '.join(listed)}.")
        if waiting := self._station.status().waiting:
            say(f"{count(waiting, 'item')} could use a person's look: see `askless ask` or the page.")

    def check_order(self, wanted: Counter[str], *, exactly: bool) -> bool:
        """Say how the items stand as a whole, and whether that is right. Unless `exactly`, any number of each is."""
        tally = self._station.orders.tally(self._passed, wanted)
        if exactly:
            if self._skipped.reasons and not tally.extra:  # an unread picture may show anything
                tally = replace(tally, verdict="unsure", missing={})
            elif tally.verdict == "match" and self.verdicts["unsure"]:
                tally = replace(tally, verdict="unsure")
            emit({"order": tally}) if self._as_json else show_verdict(tally)
            return tally.verdict == "match"
        if absent := [line.label for line in tally.lines if not line.found]:
            (warn if self._as_json else say)(
                f"On the pick list, but no item is surely that: {', '.join(absent)}.", "red"
            )
        return not absent

    def _earlier(self, keys: Sequence[str]) -> Item | None:
        """The item with these views, or with the first few of them: its folder may have grown since."""
        return next(filter(None, (self._station.items.with_key(_key(digest)) for digest in reversed(keys))), None)

    def _verdict_now(self, item: Item) -> Verdict | None:
        """An earlier item's own verdict is on the pick list of its day."""
        if not self._expect:
            return None
        if item.source is None or item.disputed:
            return "unsure"
        return (
            "match" if item.label and item.label in map(self._station.products.label_of, self._expect) else "mismatch"
        )

    def _warn_if_long(self, shots: Shots) -> None:
        if len(shots.files) > self._station.settings.max_views and not self._has_seen_long_folder:
            self._has_seen_long_folder = True
            warn(f"Taking the {len(shots.files):,} images in {shots.path} as one item. If they are many, use --each.")

    def _report(self, shots: Shots, item: Item, *, is_repeat: bool) -> None:
        self._passed.append(item.id)
        if is_repeat:
            self._repeats += 1
        else:
            self._sources[item.source] += 1
        if item.verdict:
            self.verdicts[item.verdict] += 1
        if self._as_json:
            emit({"path": shots.path, "repeat": is_repeat} | as_data(item))
        else:
            notes = (f"  [{item.verdict}]" if item.verdict else "") + ("  (seen before)" if is_repeat else "")
            style = "red" if item.verdict == "mismatch" else "" if item.source and not item.disputed else "yellow"
            say(f"{item.number:>5}  {shots.path}  {outcome(item)}{notes}", style)


def _key(digest: str) -> str:
    return f"run:{digest}"
