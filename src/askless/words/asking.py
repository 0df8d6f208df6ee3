"""Which question about words to ask next, if any."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askless.records.views import Features, unit
from askless.words.accounts import Account
from askless.words.classifiers import Fit
from askless.words.lexicon import Lexicon

# Novelty is one less the cosine to the nearest described item.
CLEARLY_NEW = 0.42  # asked about whatever the budget
NEW = 0.05  # about as far as two views of one object lie apart
EARLY_DESCRIPTIONS, EARLY_QUESTIONS = 20, 40  # an advance on the shares, so that a new station can ask at once
PAID_BACK = 200  # items, over which the advance is made up. All at once, that would be a long silence
ROUTINE = 0.97  # of each budget; the rest is kept for what is clearly new, or follows a "no"
FITS = 0.7  # the chance from which the station has a word for an item
SURE = 0.95  # a word this likely, or this unlikely, is not asked about
SHARPNESS = 8  # an answer carries over to another item by their cosine to this power
MAX_SHRUGS = 2  # a word is left alone once "can't tell" outnumbers its answers by more
VERIFY_FROM = 8  # descriptions; before that, most words are a guess
PER_ITEM = 2  # yes/no questions


class Ask(NamedTuple):
    item_id: str
    word: str | None = None  # to verify; None asks for a description
    settles: int = 1


class Budget(NamedTuple):
    """Shares of the recent items."""

    descriptions: float
    questions: float


class Recent:
    """The latest items, oldest first, with what has been said of them."""

    def __init__(self, lexicon: Lexicon, vectors: Mapping[str, Features], taken: Collection[str]) -> None:
        self.lexicon, self.ids = lexicon, list(vectors)
        self.accounts = [lexicon.accounts.get(item_id) or Account(vector) for item_id, vector in vectors.items()]
        self.vectors = np.array(list(vectors.values()))
        self.is_free = np.array([item_id not in taken for item_id in self.ids])
        self.described = np.array([len(each.descriptions) + each.shrugs.count(None) for each in self.accounts])
        self.verified = np.array([len(each.answers) + sum(map(bool, each.shrugs)) for each in self.accounts])
        self.is_denied = np.array([any(answer.denied for answer in each.answers) for each in self.accounts])


def ask_manually(recent: Recent) -> Ask | None:
    """A description of every item."""
    return next((Ask(recent.ids[row]) for row in np.flatnonzero(recent.is_free & (recent.described == 0))), None)


def ask_what_teaches_most(recent: Recent, budget: Budget | None) -> Ask | None:
    """With no budget, it asks until it is sure."""
    descriptions = questions = 0.0  # the share of each budget that one more would have used
    if budget:
        spent, items = recent.described.sum() + 1, len(recent.ids)
        descriptions = spent / _allowance(budget.descriptions, EARLY_DESCRIPTIONS, items)
        questions = (spent + recent.verified.sum()) / _allowance(budget.questions, EARLY_QUESTIONS, items)
    if ask := _description(recent, max(descriptions, questions)):
        return ask
    fit = recent.lexicon.fit() if questions <= ROUTINE else None
    return _verification(recent, fit) if fit and len(fit.table.rows) >= VERIFY_FROM else None


def _allowance(share: float, advance: int, items: int) -> float:
    return max(share * items + advance * max(0, 1 - items / PAID_BACK), 1e-9)


def _description(recent: Recent, used: float) -> Ask | None:
    """Of the new items, the one that is most like other new ones."""
    looks = unit(recent.vectors)
    others = [each.vector for each in recent.lexicon.accounts.values() if each.descriptions or None in each.shrugs]
    others += list(recent.vectors[~recent.is_free])  # another operator is at these
    novelty = 1 - (looks @ unit(np.array(others)).T).max(axis=1) if others else np.ones(len(looks))
    is_open = recent.is_free & (recent.described == 0)
    wanted = is_open & (novelty > (NEW if used <= ROUTINE else CLEARLY_NEW))
    if used <= 1 and (fit := recent.lexicon.fit()):
        # A "no" calls for a description if it leaves the station with no word for the item.
        is_wordless = _chances(recent, fit).max(axis=1) < FITS
        if (after_no := is_open & recent.is_denied & is_wordless).any():
            wanted = after_no
    if not wanted.any():
        return None
    distances = np.maximum(1 - looks @ looks.T, 0)
    gains = np.maximum(novelty - distances, 0).sum(axis=1)
    row = int(np.where(wanted, gains, -1).argmax())
    return Ask(recent.ids[row], settles=max(1, int(((distances[row] <= NEW) & (novelty > NEW)).sum())))


def _verification(recent: Recent, fit: Fit) -> Ask | None:
    """The answer that would remove most doubt, over the item and its like, about a word that people use and judge."""
    vocabulary, chances, looks = fit.table.vocabulary, _chances(recent, fit), unit(recent.vectors)
    doubt = chances * (1 - chances)
    answers, shrugs = np.zeros((2, len(vocabulary.words)))
    asked = [account for account in recent.lexicon.accounts.values() if account.verdicts or any(account.shrugs)]
    if asked:
        untouched = 1 - _likeness(unit(np.array([account.vector for account in asked])), looks)
        for account, share in zip(asked, untouched, strict=True):
            judged, shrugged = vocabulary.columns_of(account.verdicts), vocabulary.columns_of(account.shrugs)
            doubt[:, judged + shrugged] *= share[:, None]
            answers[judged] += 1
            shrugs[shrugged] += 1
    doubt[doubt < SURE * (1 - SURE)] = 0

    worth = fit.table.uses / (1 + shrugs) ** 2 * (shrugs <= answers + MAX_SHRUGS)
    values = np.sqrt(doubt * (_likeness(looks, looks) @ doubt)) * worth
    values[~recent.is_free | (recent.verified >= PER_ITEM) | [None in each.shrugs for each in recent.accounts]] = 0
    for row, account in enumerate(recent.accounts):
        values[row, vocabulary.columns_of(account.mentions)] = 0
    best, column = np.unravel_index(values.argmax(), values.shape)
    return Ask(recent.ids[best], vocabulary.words[column]) if values[best, column] else None


def _likeness(looks: Features, others: Features) -> Features:
    return np.asarray((looks @ others.T).clip(0, 1) ** SHARPNESS, np.float32)


def _chances(recent: Recent, fit: Fit) -> NDArray[np.floating]:
    return fit.classifiers.chances(recent.vectors) * ~fit.classifiers.pruned
