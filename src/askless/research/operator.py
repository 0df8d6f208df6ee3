"""A simulated operator, for replays, benchmarks and the demo."""

from collections import Counter
from collections.abc import Callable

from askless.errors import ConflictError
from askless.records.history import Change
from askless.records.questions import Kind, Question, Reply
from askless.station.station import Station


class Operator:
    def __init__(self, station: Station, reply: Callable[[Question], Reply], name: str | None = None) -> None:
        self._station, self._reply, self._name = station, reply, name
        self.asked = Counter[Kind]()

    def visit(self, *, eager: bool = False) -> list[Change]:
        """Answer all that the station asks now."""
        changes, refused = [], None
        while question := self._station.next_question(by=self._name, eager=eager):
            self.asked[question.kind] += 1
            try:
                changes.append(self._station.answer(question.id, self._reply(question)))
            except ConflictError:  # a person at the page may have been quicker, and then it is not asked again
                if question.id == refused:
                    raise
                refused = question.id
        return changes
