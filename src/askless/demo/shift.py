"""A belt through a station, one item at a time, with an operator who knows what each item truly is."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from askless.demo.belt import Belt, Pass
from askless.demo.goods import Good
from askless.records.history import Change
from askless.records.items import Item
from askless.records.questions import Question
from askless.records.views import Pixels, View
from askless.research.operator import Operator
from askless.station.station import Station

OPERATOR = "simulated operator"


@dataclass(frozen=True)
class Step:
    item: Item  # as it passed
    good: Good  # what it truly is
    is_first: bool  # of its product


@dataclass(frozen=True)
class Score:
    """How the items so far stand now, against the truth."""

    items: int
    by_code: int
    by_model: int
    by_person: int
    unsure: int
    wrong: int  # labels, from any source
    wrong_as_passed: int  # also those that have been mended since


class Shift:
    """The station gets the belt's catalogue, so labels are SKUs. It learns their looks from nothing.

    One thread drives a shift. Leave `answer` uncalled to let a real person take the questions.
    """

    def __init__(self, station: Station, belt: Belt) -> None:
        self.station, self.belt = station, belt
        self.frame: Pixels | None = None  # the camera's latest; any thread may read it
        self._truth: dict[str, Good] = {}  # by item id
        self._seen: set[str] = set()
        station.products.import_catalogue(belt.catalogue())

    def step(self) -> Step:
        """The next item passes."""
        passing = self.belt[len(self._truth)]
        item = self.station.observe(self._views(passing))
        step = Step(item, passing.good, is_first=passing.good.sku not in self._seen)
        self._truth[item.id] = passing.good
        self._seen.add(passing.good.sku)
        return step

    def answer(self) -> list[Change]:
        """Answer all that the station finds worth asking now."""
        return Operator(self.station, self._reply, OPERATOR).visit()

    def _reply(self, question: Question) -> str | None:
        return good.sku if (good := self._truth.get(question.item_id)) else None

    def _views(self, passing: Pass) -> Iterator[View]:
        for view in passing.views():
            self.frame = np.asarray(view.image)
            yield view

    def score(self) -> Score:
        items = [(self.station.item(item_id), good.sku) for item_id, good in self._truth.items()]
        sources = Counter(item.source for item, _ in items)
        return Score(
            items=len(items),
            by_code=sources["code"],
            by_model=sources["model"],
            by_person=sources["person"],
            unsure=sources[None],
            wrong=sum(item.source is not None and item.label != sku for item, sku in items),
            wrong_as_passed=sum(item.decision.source is not None and item.decision.label != sku for item, sku in items),
        )
