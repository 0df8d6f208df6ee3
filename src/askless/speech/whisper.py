"""Loads OpenAI's published Whisper weights into CTranslate2, whose own converter would need torch."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import safetensors.numpy

from askless.system.hub import PublishedModel, silence_telemetry

WHISPER = PublishedModel(
    "openai/whisper-base",
    "e37978b90ca9030d5170a5c07aadb050351a65bb",
    {
        "generation_config.json": "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
        "model.safetensors": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
    },
    megabytes=290,
    setting="speech_weights",
)
LAYERS, HEADS = 6, 8


def load_whisper(folder: Path | None) -> Any:
    silence_telemetry()
    from faster_whisper import WhisperModel

    files = {name: WHISPER.file(name, folder) for name in WHISPER.sha256}
    with TemporaryDirectory() as converted:
        _convert(files).save(converted)
        shutil.copyfile(files["tokenizer.json"], Path(converted) / "tokenizer.json")
        return WhisperModel(converted, device="cpu", compute_type="int8")


def _convert(files: dict[str, Path]) -> Any:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    weights = safetensors.numpy.load_file(files["model.safetensors"])

    def linear(spec: Any, *names: str) -> None:
        """Several are stacked into one. Whisper's keys have no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        biases = [weights.get(f"{name}.bias", np.zeros(len(matrices[0]), np.float32)) for name in names]
        spec.weight, spec.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(spec: Any, name: str, *stacks: str) -> None:
        norm(spec.layer_norm, f"{name}_layer_norm")
        for part, stack in zip(spec.linear, stacks, strict=True):
            linear(part, *(f"{name}.{projection}_proj" for projection in stack.split()))

    whisper = WhisperSpec(LAYERS, HEADS, LAYERS, HEADS)
    for half, name in ((whisper.encoder, "model.encoder"), (whisper.decoder, "model.decoder")):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        norm(half.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            prefix = f"{name}.layers.{number}"
            attention(layer.self_attention, f"{prefix}.self_attn", "q k v", "out")
            if half is whisper.decoder:
                attention(layer.attention, f"{prefix}.encoder_attn", "q", "k v", "out")
            norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{prefix}.fc1")
            linear(layer.ffn.linear_1, f"{prefix}.fc2")
    linear(whisper.encoder.conv1, "model.encoder.conv1")
    linear(whisper.encoder.conv2, "model.encoder.conv2")
    whisper.decoder.embeddings.weight = whisper.decoder.projection.weight = weights["model.decoder.embed_tokens.weight"]

    tokens = Tokenizer.from_file(str(files["tokenizer.json"])).get_vocab()
    whisper.register_vocabulary(sorted(tokens, key=tokens.__getitem__))
    generation = json.loads(files["generation_config.json"].read_bytes())
    whisper.config.suppress_ids = generation["suppress_tokens"]
    whisper.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    whisper.config.alignment_heads = generation["alignment_heads"]
    whisper.config.lang_ids = sorted(generation["lang_to_id"].values())
    whisper.validate()
    whisper.optimize(quantization="int8")
    return whisper
