"""Each view's crop, as a JPEG file named by its item's id."""

import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np

from askless.records.views import Pixels
from askless.system import files

FOLDER = "crops"
QUALITY = 92
BLOCK = 4096  # bytes: a file takes a whole number of these on most disks
SUBFOLDER = re.compile("[0-9a-f]{7}")
FILE_NAME = re.compile(r"(?P<item>[0-9a-f]{28})-[0-9]{1,3}\.jpg")


def crop_name(item_id: str, position: int) -> str:
    """From the station's folder."""
    return f"{FOLDER}/{item_id[:7]}/{item_id}-{position}.jpg"  # a new folder every 17 minutes


def crop_path(folder: Path, item_id: str, position: int) -> Path:
    return folder / crop_name(item_id, position)


def crop_paths(folder: Path, item_id: str, count: int) -> list[Path]:
    return [crop_path(folder, item_id, position) for position in range(count)]


def save_crops(folder: Path, item_id: str, crops: Sequence[Pixels]) -> None:
    """All or none. They are not flushed: the ledger waits for them once a person speaks of the item."""
    paths = crop_paths(folder, item_id, len(crops))
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    try:
        for path, crop in zip(paths, crops, strict=True):
            path.write_bytes(encode_crop(crop))  # Pillow's own writing takes a file cut short by a full disk as whole
    except BaseException:
        delete_crops(folder, item_id, len(crops))
        raise


def delete_crops(folder: Path, item_id: str, count: int) -> None:
    for path in crop_paths(folder, item_id, count):
        delete(path)


def delete(path: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):  # on Windows, while somebody reads it
        path.unlink()


def crop_bytes(folder: Path, item_id: str, count: int) -> int:
    """On disk. A missing file counts as one block, so that 0 can stand for crops that were pruned."""
    blocks = 0
    for path in crop_paths(folder, item_id, count):
        try:
            blocks += path.stat().st_size // BLOCK + 1
        except FileNotFoundError:
            blocks += 1
    return blocks * BLOCK


def encode_crop(crop: Pixels) -> bytes:
    from PIL import Image

    Image.fromarray(crop).save(jpeg := BytesIO(), "JPEG", quality=QUALITY)
    return jpeg.getvalue()


def decode_crop(jpeg: bytes) -> Pixels | None:
    """None if it is damaged."""
    from PIL import Image

    try:
        with Image.open(BytesIO(jpeg), formats=["JPEG"]) as image:
            return np.asarray(image.convert("RGB"))
    except (OSError, Image.DecompressionBombError):
        return None


def read_crop(folder: Path, name: str) -> bytes:
    """Empty if there is no such file, as it is when a power cut caught the file unwritten."""
    try:
        return (folder / name).read_bytes()
    except FileNotFoundError:
        return b""


def flush(paths: Iterable[Path], each: Callable[..., Iterable[None]] = map) -> None:
    """Wait until those of the files that exist are on the disk, with their names and their folders' names."""
    list(each(files.flush, _with_folders(paths)))


def _with_folders(paths: Iterable[Path]) -> Iterator[Path]:
    folders: set[Path] = set()
    for path in paths:
        folders.update(path.parents[:3])
        yield path
    yield from folders


def walk_crops(folder: Path) -> Generator[tuple[Path, str | None], None, None]:
    """Each crop with its item's id, and after them their folder with None. The newest folder comes first."""
    names = os.listdir(folder / FOLDER) if (folder / FOLDER).is_dir() else []  # noqa: PTH208 - ten times as quick
    for prefix in sorted(filter(SUBFOLDER.fullmatch, names), reverse=True):
        subfolder = folder / FOLDER / prefix
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(subfolder) as entries:
            for entry in entries:
                if name := FILE_NAME.fullmatch(entry.name):
                    yield subfolder / entry.name, name["item"]
        yield subfolder, None
