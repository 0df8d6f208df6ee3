"""Groups the photographs in folders into items, and tells one picture from another."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from askless.folders.walk import Skip, walk

Stamp = tuple[tuple[str, int, int], ...]


@dataclass(frozen=True)
class Shots:
    """The photographs of one item."""

    path: Path  # its one file, or its folder
    files: tuple[Path, ...]

    @property
    def is_folder(self) -> bool:
        return self.files != (self.path,)

    def stamp(self) -> Stamp:
        """Changes with any write, also to a file that is not an image yet. Empty once the item is gone."""
        try:
            stats = {path.name: path.stat() for path in (self.path.iterdir() if self.is_folder else self.files)}
        except OSError:
            return ()
        return tuple(sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()))


def find_items(paths: Sequence[Path], skip: Skip, *, each: bool = False) -> list[Shots]:
    """An image that is given, or lies right in a given folder, is an item. So are the images of a subfolder."""
    found = []
    for path in paths:
        for folder, images in walk(path, skip):
            if each or folder == path:
                found += [Shots(image, (image,)) for image in images]
            elif images:
                found.append(Shots(folder, tuple(images)))
    return found


def digests(files: Sequence[Path], skip: Skip) -> dict[Path, str]:
    """For each readable file, a digest of its bytes and of all before it. Names and times play no part."""
    running, found = hashlib.sha256(), {}
    for path in files:
        try:
            with path.open("rb") as file:
                running.update(hashlib.file_digest(file, "sha256").digest())
            found[path] = running.hexdigest()
        except OSError as error:
            skip(path, f"{path} cannot be read: {error.strerror}.")
    return found
