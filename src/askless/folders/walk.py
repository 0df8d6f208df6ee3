"""The images in a folder, without what computers keep among them. Heavy imports wait, so that `--help` is quick."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

Skip = Callable[[Path, str], None]  # told of a file that cannot be used, with a sentence that names it

_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


def is_station(folder: Path) -> bool:
    from askless.ledger.database import FILE_NAME

    return (folder.expanduser() / FILE_NAME).is_file()


def walk(path: Path, skip: Skip = lambda *_: None, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder with its images, in natural order, without hidden files and stations. A file is its own folder."""
    from askless.perception.images import IMAGE_SUFFIXES

    try:
        if not above and not path.is_dir():
            yield path, [path]
            return
        real = path.resolve()
        if real in above or is_station(path):  # a link may lead back up
            return
        with os.scandir(path) as listing:
            shown = [entry for entry in listing if not entry.name.startswith(".") and entry.name not in _SYSTEM_FOLDERS]
        shown.sort(key=lambda entry: natural_key(entry.name))
        folders = [path / entry.name for entry in shown if entry.is_dir()]
        files = [path / entry.name for entry in shown if entry.is_file() or (entry.is_symlink() and not entry.is_dir())]
    except OSError as error:
        skip(path, f"{path} cannot be read: {error.strerror}.")
        return
    yield path, [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    for folder in folders:
        yield from walk(folder, skip, (*above, real))


def natural_key(name: str) -> tuple[list[str | int], str]:
    """view2 comes before view10, and view.jpg before view-2.jpg."""
    parts = re.split("([0-9]+)", (name.rpartition(".")[0] or name).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
