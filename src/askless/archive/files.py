"""Files and folders that appear whole or not at all."""

import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock, Timeout

from askless.errors import ConflictError, InputError, StationBusyError, StationError
from askless.ledger.crops import flush
from askless.ledger.database import Database
from askless.system.files import replacing

AnyPath: TypeAlias = str | os.PathLike[str]

UNFINISHED = ".unfinished"

_LOCK = "lock"
_NO_CONTENT = UNFINISHED, "lost+found"


def full_path(path: AnyPath) -> Path:
    return Path(path).expanduser().absolute()


def reading(station: AnyPath) -> closing[Database]:
    return closing(Database(full_path(station), read_only=True))


@contextmanager
def new_file(path: Path, *, replace: bool) -> Iterator[Path]:
    """Gives the path of a draft, in a scratch folder of its own beside the file."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    with _scratch(path.parent, f".{path.name}{UNFINISHED}", path) as scratch:
        if path.exists() and not replace:
            raise ConflictError(f"{path} already exists. Give another name, or replace it (--replace).")
        with replacing(path, scratch / "draft") as draft:
            yield draft
        flush([path])  # the folders above it may be new too


@contextmanager
def new_folder(path: Path, *, last: str) -> Iterator[Path]:
    """Gives a draft within the folder, which may be a mount point. The entry `last` appears only after all the rest."""
    is_new = not path.exists()
    if not is_new and not (path.is_dir() and all(each.name.startswith(_NO_CONTENT) for each in path.iterdir())):
        raise ConflictError(f"{path} already exists. Give a new or an empty folder.")
    try:
        with _scratch(path, UNFINISHED, path) as draft:
            yield draft
            for entry in sorted(draft.iterdir(), key=lambda entry: entry.name == last):
                entry.rename(path / entry.name)
            flush([path / last])
    except BaseException:
        if is_new:
            with suppress(OSError):
                path.rmdir()
        raise


@contextmanager
def _scratch(parent: Path, prefix: str, written: Path) -> Iterator[Path]:
    """An empty folder that no other run shares. Its lock tells a run that is under way from one that was killed."""
    folder = parent / f"{prefix}-{secrets.token_hex(4)}"
    try:
        folder.mkdir(parents=True)
        with FileLock(folder / _LOCK):
            (work := folder / "work").mkdir()  # only now, so that a run which has one has taken its lock
            for other in set(parent.glob(f"{glob.escape(prefix)}*/work")) - {work}:
                with FileLock(other.with_name(_LOCK), blocking=False):
                    pass  # so its run has ended
                shutil.rmtree(other.parent, ignore_errors=True)
            yield work
    except Timeout:
        raise StationBusyError(f"Another program is writing {written}. Wait until it is done.") from None
    except OSError as error:
        source = f" ({error.filename})" if error.filename and not Path(error.filename).is_relative_to(folder) else ""
        raise StationError(f"{written} was not written: {error.strerror}{source}.") from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)
