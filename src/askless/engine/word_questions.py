"""Questions about words: choosing one, and taking its answer."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import Connection

from askless.engine.engine import Engine
from askless.engine.teach import abridged, add_description
from askless.engine.transaction import Transaction
from askless.errors import InputError
from askless.ledger import words
from askless.ledger.schema import AnyRow
from askless.records.questions import Reply
from askless.records.words import clean_description
from askless.settings import Settings

if TYPE_CHECKING:
    from askless.engine.word_memory import WordMemory
    from askless.words.asking import Ask

RECENT = 250  # items that may be asked about, and over which the shares of questions are kept


def choose(engine: Engine, tx: Transaction, taken: Collection[str], eager: bool) -> dict[str, Any] | None:
    """The columns of the next question."""
    if not (ask := _next(tx.db, engine.words(tx.db), tx.settings, taken, eager)):
        return None
    return {"kind": "verify" if ask.word else "describe", "reason": "unsure", **ask._asdict()}


def count_waiting(engine: Engine) -> int:
    if engine.settings.learn == "names":
        return 0
    with engine.word_snapshot() as (db, memory):
        ask = _next(db, memory, engine.settings, (), eager=False)
    return ask.settles if ask else 0


def _next(
    db: Connection, memory: "WordMemory", settings: Settings, taken: Collection[str], eager: bool
) -> "Ask | None":
    from askless.words import asking  # slow to import, and a station that learns only names never needs it

    if not (vectors := memory.vectors(db, words.latest_items(db, RECENT, taught=False))):
        return None
    recent = asking.Recent(memory.lexicon, vectors, taken)
    if settings.word_labelling == "manual":
        return asking.ask_manually(recent)
    if method := memory.lexicon.method:
        return method.ask(recent)
    budget = asking.Budget(settings.description_share, settings.word_question_share)
    return asking.ask_what_teaches_most(recent, None if eager else budget)


def answer(tx: Transaction, question: AnyRow, reply: Reply, description: str | None) -> None:
    descriptions = [description] if description else []
    if question.kind == "verify":
        if not isinstance(reply, bool | np.bool_ | None):
            raise InputError("A verify question takes True, False or None. Give any text as `description`.")
        said = f"{question.word}: " + ("can't tell" if reply is None else "yes" if reply else "no")
    else:
        if not isinstance(reply, str | None):
            raise InputError('A describe question takes text, or None for "can\'t tell".')
        descriptions = descriptions if reply is None else [clean_description(reply), *descriptions]
        said = abridged(descriptions[0]) if descriptions else "can't tell"

    with tx.changing("answer", f"Answered {said}", item_id=question.item_id, by=question.by):
        if question.kind == "verify" and reply is not None:
            tx.claim(question.item_id, "word" if reply else "not_word", "person", "asked", text=question.word)
        elif question.kind == "verify" or not descriptions:
            # Even empty, the text marks this as evidence on words, which leaves the item's name alone.
            tx.claim(question.item_id, "cant_tell", "person", "asked", text=question.word or "")
        for text in descriptions:
            add_description(tx, question.item_id, text, "asked")
