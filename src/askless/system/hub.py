"""Published models: downloaded once at a pinned revision, or taken from a folder, and checked either way."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

from askless.errors import ModelError
from askless.system.files import replacing

NOTHING_LEFT = 416  # the status of a request for bytes beyond a file's end


def silence_telemetry() -> None:
    """Call this before importing ONNX Runtime or the hub's client: both read their switch as they are imported."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


@dataclass(frozen=True)
class PublishedModel:
    repository: str
    revision: str
    sha256: Mapping[str, str]  # by file name
    megabytes: int
    setting: str  # the one that names a folder to use instead

    def file(self, name: str, folder: Path | None = None) -> Path:
        """With no folder, it comes from the cache, which needs the network only while it is empty."""
        path = folder / name if folder else self._in_hub_cache(name) or self.download(name, partial(self._append, name))
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise ModelError(f"Cannot read {path}: {error.strerror}. It should be from {self.repository}.") from error
        if digest != self.sha256[name]:
            raise self.damaged(path)
        return path

    def damaged(self, path: Path) -> ModelError:
        wanted = f"{self.repository} at {self.revision[:7]}"
        return ModelError(f"{path} is damaged, or is not from {wanted}. Delete it and fetch it again.")

    def in_cache(self, name: str) -> Path:
        silence_telemetry()
        from huggingface_hub import constants

        return Path(constants.HF_ASSETS_CACHE, "askless", self.repository, self.revision[:7], name)

    def download(self, name: str, append: Callable[[BinaryIO], None]) -> Path:
        """The cached file of that name. If there is none, `append` finishes what an earlier attempt has left of it."""
        if (path := self.in_cache(name)).exists():
            return path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                if not path.exists():  # unless another process has just fetched it
                    with replacing(path, Path(f"{path}.part")) as unfinished, unfinished.open("ab") as file:
                        append(file)
        except Exception as error:  # the hub passes on its HTTP client's errors, which share no base with its own
            raise ModelError(
                f"Cannot download {self.repository} ({self.megabytes} MB): {error}\nWithout a network, copy its "
                f"{', '.join(self.sha256)} into a folder and name that folder in the `{self.setting}` setting."
            ) from error
        return path

    def read(self, name: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
        """Part of a file at the hub, with a progress bar if it is long."""
        from huggingface_hub import constants, get_session, hf_hub_url
        from huggingface_hub.utils.tqdm import tqdm

        url, is_whole = hf_hub_url(self.repository, name, revision=self.revision), not start and stop is None
        wanted = {"Range": f"bytes={start}-{'' if stop is None else stop - 1}", "Accept-Encoding": "identity"}
        with get_session().stream("GET", url, headers=wanted, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as response:
            if response.status_code == NOTHING_LEFT:
                return
            if response.status_code != (200 if is_whole and "Content-Range" not in response.headers else 206):
                raise ModelError(f"the server answered {response.status_code} to a request for {name}")
            total = int(response.headers.get("Content-Length", 0))
            bar = {"desc": self.repository, "total": total, "unit": "B", "unit_scale": True, "delay": 1}
            with tqdm(**bar) as progress:  # type: ignore[no-untyped-call]
                for chunk in response.iter_bytes():
                    progress.update(len(chunk))
                    yield chunk

    def _append(self, name: str, file: BinaryIO) -> None:
        file.writelines(self.read(name, file.tell()))

    def _in_hub_cache(self, name: str) -> Path | None:
        """Another program may have fetched it."""
        silence_telemetry()
        from huggingface_hub import try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, name, revision=self.revision)
        return Path(cached) if isinstance(cached, str) else None
