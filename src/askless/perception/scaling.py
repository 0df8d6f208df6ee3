"""Pictures at another size."""

import cv2
import numpy as np

from askless.records.views import Pixels

KEPT_SIDE = 2048  # pixels: the most that is kept of a scene's picture


def reduced(pixels: Pixels, side: int = KEPT_SIDE) -> Pixels:
    height, width = pixels.shape[:2]
    scale = min(1, side / max(height, width))
    return resized(pixels, (max(1, round(width * scale)), max(1, round(height * scale))))


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """To (width, height)."""
    if pixels.shape[1::-1] == size:
        return pixels
    method = cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)
