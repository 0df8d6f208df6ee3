"""Keeps an int8 graph beside its model's weights, since checking and quantising them would slow every command."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock

from askless.system.files import replacing
from askless.system.hub import PublishedModel

Arrays = dict[str, Any]


def prepared(model: PublishedModel, name: str, make: Callable[[], Arrays]) -> Arrays:
    """What `make` gives. It is kept for as long as the modules `name`, `name_graph` and `graph` stay as they are."""
    sources = (files(__package__).joinpath(f"{each}.py").read_bytes() for each in (name, f"{name}_graph", "graph"))
    path = model.in_cache(f"{name}-int8-{hashlib.sha256(b''.join(sources)).hexdigest()[:12]}.npz")
    # Missing or damaged, which the zip file's checksums show.
    with suppress(OSError, EOFError, ValueError, BadZipFile), path.open("rb") as file, np.load(file) as saved:
        return dict(saved)
    arrays = make()
    with suppress(OSError):  # the cache may be read-only or full, or another process may be writing this file
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock", blocking=False), replacing(path) as draft, draft.open("wb") as copy:
            np.savez(copy, **arrays)
    return arrays
