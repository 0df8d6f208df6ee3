"""Plays a shift through a real station, with a simulated operator. The station never sees the truth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import nan
from statistics import fmean

import numpy as np

from askless.engine.inspect import joined_features
from askless.engine.reading import read_items
from askless.errors import InputError
from askless.records.items import Item
from askless.records.questions import Question
from askless.records.views import Sighting
from askless.research.operator import Operator
from askless.research.recording import Recording
from askless.research.shift import Shift, by_label, spread, with_scanner
from askless.station.station import Station

MOST_ANSWERS = 4  # for each item, before a policy is taken to ask without end


@dataclass(frozen=True)
class Outcome:
    """How a replay stands after some items."""

    items: int
    answers: int  # audits included
    accuracy: float  # of the best candidate, on single held-out views
    wrong: float  # the share of the model's labels that were wrong as their items passed
    stored: float  # the same now, with the labels that it settled later
    coverage: float  # the share of the last quarter's items that a code or the model named as they passed
    views: float  # pulled for each item
    swept: float  # the share of items that got more than a glance
    favoured_examples: int  # views that the learner holds, of the favoured half of the products
    other_examples: int
    pseudo_share: float  # of all those views, the ones that the model labelled itself
    pseudo_right: float  # and the share of those that are right


def replay(
    recording: Recording, station: Station, *, codes: float = 0.5, noise: float = 0, visit: int = 100, seed: int = 0
) -> Outcome:
    """The end of `play`, when a share `codes` of the items show their code in one view."""
    scanner, operator = np.random.default_rng(seed).spawn(2)
    *_, last = play(with_scanner(recording.as_shift(), codes, scanner), station, operator, noise=noise, visit=visit)
    return last


def play(
    shift: Shift[Sighting],
    station: Station,
    random: np.random.Generator,
    *,
    noise: float = 0,
    visit: int = 100,
    points: int = 1,
    eager_end: bool = False,
) -> Iterator[Outcome]:
    """Measure at `points` even steps, of which the last is the end.

    Every `visit` items, and at the end, the operator answers all that is asked, naming a random product with
    probability `noise`. With a `visit` of 0 nobody comes. With `eager_end`, the last visit asks with `eager=True`.
    """
    labels = list(by_label(shift.stream))
    truth: dict[str, str] = {}
    passed: list[Item] = []

    def reply(question: Question) -> str:
        if (answers := operator.asked.total()) > MOST_ANSWERS * len(truth):
            raise InputError(f"The policy has asked {answers:,} questions about {len(truth):,} items.")
        return str(random.choice(labels)) if random.random() < noise else truth[question.item_id]

    operator = Operator(station, reply)
    for item in shift.taught:
        truth[str(station.teach(item.views, item.label, studio=shift.studio).item_id)] = item.label
    if visit:
        operator.visit()
    measured_at = steps(len(shift.stream), points)
    for number, item in enumerate(shift.stream, 1):
        passed.append(station.observe(spread(item.views, station.settings.max_views)))
        truth[passed[-1].id] = item.label
        if visit and ((is_end := number == len(shift.stream)) or number % visit == 0):
            operator.visit(eager=is_end and eager_end)
        if number in measured_at:
            yield _measure(shift, station, truth, passed, operator.asked.total())


def steps(count: int, points: int) -> set[int]:
    return {-(-count * step // points) for step in range(1, points + 1)}


def _measure(
    shift: Shift[Sighting], station: Station, truth: dict[str, str], passed: list[Item], answers: int
) -> Outcome:
    def share_wrong(items: Iterable[Item]) -> float:
        return fmean([item.label != truth[item.id] for item in items if item.source == "model"] or [0])

    labels: dict[str | None, str] = {product.id: product.label for product in station.products.all()}
    with station._engine.snapshot() as (db, memory):  # no public verb tells what the learner holds
        now = read_items(db, [item.id for item in passed], station.settings)
        tests = ((item.label, joined_features([view])) for item in shift.tests for view in item.views)
        right = [labels.get(memory.assess(memory.usable(features)).best) == label for label, features in tests]
        held = [(label, each) for product, label in labels.items() for each in memory.examples(product)]
    examples = [(label, lesson) for label, lesson in held for _ in lesson.features]
    favoured = sum(label in shift.favoured for label, _ in examples)
    pseudo = [truth.get(lesson.item_id) == label for label, lesson in examples if lesson.source == "model"]
    return Outcome(
        items=len(passed),
        answers=answers,
        accuracy=fmean(right or [nan]),
        wrong=share_wrong(passed),
        stored=share_wrong(now),
        coverage=fmean(item.label is not None for item in passed[len(passed) * 3 // 4 :]),
        views=fmean(item.views for item in passed),
        swept=fmean(item.views > 1 for item in passed),
        favoured_examples=favoured,
        other_examples=len(examples) - favoured,
        pseudo_share=len(pseudo) / max(len(examples), 1),
        pseudo_right=fmean(pseudo or [nan]),
    )
