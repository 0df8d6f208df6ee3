"""Features kept on disk, so that each picture is encoded once: file by file, or a whole set as arrays."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from askless.engine.inspect import check_features
from askless.errors import ImageError, StationError
from askless.ledger.items import STORED
from askless.perception.encoder import Encoder
from askless.perception.perceiver import Perceiver
from askless.records.codes import Code
from askless.records.views import Features, HardLook, Sighting
from askless.research.made_up import NO_CROP
from askless.settings import Settings
from askless.system.files import replacing

FILE_NAME = "features.db"

Encoded = tuple[Features, tuple[Code, ...]]


class SightingCache:
    """A file is known by its bytes, so a renamed one is found and an edited one is encoded again."""

    def __init__(
        self, folder: Path, encoder: Encoder, settings: Settings, code: str | None = None, hard: Encoder | None = None
    ) -> None:
        """`code` stands for the source of an encoder whose author may forget to change its fingerprint."""
        self._perceive, self._path = Perceiver(encoder, settings), folder / FILE_NAME
        self._hard = hard
        self._method = json.dumps(
            [encoder.fingerprint, settings.markers, settings.region, *filter(None, [code])]
        ).encode()
        folder.mkdir(parents=True, exist_ok=True)
        with self._guarded():
            self._db = sqlite3.connect(self._path, timeout=60, isolation_level=None)
            self._db.execute("PRAGMA synchronous = OFF")  # all of it can be made again
            self._db.execute("CREATE TABLE IF NOT EXISTS sightings (key BLOB PRIMARY KEY, features BLOB, codes TEXT)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def __call__(self, path: Path) -> Sighting:
        """Without its crop. Raises `ImageError` for a file that cannot be used."""
        content, perceived = digest(path), cache(lambda: self._perceive(path))
        features, codes = self._kept(self._method + content, lambda: (perceived().features, perceived().codes))
        if not (hard := self._hard):
            return Sighting(NO_CROP, features, codes)
        made, _ = self._kept(
            self._method + hard.fingerprint.encode() + content, lambda: (hard.encode(perceived().crop), ())
        )
        return Sighting(NO_CROP, features, codes, hard=HardLook(made))

    def _kept(self, recipe: bytes, make: Callable[[], Encoded]) -> Encoded:
        key = hashlib.sha256(recipe).digest()
        with self._guarded():
            row = self._db.execute("SELECT features, codes FROM sightings WHERE key = ?", [key]).fetchone()
            if row is None:
                features, codes = make()
                check_features(features)
                row = features.astype(STORED).tobytes(), json.dumps(codes)
                self._db.execute("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?)", [key, *row])
        return np.frombuffer(row[0], STORED).astype(np.float32), tuple(Code(*code) for code in json.loads(row[1]))

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise StationError(f"{self._path}: {error}. It is only a cache, and can be deleted.") from error


def cached_arrays(path: Path, make: Callable[[], Mapping[str, Any]]) -> dict[str, NDArray[Any]]:
    """The arrays of an `.npz` file, which is first made if it is missing."""
    if not path.exists():
        arrays = make()
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, **arrays)
    with np.load(path) as saved:
        return dict(saved)


def by_item(rows: NDArray[Any], views: NDArray[np.integer]) -> list[NDArray[Any]]:
    """Splits a table with a row for each view, given how many views each item has."""
    return np.split(rows, views.cumsum()[:-1])


def digest(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise ImageError(f"{path} cannot be read: {error.strerror}.") from error
