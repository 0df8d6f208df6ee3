"""Makes the second features when they are needed: of passing views, of earlier examples, and of products' names."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from math import inf
from threading import Lock, Thread
from typing import Protocol

import numpy as np

from askless.engine.engine import Engine
from askless.errors import ModelError, StationError
from askless.learning.names import Names
from askless.learning.two_looks import TwoLooks
from askless.ledger import changes, facts, items, names
from askless.ledger.crops import crop_name, decode_crop, read_crop
from askless.records.views import Features, Pixels, Sighting

HasTime = Callable[[float], bool]  # whether the caller can wait so many seconds

STEP = 16  # views of earlier items, at most, that are caught up with at a time
SPREAD = 32  # while many examples lack a hard look, a passing item waits for one in so many of them
SLACK = 1.5  # times the quickest look, which a caller must be able to wait

log = logging.getLogger("askless")


class HardEncoder(Protocol):
    def encode(self, crop: Pixels) -> Features: ...

    def read(self, names: Sequence[str]) -> Iterator[Features]: ...


def no_hurry(seconds: float) -> bool:
    return True


class HardLooks:
    """Nothing here holds the engine's lock while it encodes. With no encoder, or one that fails, it does nothing."""

    def __init__(self, engine: Engine, encoder: HardEncoder | None) -> None:
        self._engine, self._encoder = engine, encoder
        self._seconds = inf  # that the quickest look took; endless until the model is loaded
        self._encoding, self._warming = Lock(), Lock()
        self._reads_names = engine.settings.read_names
        self._names_at: object = None
        self._unpictured: set[str] = set()  # items whose crops are damaged

    def look(self, sightings: Iterable[Sighting], has_time: HasTime = no_hurry) -> None:
        """Fill in each sighting's hard look, for as long as there is time."""
        for each in sightings:
            if each.hard and each.hard.features is None:
                each.hard.features = self._encode(each.crop, has_time)

    def prepare(self, has_time: HasTime = no_hurry) -> bool:
        """Take a step of catching up, and say whether a hard look would now be used."""
        if not self._encoder:
            return False
        self.catch_up(has_time, is_holding_item=True)
        with self._engine.snapshot() as (_, memory):
            return memory.looks_harder()

    def catch_up(self, has_time: HasTime = no_hurry, *, is_holding_item: bool = False) -> bool:
        """Look harder at the crops of some examples and waiting items that lack it. Say whether that got anywhere."""
        engine, made, views = self._engine, {}, 0
        self._read_names(has_time)
        with engine.snapshot() as (db, memory):
            if not (self._encoder and isinstance(learner := memory.learner, TwoLooks) and memory.hard_look_pays()):
                return False
            if self._unpictured:
                learner.lacking = {at: each for at, each in learner.lacking.items() if each not in self._unpictured}
            waiting = (each.item_id for each in memory.backlog if not learner.is_hard(each.features))
            lacking = (
                each for each in chain(reversed(learner.lacking.values()), waiting) if each not in self._unpictured
            )
            is_gradual = is_holding_item and not memory.looks_harder()  # the item itself would gain nothing
            count = min(max(len(learner.lacking) // SPREAD, 1), STEP) if is_gradual else STEP
            rows = [] if engine.database.read_only else items.get_all(db, set(islice(lacking, count)))
        for item in rows:
            if views >= STEP or (vectors := self._encode_kept(item.id, item.view_count, has_time)) is None:
                break
            made[item.id], views = vectors, views + item.view_count
        if made:
            with engine.transaction() as tx:
                tx.add_hard_features(made)
        return bool(made)

    def _encode_kept(self, item_id: str, count: int, has_time: HasTime) -> list[Features] | None:
        """None if it has to stop. The first whole view stands in for a damaged one; with none, the list is empty."""
        crops = [decode_crop(read_crop(self._engine.folder, crop_name(item_id, at))) for at in range(count)]
        if (whole := next((crop for crop in crops if crop is not None), None)) is None:
            self._unpictured.add(item_id)
            return []
        vectors = []
        for crop in crops:
            if (vector := self._encode(whole if crop is None else crop, has_time)) is None:
                return None
            vectors.append(vector)
        return vectors

    def _encode(self, crop: Pixels, has_time: HasTime) -> Features | None:
        if has_time(SLACK * self._seconds):
            return self._timed(crop)
        if self._encoder and self._warming.acquire(blocking=False):  # held for good
            Thread(target=self._warm_up, name="askless-hard-look", daemon=True).start()
        return None

    def _warm_up(self) -> None:
        """The first look loads the model, and the second shows how long one takes."""
        for _ in range(2):
            self._timed(np.zeros((1, 1, 3), np.uint8))

    def _timed(self, crop: Pixels) -> Features | None:
        with self._encoding:  # or two threads would each load the model
            if not self._encoder:
                return None
            started = time.perf_counter()
            try:
                features = self._encoder.encode(crop)
            except ModelError as error:
                self._encoder = None
                self._report(f"It cannot look harder, so it works from the glance and names less. {error}")
                return None
            if self._seconds == inf:
                self._report(None)
            self._seconds = min(self._seconds, time.perf_counter() - started)
        return features

    def _read_names(self, has_time: HasTime) -> None:
        """Encode the names that are new, and hand the learner those of the products in service."""
        if not (self._reads_names and self._encoder):
            return
        with self._engine.snapshot() as (db, memory):
            if not isinstance(learner := memory.learner, TwoLooks):
                return
            if self._names_at == (version := (learner, changes.count_edits(db))):
                return
            unread = [] if self._engine.database.read_only else names.unread(db)
        if unread and has_time(inf):
            try:
                read = list(zip(unread, self._encoder.read(unread), strict=True))
            except ModelError as error:
                self._reads_names = False
                self._report(f"It cannot read names, so they suggest nothing. {error}")
                return
            with self._engine.transaction() as tx:
                names.add(tx.db, read)
        elif unread:
            return
        with self._engine.snapshot() as (db, _):
            products, vectors = names.by_product(db)
            learner.names, self._names_at = Names(products, vectors) if products else None, version

    def _report(self, fault: str | None) -> None:
        if fault:
            log.warning("%s: %s", self._engine.folder, fault)
        if not self._engine.database.read_only and (fault or self._reads_names == self._engine.settings.read_names):
            with suppress(StationError), self._engine.transaction() as tx:  # it may have been closed meanwhile
                facts.put(tx.db, "hard_look_fault", fault)
