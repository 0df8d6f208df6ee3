"""Runs DINOv2-small on one crop."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from askless.perception.dino_graph import PATCH, WIDTH, build_graph
from askless.perception.prepared import Arrays, prepared
from askless.perception.runtime import cut_patches, start_session
from askless.perception.weights import DINO, load_weights
from askless.records.views import Features, Pixels

TRAINED_GRID = 37


class Dino:
    """In int8 on the CPU, or in float32 on a given provider: those for GPUs lack the int8 operator."""

    def __init__(self, weights_folder: Path | None, threads: int, provider: str | None) -> None:
        def make() -> Arrays:
            weights = load_weights(weights_folder)
            graph = np.frombuffer(build_graph(weights, int8=provider is None), np.uint8)
            return {"graph": graph, "positions": weights["embeddings.position_embeddings"][0, 1:].copy()}

        made = make() if weights_folder or provider else prepared(DINO, "dino", make)
        self._session = start_session(made["graph"].tobytes(), threads, provider)
        self._trained_positions = made["positions"]
        self._positions = cache(self._resize_positions)

    def __call__(self, crop: Pixels, count: int) -> Features:
        """(3, 384): the class token, then two mean tokens from the middle of the network. About `count` patches."""
        return self._run(crop, *_grid(crop.shape[0], crop.shape[1], count))[0]

    def patches(self, pixels: Pixels, rows: int, columns: int) -> Features:
        """(rows * columns, 384): a token for each patch, from the middle of the network."""
        return self._run(pixels, rows, columns)[1][1:]

    def _run(self, crop: Pixels, rows: int, columns: int) -> list[Features]:
        inputs = {"patches": cut_patches(crop, rows, columns, PATCH), "positions": self._positions(rows, columns)}
        return [tokens[0] for tokens in self._session.run(None, inputs)]

    def _resize_positions(self, rows: int, columns: int) -> Features:
        planes = self._trained_positions.T.reshape(WIDTH, TRAINED_GRID, TRAINED_GRID)
        resized = [cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_CUBIC) for plane in planes]
        return np.stack(resized, axis=-1, dtype=np.float32).reshape(-1, WIDTH)


@cache
def shared_dino(weights_folder: Path | None, threads: int, provider: str | None = None) -> Dino:
    """One session serves every station in the process: building it takes longer than opening a station."""
    return Dino(weights_folder, threads, provider)


def _grid(height: int, width: int, count: int) -> tuple[int, int]:
    """Rows and columns of patches in the crop's own proportions, so that none is spent on padding."""
    rows = int(np.clip(round((count * height / width) ** 0.5), 4, count // 4))
    return rows, count // rows
