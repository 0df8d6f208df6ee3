"""Small operations on boolean masks."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from askless.records.views import Mask

_SQUARE = np.ones((3, 3), np.uint8)


def grown(mask: Mask, steps: int = 1) -> Mask:
    return cv2.dilate(mask.view(np.uint8), _SQUARE, iterations=steps).view(bool)


def share(mask: Mask, of: Mask) -> float:
    """How much of `of` the mask covers."""
    return int(np.count_nonzero(mask & of)) / max(int(np.count_nonzero(of)), 1)


def hull(mask: Mask) -> Mask:
    filled = np.zeros(mask.shape, np.uint8)
    if mask.any():
        cv2.fillConvexPoly(filled, cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))), 1)
    return filled.view(bool)


def corners(mask: Mask) -> NDArray[np.float64]:
    """The top left and bottom right (x, y) of its box, where a cell's middle is a whole number."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.array([[left - 0.5, top - 0.5], [left + width - 0.5, top + height - 0.5]])


def deepest(mask: Mask) -> tuple[tuple[int, int], float]:
    """The (x, y) farthest from its edge, and how far that is."""
    depths = _depths(mask)
    y, x = np.unravel_index(depths.argmax(), depths.shape)
    return (int(x), int(y)), float(depths[y, x])


def extremes(mask: Mask, count: int) -> list[tuple[int, int]]:
    """Points (x, y) well inside it, each as far as can be from its middle and from those before. None if it is thin."""
    inside, points = np.argwhere(_depths(mask) >= 2.5)[:, ::-1], [deepest(mask)[0]]
    for _ in range(min(count, len(inside))):
        x, y = inside[np.linalg.norm(inside[:, None] - points, axis=2).min(axis=1).argmax()]
        points.append((int(x), int(y)))
    return points[1:]


def disc(shape: tuple[int, ...], point: tuple[int, int], radius: float) -> Mask:
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.asarray((columns - point[0]) ** 2 + (rows - point[1]) ** 2 <= radius**2)


def components(mask: Mask, least: float = 1) -> list[Mask]:
    """Its connected parts of at least that area."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return [labels == label for label in range(1, count) if boxes[label, cv2.CC_STAT_AREA] >= least]


def divided(region: Mask, seeds: list[Mask]) -> list[Mask]:
    """The region, with each of its cells given to the nearest seed. The earlier of two that overlap wins."""
    labels = np.zeros(region.shape, np.int32)
    for label, seed in reversed(list(enumerate(seeds, 1))):
        labels[seed] = label
    nearest = ndimage.distance_transform_edt(labels == 0, return_distances=False, return_indices=True)
    labels = labels[tuple(nearest)] * region
    return [part for label in range(1, len(seeds) + 1) if (part := labels == label).any()]


def lobes(mask: Mask) -> list[Mask]:
    """The mask cut at its narrow necks, into parts that are about as thick as each other."""
    depths = _depths(mask)
    cores = [core for core in components(depths > 0.6 * depths.max()) if depths[core].max() > 0.8 * depths.max()]
    return divided(mask, cores) if len(cores) > 1 else [mask]


def most_prominent(masks: list[Mask]) -> Mask | None:
    """The largest, most central one."""

    def prominence(mask: Mask) -> float:
        rows, columns = (np.exp(-4 * np.linspace(-1, 1, side) ** 2) for side in mask.shape)
        return float(rows @ mask @ columns)

    return max(masks, key=prominence, default=None)


def enlarged(mask: Mask, shape: tuple[int, ...]) -> Mask:
    """With a smooth outline in place of the cells' steps. What is too thin to outlast the smoothing stays as it is."""
    blurred = cv2.GaussianBlur(mask.view(np.uint8) * 255, (0, 0), 1)
    thin = mask & ~grown(blurred > 130)
    return np.asarray(cv2.resize(cv2.max(blurred, thin.view(np.uint8) * 255), (shape[1], shape[0])) > 130)


def resized(mask: Mask, shape: tuple[int, ...]) -> Mask:
    """Masks that did not overlap still do not."""
    method = cv2.INTER_AREA if shape[0] * shape[1] < mask.size else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(mask.view(np.uint8) * 255, (shape[1], shape[0]), interpolation=method) > 130)


def _depths(mask: Mask) -> NDArray[np.float32]:
    return np.asarray(cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1], np.float32)
