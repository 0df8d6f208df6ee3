"""What the commands share: the station argument, exit codes and printing.

Results go to stdout; warnings, prompts and progress go to stderr. Nothing printed here is read as markup.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from enum import IntEnum
from functools import wraps
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any, Literal, ParamSpec, TypeVar

import typer
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.file_proxy import FileProxy
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from askless.errors import AsklessError, ConflictError, InputError, NotFoundError, StationBusyError, StationError
from askless.folders.walk import is_station, walk
from askless.records.history import Change

if TYPE_CHECKING:
    from askless import Station

P = ParamSpec("P")
T = TypeVar("T")

StationFolder = Annotated[Path, typer.Argument(metavar="STATION", help="The station's folder.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON alone, for scripts.")]

GAP = "  "  # between a table's columns
FOLDERS_SEARCHED = 20  # for photographs, before a station is made among them

# Control characters, undecodable bytes, and marks that break or reorder a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Exit(IntEnum):
    FAILED = 1  # the station, the model or a device cannot be used
    BAD_INPUT = 2
    SKIPPED = 3  # the work was done, but for some files
    MISMATCH = 4  # an item or an order does not fit its pick list
    BUSY = 5  # another process is writing to the station
    UNSURE = 6  # it is not certain whether an order matches
    INTERRUPTED = 130


def reporting(command: Callable[P, None]) -> Callable[P, None]:
    """Turn a command's error into a message and an exit code."""

    @wraps(command)
    def reported(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            command(*args, **kwargs)
        except AsklessError as error:
            for line in f"Error: {error}".split("\n"):
                warn(line, "red")
            raise typer.Exit(_exit_code(error)) from None
        except UnicodeEncodeError as error:
            warn(f"Error: {error.object!r} holds bytes that are not text.", "red")
            raise typer.Exit(Exit.BAD_INPUT) from None
        except OSError as error:
            if error.filename is None:
                raise  # such as a closed pipe, which Typer ends quietly on
            warn(f"Error: {error.filename}: {error.strerror}.", "red")
            raise typer.Exit(Exit.FAILED) from None
        except KeyboardInterrupt:
            warn("Stopped. What was finished is kept.")
            raise typer.Exit(Exit.INTERRUPTED) from None

    return reported


def _exit_code(error: AsklessError) -> Exit:
    if isinstance(error, StationBusyError):
        return Exit.BUSY
    return Exit.BAD_INPUT if isinstance(error, InputError | NotFoundError | ConflictError) else Exit.FAILED


def open_station(folder: Path, mode: Literal["read", "write", "create"], **settings: Any) -> "Station":
    """Reading works beside a writer. Only "create" makes a station where there is none."""
    from askless import Station

    if mode != "create" and not is_station(folder):
        raise StationError(f"There is no station at {folder}. `askless init`, `teach` or `run` makes one.")
    _refuse_input_as_station(folder)
    return Station(folder, read_only=mode == "read", **settings)


@contextmanager
def preview_station(folder: Path) -> Iterator["Station"]:
    """For a dry run: the station to read, or an empty stand-in where there is none yet."""
    if is_station(folder):
        with open_station(folder, "read") as station:
            yield station
        return
    from askless.settings import load_settings

    _refuse_input_as_station(folder)
    region = load_settings(folder.expanduser()).region
    with TemporaryDirectory() as scratch, open_station(Path(scratch), "create", region=region) as station:
        yield station


def _refuse_input_as_station(folder: Path) -> None:
    """Where the station was left out or put last, the first argument is one of the user's files or folders."""
    from askless.settings import FILE_NAME

    path, order = folder.expanduser(), "The station's folder comes first."
    if path.is_file():
        raise InputError(f"{folder} is a file. {order}")
    below = walk(path) if path.is_dir() and not (path / FILE_NAME).exists() else ()
    if any(images for _, images in islice(below, FOLDERS_SEARCHED)):
        raise InputError(f"{folder} holds photographs, and is no station. {order} `askless init` can make one there.")


def console(*, stderr: bool = False) -> Console:
    """One that does not fold a table's rows when they go to a file or a pipe."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 10_000
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def plain(value: object, style: str = "") -> Text:
    """Text that a terminal can only show, and never obey."""
    return Text(_escaped(value), style)


def _escaped(value: object) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(value))


def say(line: object = "", style: str = "") -> None:
    _print_line(plain(line, style), stderr=False)


def warn(line: object, style: str = "yellow") -> None:
    _print_line(plain(line, style), stderr=True)


def _print_line(line: Text, *, stderr: bool) -> None:
    stream, screen = sys.stderr if stderr else sys.stdout, console(stderr=stderr)
    if not isinstance(stream, FileProxy):
        screen.print(line, soft_wrap=True)
        return
    with screen.capture() as captured:  # a progress bar has the stream, and a console would write past it
        screen.print(line, soft_wrap=True)
    stream.write(captured.get())


def prompt(question: str) -> str | None:
    """A typed line, or None at the end of input."""
    console(stderr=True).print(plain(question, "bold"), end=" ", soft_wrap=True)
    try:
        return input().strip()
    except EOFError:
        warn("")
        return None
    except UnicodeDecodeError:
        warn("That was not text in the terminal's encoding.")
        return ""


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that are empty in every row are left out."""
    cells = [[_escaped("" if cell is None else cell) for cell in row] for row in rows]
    columns = [column for column in zip(headings, *cells, strict=True) if any(column[1:])]
    widths, screen = [max(map(cell_len, column)) for column in columns], console()
    if columns and sum(widths) + len(GAP) * (len(widths) - 1) <= screen.width:  # Rich is slow, and only has to fold
        padded = (
            [set_cell_size(cell, width) for cell in column] for column, width in zip(columns, widths, strict=True)
        )
        head, *lines = (GAP.join(row).rstrip() for row in zip(*padded, strict=True))
        say(head, "bold")
        print("\n".join(lines), flush=True)
        return
    table = Table(box=None, pad_edge=False)
    for heading, *_ in columns:
        table.add_column(heading, overflow="fold")
    for row in zip(*(column[1:] for column in columns), strict=True):
        table.add_row(*map(Text, row))
    screen.print(table)


def show_change(change: Change, as_json: bool) -> None:
    if as_json:
        emit(change)
    else:
        say(f"{summarise(change)}. `askless undo` takes it back.")


def summarise(change: Change) -> str:
    return change.summary + (f", which named {count(change.settled, 'other item')}" if change.settled else "")


def emit(value: object) -> None:
    """One line of JSON. Records, named tuples among them, become objects."""
    print(json.dumps(as_data(value)), flush=True)


def as_data(value: Any) -> Any:
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: as_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(each) for each in value]
    return str(value) if isinstance(value, Path) else value


def titled(label: str, name: str | None) -> str:
    return label if name in (None, label) else f"{label} ({name})"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress(work: Sequence[T], doing: str) -> Iterator[Iterable[T]]:
    """The work, with a bar while stderr is a terminal. Lines printed meanwhile appear above the bar."""
    if not sys.stderr.isatty():
        yield work
        return
    columns = doing, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    screen = Console(file=sys.stderr, soft_wrap=True)
    with Progress(*columns, console=screen, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        yield bar.track(work)
