"""Chooses the question that settles most."""

from collections.abc import Collection, Sequence
from heapq import nlargest

import numpy as np
from scipy.special import expit

from askless.learning.backlog import Waiting, means_of
from askless.learning.memory import Memory
from askless.learning.policy import Choice
from askless.records.views import Features

URGENT = ("conflict", "recheck")
OPEN = ("unsure", "suspect")  # these are asked about only if that is worth it
FEW_PRODUCTS = 20
KIN_BLUR = 0.05  # in cosine distance
PLENTY = 10  # examples of a product, beyond which each one more teaches less
ANSWERS, MOST_CONFIRMED = 100, 0.8  # the latest; and the share of their rechecks at which rechecking stops
OVERDUE = 0.005  # a group this unlikely to have gone without a code has none


def choose(
    memory: Memory, patience: int, *, taken: Collection[str], now: float, eager: bool, is_easy: bool
) -> Choice | None:
    waiting = [each for each in memory.backlog if each.doubt]
    free = [each for each in waiting if each.item_id not in taken]
    if urgent := next((each for each in free if each.doubt in URGENT), None):
        return Choice(urgent.item_id)

    if unsure := [each for each in waiting if each.doubt in OPEN]:
        kin = kinship(memory, unsure)
        share = memory.code_share(now)
        worth = _worth(unsure, kin, memory, is_easy and not share)
        is_open = ~(kin[[each.item_id in taken for each in unsure]] > 0.5).any(axis=0)
        if not eager:
            # An item with a code needs no guess, and it teaches for free. But some products may never show one.
            is_open &= worth * max(1 - share, 0.5) ** 2 >= memory.tuning.worth
            if share:
                ages = memory.last_number - np.array([each.number for each in unsure])
                is_open &= (ages >= patience) | ((1 - share) ** kin.sum(axis=1) < OVERDUE)
        if is_open.any():
            best = int(np.where(is_open, worth, -1).argmax())
            others = [unsure[index].item_id for index in np.flatnonzero(kin[best] > 0.5) if index != best]
            return Choice(unsure[best].item_id, tuple(others))

    return next((Choice(each.item_id) for each in free if each.doubt not in OPEN), None)


def kinship(memory: Memory, waiting: Sequence[Waiting]) -> Features:
    """(items, items): about how likely each is to gain from an answer about the other."""
    directions = memory.learner.embed(memory.usable(means_of([each.mean for each in waiting])))
    kin: Features = expit((directions @ directions.T - np.float32(1 - memory.tuning.kin_gap)) / np.float32(KIN_BLUR))
    np.fill_diagonal(kin, 1)
    return kin


def recurrence(memory: Memory) -> float:
    """How often a new product can be expected to come again, if it is as common as the others."""
    return memory.tuning.horizon / max(memory.count_products(), FEW_PRODUCTS)


def discount(memory: Memory) -> float:
    """While many products arrive, every item may be new. That much doubt passes by itself, and is worth no question."""
    return memory.new_share() ** 2


def rechecks_pay(memory: Memory) -> bool:
    """Whether an answer that looks nothing like its product may well be a slip. Some products just vary that much."""
    latest = (memory.answers[number].confirms for number in nlargest(ANSWERS, memory.answers))
    confirmed = [each for each in latest if each is not None]
    return (sum(confirmed) + 1) / (len(confirmed) + 2) < MOST_CONFIRMED


def _worth(unsure: Sequence[Waiting], kin: Features, memory: Memory, is_easy: bool) -> Features:
    """The wrong guesses that an answer should mend.

    A new name settles a whole group. One between rivals does less, and less again the more examples there are.
    But on an easy line without codes, any doubt points to a look that has no example yet, and that will come again.
    """
    recurring = np.array([each.risk if each.named or is_easy else each.novelty for each in unsure], np.float32)
    new = (recurring - discount(memory)).clip(0) @ kin
    rival = (np.array([each.risk for each in unsure], np.float32) - recurring) @ kin
    known = np.array([max(memory.count_lessons(each.best) / PLENTY, 1) for each in unsure], np.float32)
    worth: Features = recurrence(memory) * new + rival / np.sqrt(kin.sum(axis=1)) / known
    return worth
