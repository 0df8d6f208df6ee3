"""What the commands that take photographs share: their arguments, and going on past a file that cannot be used."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askless.cli.common import Exit, emit, warn
from askless.errors import ImageError, InputError
from askless.folders.photos import Shots, find_items
from askless.folders.walk import Skip, is_station
from askless.records.views import Sighting

if TYPE_CHECKING:
    from askless import Station

Photos = Annotated[list[Path], typer.Argument(metavar="PHOTOS", help="Image files, or folders of them.")]
Each = Annotated[bool, typer.Option("--each", help="Take every image as an item of its own, in subfolders too.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Encode on a Dask cluster, such as tcp://10.0.0.5:8786.")
]


class Skipped:
    """Names each file that cannot be used, once, so that the work can go on."""

    def __init__(self, *, as_json_lines: bool = False) -> None:
        self.reasons: dict[Path, str] = {}
        self._as_json_lines = as_json_lines

    def __call__(self, path: Path, reason: str) -> None:
        if self.reasons.get(path) != reason:
            self.reasons[path] = reason
            warn(f"Skipped: {reason}")
            if self._as_json_lines:
                emit({"path": path, "error": reason})

    def exit_if_any(self) -> None:
        if self.reasons:
            raise typer.Exit(Exit.SKIPPED)


def check_paths(paths: Sequence[Path], station: Path) -> None:
    for path in paths:
        if not os.access(path, os.F_OK):
            raise InputError(f"There is no file or folder {path}.")
        if is_station(path) or path.resolve() == station.resolve():
            raise InputError(f"{path} is a station, not photographs. Give the station first, in a folder of its own.")


def require_items(paths: Sequence[Path], skip: Skip, *, each: bool = False) -> list[Shots]:
    if found := find_items(paths, skip, each=each):
        return found
    raise no_images(paths)


def no_images(paths: Sequence[Path]) -> InputError:
    return InputError(f"There are no images in {', '.join(map(str, paths))}.")


def sightings(
    station: "Station", files: Sequence[Path], skip: Skip, ready: Sequence[Sighting | ImageError] = ()
) -> Iterator[Sighting] | None:
    """The readable views, each decoded only when it is pulled, unless among the first, which are `ready`.

    None if there is none.
    """

    def readable() -> Iterator[Sighting]:
        for path, seen in zip_longest(files, ready):
            try:
                if isinstance(seen, ImageError):
                    raise seen
                yield seen or station.perceive(path)
            except ImageError as error:
                skip(path, str(error))

    rest = readable()
    first = next(rest, None)
    return chain([first], rest) if first else None
