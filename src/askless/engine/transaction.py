"""One transaction: evidence goes in, and the items, the events and the model follow from it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from askless.engine.item_state import Encoders, ItemState, read_batches, read_states, remember
from askless.learning.learner import GUESSES
from askless.learning.memory import Memory
from askless.learning.policy import Look, Policy, Ruling
from askless.ledger import changes, events, evidence, facts, items, products, questions
from askless.ledger.edits import Editor
from askless.ledger.schema import new_id
from askless.records.history import Change, EventKind
from askless.records.items import Claim
from askless.records.labels import clean_text
from askless.records.learning import NOT_AN_ITEM, Source
from askless.records.questions import DISPUTES
from askless.records.views import Features, Sighting, hard_features
from askless.settings import Settings


@dataclass
class Transaction:
    db: Connection
    recall: Callable[[], Memory]
    policy: Policy
    settings: Settings
    encoders: Encoders
    now: float
    has_changed_memory: bool = False

    def __post_init__(self) -> None:
        self._change: Change | None = None
        self._relabelled: set[str] = set()
        self._announced: set[str] = set()
        self.editor = Editor(self.db)
        self.touched: set[str] = set()  # the items that may stand otherwise than before
        self.orders: set[str] = set()  # those that have been opened, added to or closed

    @cached_property
    def memory(self) -> Memory:
        """Built at first use, since orders and edits of products that no item has need no model."""
        return self.recall()

    @contextmanager
    def changing(self, kind: str, summary: str, *, item_id: str | None = None, by: str | None = None) -> Iterator[None]:
        """All that is written within belongs to one change, and is undone with it."""
        by = None if by is None else clean_text(by, "An operator's name")
        change = Change(new_id(), kind, summary, item_id, settled=0, by=by, undone=False, time=self.now)
        changes.add(self.db, change)
        with self.continuing(change):
            yield

    @contextmanager
    def continuing(self, change: Change) -> Iterator[None]:
        self._change, self.editor.change_id = change, change.id
        yield
        self.announce_edits()
        self._change = replace(self._change, settled=change.settled + len(self._relabelled - {change.item_id}))
        changes.save(self.db, self._change)
        self.event("change", asdict(self._change))

    @contextmanager
    def apart(self) -> Iterator[None]:
        """What is written within belongs to no change."""
        change, self._change, self.editor.change_id = self._change, None, None
        yield
        self._change, self.editor.change_id = change, change.id if change else None

    @property
    def change(self) -> Change:
        assert self._change is not None
        return self._change

    def remark(self, text: str) -> None:
        """Add to the change's summary what it does beyond the obvious."""
        self._change = replace(self.change, summary=f"{self.change.summary}, {text}")

    def event(self, kind: EventKind, data: dict[str, Any]) -> None:
        events.add(self.db, kind, data, self.now)

    def features(self, item_ids: Collection[str]) -> dict[str, Features]:
        return items.joined_features(self.db, item_ids, *self.encoders)

    def add_item(self, item_id: str, sightings: Sequence[Sighting], **values: Any) -> None:
        if not self.memory.passages:
            facts.put(self.db, "encoder", self.encoders.glance)
        items.add(self.db, item_id, sightings, self.encoders.glance, time=self.now, **values)
        if self.encoders.hard and (hard := hard_features(sightings)):
            items.add_features(self.db, item_id, hard, self.encoders.hard)

    def add_hard_features(self, made: Mapping[str, Sequence[Features]]) -> None:
        """Of stored items, unless they have gone or another thread has been quicker."""
        assert self.encoders.hard
        there = items.features_of(self.db, made, self.encoders.hard)
        for batch in read_batches(self.db, [item_id for item_id in made if made[item_id] and item_id not in there]):
            for state in batch:
                items.add_features(self.db, state.item.id, made[state.item.id], self.encoders.hard)
            self.has_changed_memory = True
            remember(self.db, self.memory, batch, self.memory.backlog, self.encoders)

    def claim(self, item_id: str, claim: Claim, source: Source, reason: str, **values: Any) -> ItemState:
        """Add one piece of evidence. `values` are its other columns."""
        if self._change:
            values |= {"change_id": self._change.id, "by": self._change.by if source == "person" else None}
        evidence.add(self.db, item_id=item_id, claim=claim, source=source, reason=reason, time=self.now, **values)
        if source != "model" and claim == "is" and reason != "passed":
            questions.withdraw(self.db, item_id, "name")
        return self.refresh([item_id], announce=reason != "passed")[0]

    def enter(self, item_id: str, look: Look, ruling: Ruling, source: Source, reason: str, **values: Any) -> ItemState:
        """Add a policy's ruling as evidence. `values` are other columns, or stand in for the ruling's."""
        seen = look.assessment
        ruled = {
            "product_id": ruling.product,
            "doubt": ruling.doubt,
            "teaches": ruling.teach if len(ruling.teach) >= (1 if ruling.product else 2) else None,
            "introduces": bool(ruling.product and ruling.teach and not self.memory.examples(ruling.product)),
            "family": ruling.family or None,
            "guesses": seen.guesses[:GUESSES] or None,
            "rests_on": seen.nearest if ruling.product and source == "model" else None,
            "trace": items.pack_trace(seen.trace) if source != "model" and ruling.teach else None,
        }
        return self.claim(item_id, "is" if ruling.product else "unsure", source, reason, **ruled | values)

    def refresh(self, item_ids: Collection[str], *, announce: bool = True) -> list[ItemState]:
        """Work out again how these items stand, after their evidence or their products have changed."""
        self.has_changed_memory = True
        self.touched.update(item_ids)
        states = []
        for batch in read_batches(self.db, item_ids):
            remember(self.db, self.memory, batch, {each.item.id for each in batch if each.waits}, self.encoders)
            states += batch
        for state in states:
            item, claim = state.item, state.claim
            now = {"product_id": claim.product_id if claim else None, "source": state.source}
            number = claim.number if claim else None
            items.update(self.db, item.id, standing=number, doubt=state.doubt, waiting=state.waits, **now)
            before = item.product_id, item.source, item.doubt in DISPUTES
            if announce and item.origin == "camera" and before != (*now.values(), state.doubt in DISPUTES):
                self.announce("relabel", state)
                if state.product and state.source == "model":
                    self._relabelled.add(item.id)
        return states

    def announce(self, kind: EventKind, state: ItemState, **more: Any) -> None:
        product = products.by_id(self.db, state.product) if state.product not in (None, NOT_AN_ITEM) else None
        data = {
            "item_id": state.item.id,
            "reference": state.item.reference,
            "label": product.label if product else None,
            "product_number": product.number if product else None,
            "source": state.source,
            "confidence": state.confidence,
            "doubt": state.dispute,
        }
        self.event(kind, data | more)
        self._announced.add(state.item.id)
        self.touched.add(state.item.id)

    def announce_edits(self) -> None:
        """An edit of a product relabels its items, though no evidence about them has changed."""
        for product_id, shows in self.editor.relabelled().items():
            for state in read_states(self.db, items.passed_as(self.db, product_id)):
                self.has_changed_memory = True
                self.memory.relabel(state.item.id, state.product, state.risk)
                if shows and state.item.id not in self._announced:
                    self.announce("relabel", state)

    def edit_product(self, product_id: str, **values: Any) -> None:
        """Change the state or the meaning of a product, and of those merged into it."""
        group = [row.id for row in products.with_merged(self.db, product_id)]
        for member in group:
            self.editor.set_product(member, **values)
        self.refresh(evidence.items_naming(self.db, group))
