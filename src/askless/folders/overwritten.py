"""Keeps the pictures that a camera overwrites before they are read, as it does with a `latest.jpg`."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from askless.folders.photos import Shots, Stamp
from askless.folders.walk import Skip

LOOK = 0.05  # seconds between looks
RECENT_FILES = 32  # the last written, whose bytes are held in case they are overwritten
MAX_BYTES = 250_000_000  # of those, and again of the overwritten ones that wait to be read


class Copy(Shots):
    """`files` is a copy of what the file at `path` once held."""

    @property
    def is_folder(self) -> bool:
        return False


class Keeper:
    """It looks from a thread of its own, since the camera does not wait while an item is encoded."""

    def __init__(self, find: Callable[[], list[Shots]], skip: Skip) -> None:
        self._find, self._skip = find, skip
        self._stamps: dict[Path, Stamp] = {}
        self._held: dict[Path, bytes] = {}  # the last written comes last
        self._overwritten: deque[tuple[Path, bytes | None]] = deque()  # None where there was no room
        self._bytes_in = self._bytes_out = 0  # of that queue; each thread adds to one
        self._lost = 0

    @contextmanager
    def looking(self) -> Iterator[None]:
        is_done = Event()

        def keep_looking() -> None:
            pause = 0.0
            while not is_done.wait(pause):
                began = time.thread_time()
                self.look()
                pause = max(LOOK, 4 * (time.thread_time() - began))  # a full folder must not starve the encoder

        (thread := Thread(target=keep_looking, name="askless-watch", daemon=True)).start()
        try:
            yield
        finally:
            is_done.set()
            thread.join()

    def look(self) -> None:
        stamps = {shots.path: stamp for shots in self._find() if not shots.is_folder and (stamp := shots.stamp())}
        changed = [path for path, stamp in stamps.items() if stamp != self._stamps.get(path)]
        changed.sort(key=lambda path: (path in self._held, stamps[path][0][2]))  # then by the time of writing
        self._stamps = stamps
        for path in changed[-RECENT_FILES:]:
            self._hold(path)
        while len(self._held) > RECENT_FILES or sum(map(len, self._held.values())) > MAX_BYTES:
            del self._held[next(iter(self._held))]

    def copies(self) -> Iterator[Copy]:
        """The pictures overwritten so far, oldest first. Each copy lasts until the next is asked for."""
        for _ in range(len(self._overwritten)):
            path, data = self._overwritten.popleft()
            if data is None:
                self._lost += 1
                self._skip(path, f"{path} is overwritten faster than it is read. Pictures lost: {self._lost:,}.")
                continue
            self._bytes_out += len(data)
            with TemporaryDirectory(prefix="askless-") as scratch:
                (copy := Path(scratch, path.name)).write_bytes(data)
                yield Copy(path, (copy,))

    def _hold(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES)
        except OSError:  # on Windows, while it is being written
            del self._stamps[path]
            return
        if Shots(path, (path,)).stamp() != self._stamps[path]:
            return  # it may be half of each picture
        before = self._held.pop(path, b"")
        self._held[path] = data
        if not data.startswith(before.rstrip(b"\0")):  # or it has only grown. Some writers first fill it with zeros
            has_room = self._bytes_in - self._bytes_out + len(before) <= MAX_BYTES
            self._bytes_in += len(before) * has_room
            self._overwritten.append((path, before if has_room else None))
