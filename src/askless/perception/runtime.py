"""What the image models share as they run: a session of ONNX Runtime, and a crop cut into patches."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from askless.errors import ModelError
from askless.records.views import Features, Pixels
from askless.system.hub import silence_telemetry

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def start_session(graph: bytes, threads: int, provider: str | None) -> "InferenceSession":
    silence_telemetry()
    import onnxruntime

    if provider not in (None, *(available := onnxruntime.get_available_providers())):
        raise ModelError(
            f"This ONNX Runtime has no {provider}, only {', '.join(available)}. "
            "For an NVIDIA GPU, uninstall onnxruntime and install onnxruntime-gpu."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # leave the cores free between views
    session = onnxruntime.InferenceSession(graph, options, [provider or "CPUExecutionProvider"])
    if provider not in (None, *session.get_providers()):  # ONNX Runtime would go on with the CPU
        raise ModelError(f"{provider} did not start. Check its driver, or remove the `provider` setting.")
    return session


def cut_patches(crop: Pixels, rows: int, columns: int, side: int) -> Features:
    """(1, rows * columns, side * side * 3), from the crop resized to that grid."""
    shrinking = crop.shape[0] > rows * side
    resized = cv2.resize(
        crop, (columns * side, rows * side), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    )
    return (
        resized.reshape(rows, side, columns, side, 3).swapaxes(1, 2).reshape(1, rows * columns, -1).astype(np.float32)
    )
