"""The ledger, the model and the one lock that guards both."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from sqlalchemy import Connection
from threadpoolctl import ThreadpoolController

from askless.engine import orders
from askless.engine.conditions import read_conditions
from askless.engine.item_state import Encoders, ItemState, read_batches, remember, witness
from askless.engine.transaction import Transaction
from askless.errors import StationError
from askless.learning.learner import Learner
from askless.learning.memory import PASSAGES, Memory
from askless.learning.policy import Policy
from askless.learning.tuning import Tuning
from askless.ledger import evidence, facts, items, shared
from askless.ledger.database import Database
from askless.records.learning import CHECKS
from askless.settings import Settings

if TYPE_CHECKING:
    from askless.engine.word_memory import WordMemory


class Engine:
    def __init__(
        self,
        folder: Path,
        settings: Settings,
        *,
        fingerprint: str,
        new_learner: Callable[[], Learner],
        policy: Policy,
        hard_fingerprint: str | None = None,
        tuning: Tuning | None = None,
        colour_from: int | None = None,
        read_only: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.folder, self.settings, self.clock = folder, settings, clock
        self.fingerprint, self.hard_fingerprint = fingerprint, hard_fingerprint
        self.policy, self.tuning = policy, tuning
        self.database = Database(folder, read_only=read_only)
        self.new_learner = new_learner
        self.edition = object()  # a new one after each undo, and each edit of products or codes
        self._memory: Memory | None = None  # built at first use, so that reading a station needs no model
        self._colour_from = colour_from  # where colour starts in the features, if they have parts
        self._words: WordMemory | None = None
        self._lock = RLock()
        self._blas = ThreadpoolController()

    @property
    def _encoders(self) -> Encoders:
        return Encoders(self.fingerprint, self.hard_fingerprint)

    def close(self) -> None:
        with self._lock:
            self.database.close()

    def use_encoder(self, fingerprint: str) -> None:
        with self._lock:
            if fingerprint != self.fingerprint:
                self.fingerprint, self._memory, self._words = fingerprint, None, None

    @contextmanager
    def snapshot(self) -> Iterator[tuple[Connection, Memory]]:
        """The model and a snapshot that matches it, to read."""
        with self._alone(), self.database.read() as db:
            yield db, self._remembered(db)

    @contextmanager
    def word_snapshot(self) -> Iterator[tuple[Connection, "WordMemory"]]:
        """As `think`, with the word model."""
        with self._alone(), self.database.read() as db:
            yield db, self.words(db)

    def words(self, db: Connection) -> "WordMemory":
        """For a caller that holds the lock, and has not written words in this transaction."""
        if self._words is None:
            from askless.engine.word_memory import WordMemory  # slow to import, and names need none of it

            self._check_encoder(db)
            self._words = WordMemory(self.folder, self.settings, self.fingerprint, self._colour_from)
        self._words.catch_up(db)
        return self._words

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[Transaction]:
        """One transaction. The model moves with it, and is rebuilt from the ledger if the transaction fails."""
        with self._alone():
            tx = None
            try:
                with self.database.write(durable=durable) as db:
                    if self._memory is None:
                        self._check_encoder(db)
                    tx = Transaction(db, self._recall, self.policy, self.settings, self._encoders, self.clock())
                    yield tx
                    orders.follow(tx)
                    if tx.editor.edited or tx.editor.texts or tx.editor.has_reverted:
                        self.edition = object()
            except BaseException:
                if tx and tx.has_changed_memory:
                    self._memory = None
                raise

    @contextmanager
    def _alone(self) -> Iterator[None]:
        # On matrices this small, idle BLAS threads cost the encoder more by spinning than they save.
        with self._lock, self._blas.limit(limits=1, user_api="blas"):
            yield

    def _recall(self) -> Memory:
        """For a transaction. A reader sees none of its writes, so the model is as it stood when that began."""
        if self._memory is None:
            with self.database.read() as db:
                return self._remembered(db)
        return self._memory

    def _remembered(self, db: Connection) -> Memory:
        if self._memory is None:
            self._memory = self._rebuild(db)
        return self._memory

    def _check_encoder(self, db: Connection) -> None:
        stored = facts.get(db, "encoder")
        if stored not in (None, self.fingerprint):
            raise StationError(
                f"{self.folder} holds features of the encoder {stored!r}, not of {self.fingerprint!r}. "
                "Run `askless reencode`, or put back the `encoder`, `detail` or `provider` setting."
            )

    def _rebuild(self, db: Connection) -> Memory:
        self._check_encoder(db)
        memory = Memory(self.new_learner(), self.tuning)
        memory.conditions, memory.changed_at = read_conditions(db)
        memory.met_at, memory.recurring = int(facts.get(db, "met_at") or 0), shared.recurring(db)
        waiting = set(items.waiting(db))
        for batch in read_batches(
            db, sorted({*evidence.teaching_items(db), *waiting, *items.last_checked(db, CHECKS)})
        ):
            remember(db, memory, batch, waiting, self._encoders)
        passed = items.last_passed(db, PASSAGES)
        claims = evidence.of_items(db, [item.id for item in passed])
        for item in passed:
            witness(memory, ItemState.of(item, claims[item.id]))
        return memory
