"""One tower of a published model, fetched by range requests so that the rest of its file need not be."""

import hashlib
import json
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from askless.errors import ModelError
from askless.system.hub import PublishedModel

WHOLE = "model.safetensors"
LENGTH = struct.Struct("<Q")  # of a safetensors file's JSON header, which follows it
ROWS = 4096  # of a tensor, read at a time to check it


class Tensors(Mapping[str, NDArray[np.float32]]):
    """Each is read from the file when it is asked for, so that they are never all in memory."""

    def __init__(self, path: Path, prefix: str) -> None:
        self._path, self._prefix = path, prefix

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.rows(name, slice(None))

    def __iter__(self) -> Iterator[str]:
        with safe_open(self._path, "numpy") as file:
            names = sorted(file.keys())
        return (name.removeprefix(self._prefix) for name in names if name.startswith(self._prefix))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def rows(self, name: str, which: slice) -> NDArray[np.float32]:
        with safe_open(self._path, "numpy") as file:
            return np.asarray(file.get_slice(self._prefix + name)[which])

    def sha256(self) -> str:
        """Of the values, in order of name: the same in the whole file as in a tower's own."""
        digest = hashlib.sha256()
        for name in self:
            with safe_open(self._path, "numpy") as file:
                count = file.get_slice(self._prefix + name).get_shape()[0]
            for start in range(0, count, ROWS):
                digest.update(self.rows(name, slice(start, min(start + ROWS, count))).data)
        return digest.hexdigest()


@dataclass(frozen=True)
class Tower:
    """The tensors whose names start with `name`. They lie side by side in the file, and `model.sha256` is theirs."""

    model: PublishedModel
    name: str

    def load(self, folder: Path | None = None) -> Tensors:
        """From the tower's own file or the whole model's in `folder`; or else from the cache, downloading if needed."""
        own = f"{self.name}.safetensors"
        if folder:
            path = folder / (own if (folder / own).exists() else WHOLE)
        else:
            path = self.model.download(own, self._append)
        tensors = Tensors(path, f"{self.name}.")
        try:
            is_sound = tensors.sha256() == self.model.sha256[WHOLE]
        except OSError as error:
            raise ModelError(f"Cannot read {path}. It should be from {self.model.repository}.") from error
        except SafetensorError:
            is_sound = False
        if not is_sound:
            raise self.model.damaged(path)
        return tensors

    def _append(self, file: BinaryIO) -> None:
        """Writes a safetensors file of this tower alone."""
        [length] = LENGTH.unpack(b"".join(self.model.read(WHOLE, 0, LENGTH.size)))
        body = LENGTH.size + length
        header, start, stop = _cut(json.loads(b"".join(self.model.read(WHOLE, LENGTH.size, body))), f"{self.name}.")
        file.write(header[file.tell() :])
        if (resumed := start + file.tell() - len(header)) < stop:
            file.writelines(self.model.read(WHOLE, body + resumed, body + stop))


def _cut(header: dict[str, Any], prefix: str) -> tuple[bytes, int, int]:
    """The header for a file of these tensors alone, and where their bytes start and stop in the whole one."""
    kept = {name: entry for name, entry in header.items() if name.startswith(prefix)}
    offsets = [offset for entry in kept.values() for offset in entry["data_offsets"]]
    for entry in kept.values():
        entry["data_offsets"] = [offset - min(offsets) for offset in entry["data_offsets"]]
    text = json.dumps(kept).encode()
    text += b" " * (-len(text) % 8)  # so that the values are aligned
    return LENGTH.pack(len(text)) + text, min(offsets), max(offsets)
