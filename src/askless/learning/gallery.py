"""Holds the lessons, and finds the products nearest to an item.

Everything here is a function of the set of lessons, so that forgetting one undoes it exactly. The metric is fitted
on the earliest lessons, up to a count that moves in steps: learning is cheap between steps. An answer that shows a
known product looking unlike itself brings the next step forward, since that is how a change of light is learned.
"""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from askless.learning.metric import Metric, centre_of
from askless.records.learning import Lesson
from askless.records.views import Features, unit

SHORTLIST = 10  # products whose examples are searched, chosen by their means
CACHED_PRODUCTS = 500
LONGEST_STEP = 256  # lessons between two fits of the metric

Shelf = tuple[str, bool]  # a product, and whether these are its counter-examples


@dataclass(frozen=True, eq=False)
class Examples:
    """One product's, placed by the metric."""

    product: str
    lessons: Sequence[Lesson]
    points: Features  # a row for each view
    owners: NDArray[np.intp]  # for each view, its place in `lessons`

    @cached_property
    def thinness(self) -> float:
        """1 / sqrt(the items that a code or a person named)."""
        return float(max(sum(lesson.source != "model" for lesson in self.lessons), 1) ** -0.5)

    def is_followed_by(self, lesson: Lesson) -> bool:
        return lesson.number > self.lessons[-1].number and lesson.studio == self.lessons[-1].studio

    def plus(self, lesson: Lesson, points: Features) -> "Examples":
        owners = np.append(self.owners, [len(self.lessons)] * len(points))
        return Examples(self.product, [*self.lessons, lesson], np.vstack([self.points, points]), owners)

    def vouched(self) -> "Examples | None":
        """Less those that the model labelled itself."""
        kept = np.array([lesson.source != "model" for lesson in self.lessons])
        rows, lessons = kept[self.owners], list(compress(self.lessons, kept))
        return (
            Examples(self.product, lessons, self.points[rows], kept.cumsum()[self.owners[rows]] - 1)
            if lessons
            else None
        )


