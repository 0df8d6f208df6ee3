"""Writing files so that a power cut leaves the old or the new."""

import os
import shutil
from pathlib import Path

from askless.errors import StationError


def replace_text(path: Path, text: str) -> None:
    """A power cut leaves the old text or the new. Permissions are kept, since the text may hold passwords."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.new")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise StationError(f"Cannot write {path}: {error.strerror}.") from error
