"""Sends a station's events to an output, in order and at least once. The ledger is the queue."""

import math
import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import closing
from typing import Any, Protocol

from askless.line.health import Gauge
from askless.line.worker import Worker
from askless.station.station import Station
from askless.system.files import replace_text

_SENT = ("decision", "relabel", "order")
_BATCH = 100  # events between two saves of the cursor
_POLL = 0.05  # seconds
_LAST_CALL = 5.0  # seconds, once the line is stopping, for sending what still waits


class Cursor:
    """The number of the last event that an output has confirmed, kept in the station's folder as `NAME-cursor`."""

    def __init__(self, station: Station, name: str) -> None:
        self._station, self._path = station, station.folder / f"{name}-cursor"
        last = station.status().last_event
        try:
            self.number = min(max(int(self._path.read_bytes()), 0), last)  # the ledger may have come from a backup
        except FileNotFoundError:
            self.number = last  # what happened before there was an output is no news to it
        except (ValueError, OSError):
            self.number = 0  # twice is better than never
        self._saved: int | None = None
        self.save()

    def is_behind(self) -> bool:
        return bool(self._station.events(after=self.number, limit=1))

    def save(self) -> None:
        if self._saved != self.number:
            replace_text(self._path, str(self.number))
            self._saved = self.number


class Link(Protocol):
    """A connection to an output. It keeps nothing for later, and raises `DeviceError` when it fails."""

    def send(self, kind: str, message: dict[str, Any]) -> None:
        """Return only once the other side has confirmed it."""

    def tend(self, seconds: float) -> None:
        """Keep the connection alive, for about so long."""

    def describe(self) -> str: ...

    def close(self) -> None: ...


class Outbox(Worker):
    """One event at a time, so that one which is refused holds back all that follow it."""

    def __init__(self, name: str, station: Station, *counters: str) -> None:
        super().__init__(Gauge(name, "published", *counters, "lost events", "failures"))
        self._station, self._cursor = station, Cursor(station, name)

    @abstractmethod
    def _connect(self) -> Link: ...

    def _work(self) -> None:
        deadline = math.inf

        def is_overdue() -> bool:
            nonlocal deadline
            if self.stopping.is_set():
                deadline = min(deadline, time.monotonic() + _LAST_CALL)
            return time.monotonic() > deadline

        with closing(self._connect()) as link:
            while not is_overdue():
                is_last = self.stopping.is_set()  # read first: no item is decided after it is set
                is_idle = not self._send_batch(link, is_overdue)
                if is_idle and is_last:
                    break
                self.gauge.up(link.describe())  # not at connecting, since events may still be refused
                link.tend(_POLL if is_idle else 0)

    def _has_work_left(self) -> bool:
        return self._cursor.is_behind()

    def _send_batch(self, link: Link, is_overdue: Callable[[], bool]) -> bool:
        events = self._station.events(after=self._cursor.number, limit=_BATCH)
        try:
            for event in events:
                if event.kind in _SENT:
                    if is_overdue():
                        break
                    link.send(event.kind, {"id": event.id, "number": event.number, "time": event.time} | event.data)
                    self.gauge.count("published")
                self.gauge.count("lost events", event.number - self._cursor.number - 1)  # pruned during a long outage
                self._cursor.number = event.number
        finally:
            self._cursor.save()
        return bool(events)

    def _end(self) -> None:
        if self._has_work_left():
            self.gauge.down("Stopped. Events that were not confirmed wait for the next start.")
        else:
            self.gauge.stopped()
