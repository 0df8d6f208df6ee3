"""What an item's evidence comes to. A running station and a reopened one both go through here, so they agree."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from askless.learning.backlog import Waiting
from askless.learning.memory import Check, Memory, Passage
from askless.ledger import cutouts, evidence, items, products
from askless.ledger.evidence import EvidenceRow
from askless.ledger.items import ItemRow
from askless.records.codes import Code
from askless.records.learning import Guess, Lesson, Source
from askless.records.questions import DISPUTES, EVEN_ODDS, Reason
from askless.records.views import Features

RANK = {"model": 0, "code": 1, "person": 2}
BATCH = 500  # items read at a time


class Encoders(NamedTuple):
    """Their fingerprints."""

    glance: str
    hard: str | None


@dataclass(frozen=True)
class ItemState:
    item: ItemRow
    claims: Sequence[EvidenceRow]  # those not retracted
    claim: EvidenceRow | None  # the one that names it, or leaves it unsure
    excluded: frozenset[str]
    doubt: Reason | None

    @classmethod
    def of(cls, item: ItemRow, rows: Iterable[EvidenceRow]) -> "ItemState":
        """A person outranks a code, and a code the model. Among equals, the last word stands."""
        claims = [row for row in rows if not row.retracted]
        claim, excluded, doubt = None, set(), None
        for row in claims:
            if row.text is not None:
                continue
            if row.claim == "is_not":
                excluded.add(row.means)
                claim = None if claim and claim.means == row.means else claim
            elif row.claim in ("is", "unsure"):
                if claim and claim.claim == "is" and RANK[claim.source] > RANK[row.source]:
                    continue
                claim = row
                excluded.discard(row.means)
            doubt = row.doubt
        return cls(item, claims, claim, frozenset(excluded), doubt)

    @property
    def product(self) -> str | None:
        return self.claim.means if self.claim and self.claim.named_state != "deleted" else None

    @property
    def source(self) -> Source | None:
        return self.claim.source if self.claim and self.product else None

    @property
    def waits(self) -> bool:
        return bool(self.doubt or (self.claim and self.claim.claim == "unsure" and not self.claim.family))

    @property
    def dispute(self) -> Reason | None:
        """Why its label cannot be relied on. "Can't tell" ends the asking, but not this."""
        doubts = self.doubt, self.claim.doubt if self.claim else None
        return next((each for each in doubts if each in DISPUTES), None)

    @property
    def late_codes(self) -> list[Code]:
        """Scanned after it had passed. Of the scans by hand, which are changes, only the last counts."""
        scans = [row for row in self.claims if row.code]
        by_hand = [row for row in scans if row.change_id]
        return [Code(*row.code) for row in (*(row for row in scans if not row.change_id), *by_hand[-1:])]

    @property
    def confidence(self) -> float:
        if self.source in ("code", "person"):
            return EVEN_ODDS if self.dispute else 1.0
        return self.claim.guesses[0][1] if self.claim and self.claim.guesses else 0.0

    @property
    def risk(self) -> float | None:
        """Of its label, if that is the model's."""
        return 1 - self.confidence if self.source == "model" else None

    def lessons(self, features: Features) -> Iterator[Lesson]:
        for row in self.claims:
            if not row.teaches:
                continue
            negative = row.claim == "is_not"
            holds = row.means in self.excluded if negative else row is self.claim
            product = row.means if holds and row.named_state in ("active", "hidden") else None
            views = features if len(row.teaches) == len(features) else features[row.teaches]
            if product or len(views) > 1:
                yield Lesson(
                    row.number,
                    self.item.id,
                    product,
                    views,
                    row.source,
                    negative,
                    studio=self.item.origin == "studio",
                    introduces=bool(row.introduces),
                    guess=row.guesses[0][0] if row.guesses else None,
                    confidence=row.guesses[0][1] if row.guesses else 0.0,
                    taught=self.item.origin != "camera",
                    shared=self.item.origin == "shared",
                    trace=items.unpack_trace(row.trace) if product else None,
                    named_as=row.product_id if product else None,
                    confirms=self._confirms(row),
                )

    def _confirms(self, row: EvidenceRow) -> bool | None:
        if row.reason != "recheck":
            return None
        said = [each.means for each in self.claims if each.source == "person" and each.number < row.number]
        return said[-1:] == [row.means]


def read_states(db: Connection, item_ids: Collection[str]) -> Iterator[ItemState]:
    for batch in read_batches(db, item_ids):
        yield from batch


def read_batches(db: Connection, item_ids: Collection[str]) -> Iterator[list[ItemState]]:
    ids = list(item_ids)
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        rows = evidence.of_items(db, batch)
        yield [ItemState.of(item, rows[item.id]) for item in items.get_all(db, batch)]


def read_state(db: Connection, item_id: str) -> ItemState:
    return ItemState.of(items.get(db, item_id), evidence.of_items(db, [item_id])[item_id])


def remember(
    db: Connection, memory: Memory, states: Sequence[ItemState], waiting: Container[str], encoders: Encoders
) -> None:
    """Bring the model up to date with these items. Those among `waiting` go into the backlog."""
    needed = [each.item.id for each in states if each.item.id in waiting or any(row.teaches for row in each.claims)]
    features = items.joined_features(db, needed, *encoders) if needed else {}
    vouched = [each.item.id for each in states if each.source == "person"]
    cut = cutouts.features_of(db, vouched, *encoders) if vouched else {}
    for state in states:
        item_id = state.item.id
        _remember(db, memory, state, features.get(item_id), cut.get(item_id), waits=item_id in waiting)


def _with_cutouts(lesson: Lesson, cut: Features | None) -> Lesson:
    """They are left out for as long as they lack a hard look that the example has had."""
    size = lesson.features.shape[1]
    if cut is None or not lesson.product or lesson.negative or cut.shape[1] < size:
        return lesson
    return replace(lesson, features=np.vstack([lesson.features, cut[:, :size]]))


def _remember(
    db: Connection, memory: Memory, state: ItemState, features: Features | None, cut: Features | None, *, waits: bool
) -> None:
    item, lessons, waiting = state.item, [], None
    if features is not None:
        lessons = [_with_cutouts(lesson, cut) for lesson in state.lessons(features)]
        if waits:
            label = state.source, state.product, state.excluded, state.doubt
            guesses = [Guess(*pair) for pair in (state.claim.guesses if state.claim else None) or ()]
            waiting = Waiting(item.id, item.number, features, *label, guesses)
    memory.set_lessons(item.id, lessons)
    memory.relabel(item.id, state.product, state.risk)
    memory.backlog.set(item.id, waiting)
    if item.check_of:
        is_answered = state.source == "code" or (state.source == "person" and not state.doubt)
        said = products.by_id(db, item.check_of)
        memory.set_check(
            item.id, Check(item.number, said.id != state.product if is_answered else None) if said else None
        )


def witness(memory: Memory, state: ItemState) -> None:
    item, risk = state.item, 1 - state.item.decided_confidence
    first, is_hard = min((row.number for row in state.claims), default=0), item.hard_guess is not None
    passage = Passage(item.number, item.id, item.guess, item.decided_source, risk, item.time, first, is_hard)
    memory.witness(passage)
    memory.relabel(item.id, state.product, state.risk)
    for guess, packed in ((item.guess, item.trace), (item.hard_guess, item.hard_trace)):
        if (trace := items.unpack_trace(packed)) is not None:
            memory.learner.witness(item.number, item.id, guess, trace)
