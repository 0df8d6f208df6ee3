"""Follows a folder that a camera writes to. It polls, since network shares send no notice of changes."""

import time
from collections.abc import Callable, Iterable, Iterator

from askless.errors import ImageError
from askless.folders.photos import Shots, Stamp

FILE_SETTLE = 1.0  # seconds without a write, after which a file counts as whole
FOLDER_SETTLE = 5.0  # longer, since an arm or a turntable pauses between views
STALL = 30.0  # further seconds that a file which cannot be decoded is given to become whole
POLL = 0.2  # seconds


class Watcher:
    def __init__(
        self,
        find: Callable[[], list[Shots]],
        *,
        is_known: Callable[[Shots], bool],
        settle: float | None,
        max_pixels: int,
        copies: Callable[[], Iterable[Shots]] = tuple,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`copies` gives the pictures that have been overwritten since its last call."""
        self._copies = copies
        self._find, self._is_known, self._clock = find, is_known, clock
        self._settle, self._max_pixels = settle, max_pixels
        self._due: dict[tuple[Shots, Stamp], float] = {}  # when to hand each over; infinite once that is done
        self._stalled: set[tuple[Shots, Stamp]] = set()
        self._scan_seconds = 0.0

    def __iter__(self) -> Iterator[Shots]:
        while True:
            yield from self.poll()
            time.sleep(max(POLL, 2 * self._scan_seconds))  # a full folder must not starve the encoder

    def poll(self) -> Iterator[Shots]:
        """The items that have come to rest since the last call. One that is written to again comes again."""
        yield from self._overwritten()
        began = self._clock()
        states = [(shots, shots.stamp()) for shots in self._find()]
        now = self._clock()
        self._scan_seconds = now - began
        self._due = {state: self._due.get(state, now + self._pause(state[0])) for state in states}
        self._stalled &= self._due.keys()
        for state in states:
            shots, stamp = state
            if began < self._due[state] or shots.stamp() != stamp:
                continue
            if state in self._stalled or self._is_known(shots) or self._is_whole(shots, stamp):
                self._due[state] = float("inf")
                yield shots
            else:
                self._stalled.add(state)
                self._due[state] = now + STALL

    def _overwritten(self) -> Iterator[Shots]:
        """Those that were not read in time. One that does not decode was caught half written."""
        return (copy for copy in self._copies() if not self._is_known(copy) and self._is_whole(copy, ()))

    def _pause(self, shots: Shots) -> float:
        return self._settle or (FOLDER_SETTLE if shots.is_folder else FILE_SETTLE)

    def _is_whole(self, shots: Shots, stamp: Stamp) -> bool:
        """A writer can stall for longer than the pause, so the file that it wrote last must also decode."""
        from askless.perception.images import load_image

        written = {name: when for name, _, when in stamp}
        try:
            load_image(max(reversed(shots.files), key=lambda file: written.get(file.name, 0)), self._max_pixels)
        except ImageError:
            return False
        return True
