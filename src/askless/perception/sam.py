"""Runs SAM 2: embed a picture once, then ask for the masks at any points or in any box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import ArrayLike

from askless.perception.runtime import start_session
from askless.perception.sam_graph import MASK_STRIDE, STRIDE, TRAINED_SIDE, decoder_graph, embedding_graph
from askless.perception.weights import FILE_NAME, SAM
from askless.records.views import Features, Pixels

SIZE = 448, 672  # pixels, high and wide: 2 x 3 whole windows of attention, at under a quarter of the full size's cost
QUICK_SIZE = 224, 352  # at a quarter of that again: enough where it is known where to look
OUTSIDE, INSIDE, TOP_LEFT, BOTTOM_RIGHT = range(4)  # what a point of a prompt says


@dataclass(frozen=True, eq=False)
class Embedding:
    image: Features
    middle: Features
    fine: Features


class Sam:
    """In int8 on the CPU, or in float32 on a given provider."""

    def __init__(self, folder: Path | None, threads: int, provider: str | None, size: tuple[int, int] = SIZE) -> None:
        weights = safetensors.numpy.load_file(SAM.file(FILE_NAME, folder))
        self.size = size
        self._embedder = start_session(embedding_graph(weights, *size, int8=provider is None), threads, provider)
        self._decoder = start_session(decoder_graph(weights, *size, int8=provider is None), threads, provider)
        self._waves = weights["shared_image_embedding.positional_embedding"]
        self._kinds = weights["prompt_encoder.point_embed.weight"]
        self._no_point = weights["prompt_encoder.not_a_point_embed.weight"]
        rows, columns = np.indices((size[0] // STRIDE, size[1] // STRIDE)).reshape(2, -1)
        self._places = self._place(np.stack([columns, rows], axis=1), STRIDE)[None]

    def embed(self, pixels: Pixels) -> Embedding:
        """`pixels` has the model's size."""
        return Embedding(*self._embedder.run(None, {"pixels": pixels[None].astype(np.float32)}))

    def decode(self, embedding: Embedding, points: ArrayLike, kinds: Sequence[int]) -> tuple[Features, Features]:
        """The logits of four masks, in cells of 4 px, and the overlap that each expects to have with the truth.

        `points` are (x, y) in cells. The first mask is for a prompt that leaves no doubt. The other three are the
        things of different size that a lone point may mean.
        """
        prompt = np.concatenate([self._place(points, MASK_STRIDE) + self._kinds[list(kinds)], self._no_point])
        logits, quality = self._decoder.run(None, {**vars(embedding), "places": self._places, "prompt": prompt[None]})
        return logits, quality

    def _place(self, points: ArrayLike, stride: int) -> Features:
        """The position code of cells `stride` pixels wide."""
        from_middle = (np.asarray(points) + 0.5) * stride - np.array(self.size[::-1]) / 2
        angles = 4 * np.pi * from_middle / TRAINED_SIDE @ self._waves
        return np.concatenate([np.sin(angles), np.cos(angles)], axis=1, dtype=np.float32)


@cache
def shared_sam(folder: Path | None, threads: int, provider: str | None, size: tuple[int, int]) -> Sam:
    """One pair of sessions for each size serves every station in the process."""
    return Sam(folder, threads, provider, size)
