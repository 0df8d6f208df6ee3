"""Runs SigLIP 2 on one crop or one text. Both give a unit vector, in one space."""

from functools import cache
from pathlib import Path

import numpy as np

from askless.perception.prepared import Arrays, prepared
from askless.perception.runtime import cut_patches, start_session
from askless.perception.siglip_graph import GRID, PATCH, TEXT_LENGTH, text_graph, vision_graph
from askless.perception.weights import SIGLIP_TEXT, SIGLIP_VISION, TOKENIZER
from askless.records.views import Features, Pixels, unit


class SiglipVision:
    """In int8 on the CPU, or in float32 on a given provider."""

    def __init__(self, weights_folder: Path | None, threads: int, provider: str | None) -> None:
        def make() -> Arrays:
            graph = vision_graph(SIGLIP_VISION.load(weights_folder), int8=provider is None)
            return {"graph": np.frombuffer(graph, np.uint8)}

        made = make() if weights_folder or provider else prepared(SIGLIP_VISION.model, "siglip", make)
        self._session = start_session(made["graph"].tobytes(), threads, provider)

    def __call__(self, crop: Pixels) -> Features:
        """The crop is squeezed into a square, as the model's training pictures were."""
        return unit(self._session.run(None, {"patches": cut_patches(crop, GRID, GRID, PATCH)})[0].ravel())


class SiglipText:
    def __init__(self, weights_folder: Path | None, threads: int) -> None:
        from sentencepiece import SentencePieceProcessor

        self._tokenizer = SentencePieceProcessor(
            model_proto=SIGLIP_TEXT.model.file(TOKENIZER, weights_folder).read_bytes()
        )
        self._weights = SIGLIP_TEXT.load(weights_folder)
        self._session = start_session(text_graph(self._weights), threads, None)

    def __call__(self, text: str) -> Features:
        ids = [*self._tokenizer.encode(text.lower())[: TEXT_LENGTH - 1], self._tokenizer.eos_id()]
        ids += [self._tokenizer.pad_id()] * (TEXT_LENGTH - len(ids))
        rows = {
            each: self._weights.rows("embeddings.token_embedding.weight", slice(each, each + 1)) for each in set(ids)
        }
        return unit(self._session.run(None, {"tokens": np.stack([rows[each] for each in ids], axis=1)})[0].ravel())


@cache
def shared_siglip(weights_folder: Path | None, threads: int, provider: str | None = None) -> SiglipVision:
    """One session serves every station in the process."""
    return SiglipVision(weights_folder, threads, provider)