class Gallery:
    def __init__(self, shrinkage: float) -> None:
        self._shrinkage = shrinkage
        self._lessons: dict[int, Lesson] = {}
        self._order: list[int] = []
        self._shelves: defaultdict[Shelf, list[int]] = defaultdict(list)
        self._means = _Means()
        self._metric: Metric | None = None
        self._fitted = 0  # how many lessons `_metric` rests on
        self._surprises: set[int] = set()  # answers that bore out a guess which the model took to be unlikely
        self._changed: set[str] = set()  # products whose mean is out of date
        self._examples: dict[Shelf, Examples] = {}

    def add(self, lesson: Lesson) -> None:
        self._lessons[lesson.number] = lesson
        insort(self._order, lesson.number)
        if (
            lesson.source == "person"
            and lesson.bears_out(lesson.guess)
            and lesson.confidence < 0.5
            and not lesson.taught
        ):
            self._surprises.add(lesson.number)
        if lesson.product:
            insort(self._shelves[lesson.product, lesson.negative], lesson.number)
        cached = self._examples.get((lesson.product or "", lesson.negative))
        self._touch(lesson)
        if cached and self._metric and cached.is_followed_by(lesson):  # which spares placing them all again
            self._examples[cached.product, lesson.negative] = cached.plus(lesson, self._metric.place(lesson.features))

    def remove(self, number: int) -> Lesson:
        lesson = self._lessons.pop(number)
        self._surprises.discard(number)
        self._touch(lesson)
        del self._order[bisect_left(self._order, number)]
        if lesson.product:
            self._shelves[lesson.product, lesson.negative].remove(number)
        return lesson

    def count_products(self) -> int:
        self._refresh()
        return len(self._means.products)

    def holds(self, product: str) -> bool:
        return bool(self._shelves.get((product, False)))

    def place(self, features: Features) -> Features:
        metric = self._refresh()
        return metric.place(features) if metric else unit(features - centre_of(features))

    def shortlist(self, views: Features, without: Collection[str] = ()) -> list[Examples]:
        """The products whose means are nearest to these placed views."""
        products = self._means.nearest(views.sum(axis=0), SHORTLIST + len(without))
        return [each for product in products if product not in without and (each := self.examples(product))][:SHORTLIST]

    def examples(self, product: str, *, negative: bool = False) -> Examples | None:
        metric, shelf = self._refresh(), (product, negative)
        if not metric or not self._shelves.get(shelf):
            return None
        examples = self._examples.pop(shelf, None)
        if examples is None:
            lessons = self._shown(shelf)
            owners = np.repeat(np.arange(len(lessons)), [len(lesson.features) for lesson in lessons])
            examples = Examples(product, lessons, metric.place(np.vstack([each.features for each in lessons])), owners)
        self._examples[shelf] = examples  # last in the dict is last to be dropped
        if len(self._examples) > CACHED_PRODUCTS:
            del self._examples[next(iter(self._examples))]
        return examples

    def _shown(self, shelf: Shelf) -> list[Lesson]:
        """Studio photographs stand in only until the camera has seen the product itself."""
        lessons = [self._lessons[number] for number in self._shelves[shelf]]
        return [lesson for lesson in lessons if not lesson.studio] or lessons

    def _touch(self, lesson: Lesson) -> None:
        if bisect_left(self._order, lesson.number) < self._fitted:
            self._metric = None
        if lesson.product:
            self._changed.add(lesson.product)
            self._examples.pop((lesson.product, lesson.negative), None)

    def _refresh(self) -> Metric | None:
        count = max(_round_down(len(self._order)), bisect_right(self._order, max(self._surprises, default=-1)))
        if count and (self._metric is None or count != self._fitted):
            self._metric = Metric.fit(
                (self._lessons[self._order[at]] for at in reversed(range(count))), self._shrinkage
            )
            self._examples.clear()
            self._means.whiten_all(self._metric)
        self._fitted = count
        means = {}
        while self._changed:
            product = self._changed.pop()
            self._means.discard(product)
            if lessons := self._shown((product, False)):
                means[product] = np.vstack([lesson.features for lesson in lessons]).mean(axis=0, dtype=np.float32)
        if self._metric and means:
            self._means.add(means, self._metric)
        return self._metric


def _round_down(count: int) -> int:
    """To three significant bits, so in steps of an eighth to a quarter."""
    return count - count % min(1 << max(count.bit_length() - 3, 0), LONGEST_STEP)


class _Means:
    """Every product's mean in one matrix, so that one product of matrices ranks them all."""

    def __init__(self) -> None:
        self.products: list[str] = []
        self._rows: dict[str, int] = {}
        self._table: Features = np.empty((2, 0, 0), np.float32)  # raw, then whitened directions; with spare rows

    def add(self, means: Mapping[str, Features], metric: Metric) -> None:
        raw, start = np.array(list(means.values())), len(self.products)
        if (stop := start + len(raw)) > self._table.shape[1]:
            spare = np.zeros((2, stop + 16, raw.shape[1]), np.float32)
            self._table = np.hstack([self._table, spare]) if self._table.size else spare
        self._rows.update(zip(means, range(start, stop), strict=True))
        self.products += means
        self._table[0, start:stop], self._table[1, start:stop] = raw, metric.place(raw)

    def discard(self, product: str) -> None:
        if (row := self._rows.pop(product, None)) is None:
            return
        last = self.products.pop()
        if last != product:
            self.products[row], self._rows[last] = last, row
            self._table[:, row] = self._table[:, len(self.products)]

    def whiten_all(self, metric: Metric) -> None:
        if count := len(self.products):
            self._table[1, :count] = metric.place(self._table[0, :count])

    def nearest(self, direction: Features, count: int) -> list[str]:
        if not self.products:
            return []
        gaps = -(self._table[1, : len(self.products)] @ direction)
        rows = np.argpartition(gaps, min(count, len(gaps)) - 1)[:count]
        return [self.products[row] for row in rows[gaps[rows].argsort()]]
