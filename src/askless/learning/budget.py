"""The error budget: the most risk that one label may carry, how many labels to check, and what the checks show."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import islice
from math import ceil, expm1, log
from typing import NamedTuple

import numpy as np

from askless.learning.memory import SHORT_RUN, Memory
from askless.learning.regression import Vector
from askless.records.history import ErrorRate

RECENT = 200  # items
RISKIEST = 0.4  # whatever the budget
CONFIDENCE = 0.95
BETS = (0.25, 0.5, 1, 2, 4)  # small ones suit many failures, and large ones few


@dataclass(frozen=True)
class Tally:
    """Of checks. No check's weight is above 1."""

    wrong: int = 0
    checks: int = 0
    wrong_weight: float = 0
    weight: float = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))


class Limits(NamedTuple):
    risk: float  # the most in one label
    is_easy: bool  # three in four recent items were sure enough to be named
    check_chance: float


def limits(memory: Memory, max_error: float, audit_share: float) -> Limits:
    """From the recent items that had no code. One that the model named later counts with the risk that it then had."""
    recent = islice(reversed(memory.passages), RECENT)
    risks = np.sort([memory.risks.get(each.item_id, each.risk) for each in recent if each.source != "code"])
    is_easy = bool(len(risks) and risks[len(risks) * 3 // 4] <= memory.tuning.ceiling * max_error)
    return Limits(_risk_limit(memory, risks, max_error), is_easy, check_chance(memory, audit_share))


def _risk_limit(memory: Memory, risks: Vector, max_error: float) -> float:
    """As high as keeps the mean risk of recent labels at the aim (a false discovery rate), and less if checks fail.

    They may fail half as often as the budget allows.
    """
    aim = memory.tuning.aim * max_error
    least = aim if len(risks) >= SHORT_RUN else max_error  # a mean of so few says nothing
    affordable = risks[np.cumsum(risks) <= aim * np.arange(1, len(risks) + 1)]
    limit = min(affordable.max(initial=least), memory.tuning.ceiling * max_error, RISKIEST)
    outcomes = [check.wrong for check in memory.checks.values() if check.wrong is not None]
    excess = sum(outcomes) / (1 + max_error / 2 * len(outcomes))  # one failure more is put down to chance
    return float(limit) / max(excess, 1) ** 2


def check_chance(memory: Memory, least: float) -> float:
    """Dense at first, and again after a failed check or a change of conditions. Each check since then halves it."""
    failed = (check.number for check in memory.checks.values() if check.wrong)
    since = max(memory.changed_at, memory.met_at, *failed)
    proof = sum(check.number > since for check in memory.checks.values())
    return least and max(least, memory.tuning.first_checks * 0.5**proof)


def weighed(checks: Sequence[tuple[bool, float]]) -> Tally:
    """From whether each check failed, and the chance with which it was chosen: it stands for 1 / chance labels."""
    least = min((chance for _, chance in checks), default=1)
    weights = [(wrong, least / chance) for wrong, chance in checks]
    failed = [weight for wrong, weight in weights if wrong]
    return Tally(len(failed), len(checks), sum(failed), sum(weight for _, weight in weights))


def error_rate(tally: Tally) -> ErrorRate:
    """With bounds that hold at all times at once, so that nobody is misled by looking often.

    With S the weight of the failed checks and W that of all, exp(-b S + (1 - exp(-b)) p W) is a supermartingale for the
    true rate p and any bet b, and so is its mirror image. Ville's inequality then bounds p.
    """
    if not tally.checks:
        return ErrorRate(0, 0, None, 0.0, 1.0)
    failed, weight, surprise = tally.wrong_weight, tally.weight, log(len(BETS) / (1 - CONFIDENCE))
    low = max(0, *((bet * failed - surprise) / (expm1(bet) * weight) for bet in BETS))
    high = min(1, *((bet * failed + surprise) / (-expm1(-bet) * weight) for bet in BETS))
    return ErrorRate(tally.checks, tally.wrong, failed / weight, float(low), float(high))


def clean_checks_needed(max_error: float) -> int:
    """To show that the budget holds."""
    return ceil(log(len(BETS) / (1 - CONFIDENCE)) / -expm1(-max(BETS)) / max_error)
