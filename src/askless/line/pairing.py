"""Which item a trigger, a scan or a second camera's picture belongs to. When in doubt, none."""

from bisect import bisect_left, bisect_right
from collections import deque
from itertools import pairwise
from typing import NamedTuple

from askless.line.track import Track

NEAR = 0.12  # seconds between a moment and the frame that stands for it
_KEPT = 65.0  # seconds: the longest delay and window, and the patience
_PATIENCE = 30.0  # seconds that a scan waits to learn whether something half in view is an item
_BLIND = 0.5  # seconds without a frame, in which an item might have passed


class _Moment(NamedTuple):
    time: float
    tracks: tuple[Track, ...]
    central: Track | None


class Scan(NamedTuple):
    text: str
    start: float  # the item was in view at some time from here
    end: float  # to here


class History:
    """What the first camera has lately had in view."""

    def __init__(self) -> None:
        self._moments: deque[_Moment] = deque()

    @property
    def now(self) -> float:
        return self._moments[-1].time if self._moments else float("-inf")

    def add(self, time: float, tracks: list[Track], central: Track | None) -> None:
        if time > self.now:
            self._moments.append(_Moment(time, tuple(tracks), central))
        while self._moments[0].time < time - _KEPT:
            self._moments.popleft()

    def central_at(self, time: float) -> Track | None:
        """The frames near that time must not disagree. If frames were lost, those on both sides must agree."""
        after = bisect_left(self._moments, time, key=_time)
        sides = [self._moments[index] for index in (after - 1, after) if 0 <= index < len(self._moments)]
        near = [moment for moment in sides if abs(moment.time - time) <= NEAR]
        found = {moment.central for moment in near or (sides if len(sides) == 2 else ())}
        return found.pop() if len(found) == 1 else None

    def in_view(self, scan: Scan) -> set[Track]:
        return {
            track for moment in self._between(scan.start - NEAR / 2, scan.end + NEAR / 2) for track in moment.tracks
        }

    def is_settled(self, scan: Scan) -> bool:
        """Whether `owner` can tell yet."""
        is_known = all(track.is_item or track.is_gone for track in self.in_view(scan))
        return self.now >= scan.end + (0 if is_known else _PATIENCE) + NEAR / 2

    def owner(self, scan: Scan) -> Track | None:
        """The only item in view throughout the scan's time. A hand that came and went does not count."""
        times = [scan.start, *(moment.time for moment in self._between(scan.start, scan.end)), scan.end]
        was_blind = any(later - earlier > _BLIND for earlier, later in pairwise(times))
        rivals = [track for track in self.in_view(scan) if track.is_item or not track.is_gone]
        return rivals[0] if len(rivals) == 1 and rivals[0].is_item and not was_blind else None

    def _between(self, start: float, end: float) -> list[_Moment]:
        first, last = bisect_left(self._moments, start, key=_time), bisect_right(self._moments, end, key=_time)
        return [self._moments[index] for index in range(first, last)]


def _time(moment: _Moment) -> float:
    return moment.time
