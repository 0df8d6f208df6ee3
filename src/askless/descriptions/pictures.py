"""Finds the picture, or the folder of views, that a table's cell names."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePath, PurePosixPath

from askless.errors import InputError
from askless.folders.walk import walk
from askless.records.labels import text_key
from askless.sheets import quoted


class Pictures:
    def __init__(self, root: Path, confined: bool) -> None:
        self._root, self._confined = root, confined
        self._written_as: dict[Path, str] = {}  # those found by the end of a longer path

    def find(self, cell: str) -> Path:
        if not cell:
            raise InputError("It has a description but no image.")
        written = PurePosixPath(cell.replace("\\", "/"))
        if not self._confined and cell.isprintable() and os.access(self._root / written, os.F_OK):
            return (self._root / written).resolve()
        found = self._by_ending.get(text_key(str(written))) or self._moved(written)
        if not found:
            raise InputError(f"There is no image or folder {quoted([cell])} in {self._root}.")
        found = [path for path in found if self._key(path) == text_key(str(written))] or found
        if len(found) > 1:
            raise InputError(f"{quoted([cell])} could be {found[0]} or {found[1]}. Give its path.")
        return found[0].resolve()

    def _moved(self, written: PurePosixPath) -> list[Path]:
        """An uploaded folder has lost the folders above it, which the table's paths may still name."""
        endings = [text_key(each) for each in _endings(written) if "/" in each and self._confined]
        found = [path for each in endings for path in self._by_ending.get(each, ()) if self._key(path) == each][:1]
        if found and (other := self._written_as.setdefault(found[0], endings[0])) != endings[0]:
            raise InputError(f"{quoted([other, str(written)])} could both be {found[0]}. Give the folder above both.")
        return found

    def _key(self, path: Path) -> str:
        return text_key(path.relative_to(self._root).as_posix())

    @cached_property
    def _by_ending(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for folder, images in walk(self._root):
            for path in images if folder == self._root else [folder, *images]:
                names = *_endings(path.relative_to(self._root)), path.name if path.is_dir() else path.stem
                for name in set(map(text_key, names)):
                    found[name].append(path)
        return found


def _endings(path: PurePath) -> list[str]:
    """a/b/c, b/c and c."""
    return ["/".join(path.parts[start:]) for start in range(len(path.parts))]


def views_of(path: Path) -> tuple[Path, ...]:
    _, views = next(walk(path), (path, []))
    if not views:
        raise InputError(f"{path} holds no images. Give the folder that has the views of one object.")
    return tuple(views)
