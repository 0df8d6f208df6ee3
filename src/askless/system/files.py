"""Writing files so that a power cut leaves the old or the new."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from askless.errors import StationError


@contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[Path]:
    """Gives a draft, which takes the file's place once it is whole and on the disk. After an error it is left as it is.

    A `draft` of the caller's own must be on the same file system.
    """
    yield (draft := draft or path.with_name(f".{path.name}.new"))
    flush(draft)
    if path.exists():
        shutil.copymode(path, draft)
    draft.replace(path)
    flush(path.parent)


def replace_text(path: Path, text: str, *, private: bool = False) -> None:
    """Permissions are kept, since the text may hold passwords. Only its owner can read a `private` file."""
    path = path.resolve()
    try:
        if private and path.exists():
            path.chmod(0o600)
        with replacing(path) as draft:
            draft.unlink(missing_ok=True)
            draft.touch(0o600 if private or path.exists() else 0o666)
            draft.write_bytes(text.encode())
    except OSError as error:
        raise StationError(f"Cannot write {path}: {error.strerror}.") from error


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    if path.is_dir():
        with suppress(OSError):  # Windows opens no folder, and some file systems flush none
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
    else:
        with suppress(FileNotFoundError), path.open("rb+") as file:
            os.fsync(file.fileno())
