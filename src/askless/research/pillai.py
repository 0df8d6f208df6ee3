"""The method of Pillai, Budhraj and Matuszek, "Improving Grounded Language Acquisition Efficiency Using Interactive
Labeling": k-means on depth, a logistic regression for each keyword on colour alone, and a threshold of 0.7.

The paper does not say what its negative examples are. Here they are the items described without the word.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.cluster.vq import kmeans, vq
from scipy.spatial.distance import cdist
from scipy.special import expit

from askless.learning.regression import Logistic
from askless.records.views import Depth, Features, Mask, Pixels, View
from askless.records.words import Sense
from askless.words.accounts import Table
from askless.words.asking import Ask, Recent
from askless.words.colours import object_pixels

THRESHOLD = 0.7
PENALTY = 0.01  # on the squared slopes; the inputs run from 0 to 1
KERNEL_WIDTH = 4.0  # gamma of the colour kernel, for RGB from 0 to 1
FOLDS = 5


def nearest_cluster(depth: Depth) -> Mask | None:
    """The largest piece of the nearer of two clusters of depth. None if there are no two."""
    is_read = np.isfinite(depth) & (depth > 0)
    readings = depth[is_read].astype(np.float32)
    if not readings.size or readings.min() == readings.max():
        return None
    centres, _ = kmeans(readings, np.array([readings.min(), readings.max()]))
    is_near = np.zeros(depth.shape, bool)
    is_near[is_read] = vq(readings, centres)[0] == centres.argmin()
    pieces, _ = ndimage.label(is_near)
    return np.asarray(pieces == 1 + np.bincount(pieces.ravel())[1:].argmax())


class Pillai:
    """A `WordMethod`, but for its features."""

    def masked(self, view: View) -> View:
        if view.mask is None and not view.box and isinstance(view.depth, np.ndarray):
            return replace(view, mask=nearest_cluster(view.depth))
        return view

    def fit(self, table: Table) -> "LogisticClassifiers":
        return LogisticClassifiers(table)

    def ask(self, recent: Recent) -> Ask | None:
        """Verify the best word if it passes the threshold. Without one, or without a yes, ask for a description."""
        is_confirmed = np.array([bool(each.answers) for each in recent.accounts]) & ~recent.is_denied
        for row in np.flatnonzero(recent.is_free & (recent.described == 0) & ~is_confirmed):
            word, chance = next(iter(recent.lexicon.describe(recent.vectors[row]).items()), (None, 0.0))
            return Ask(recent.ids[row], word if chance > THRESHOLD and not recent.verified[row] else None)
        return None


class MeanRgb(Pillai):
    def features(self, crop: Pixels) -> Features:
        return np.asarray(object_pixels(crop).mean(axis=0) / 255, np.float32)


class ColourKernel(Pillai):
    def features(self, crop: Pixels) -> Features:
        """The colour match kernel of Bo, Ren and Fox (2010) on a 5 x 5 x 5 basis, pooled with no position kernel."""
        basis = np.indices((5, 5, 5)).reshape(3, -1).T / 4
        values, vectors = np.linalg.eigh(np.exp(-KERNEL_WIDTH * cdist(basis, basis, "sqeuclidean")))
        pooled = np.exp(-KERNEL_WIDTH * cdist(object_pixels(crop) / 255, basis, "sqeuclidean")).mean(axis=0)
        return np.asarray(pooled @ (vectors / np.sqrt(values)) @ vectors.T, np.float32)


class LogisticClassifiers:
    def __init__(self, table: Table) -> None:
        words, self._described = len(table.uses), len(table.rows)
        self.pruned: NDArray[np.bool_] = np.zeros(words, bool)
        self.senses: Mapping[Sense, Features] = {"colour": np.ones(words, np.float32)}
        verdicts = [(column, each) for column, some in table.verdicts.items() for each in some]
        self._inputs = _with_one(np.vstack([table.vectors, *(each.vector for _, each in verdicts)]))
        self._targets = np.vstack([table.said.toarray() > 0, np.zeros((len(verdicts), words))])
        self._counts = np.zeros_like(self._targets)
        self._counts[: self._described] = 1
        for row, (column, verdict) in enumerate(verdicts, self._described):
            self._targets[row, column], self._counts[row, column] = verdict.fits, verdict.strength
        self._weights = self._fit(self._counts)

    def chances(self, vectors: Features) -> Features:
        return np.asarray(expit(_with_one(vectors) @ self._weights), np.float32)

    def left_out(self) -> Features:
        folds = np.arange(len(self._inputs)) % FOLDS
        scores = np.zeros(self._targets.shape, np.float32)
        for fold in range(FOLDS):
            scores[folds == fold] = self._inputs[folds == fold] @ self._fit(self._counts * (folds != fold)[:, None])
        return scores[: self._described]

    def left_out_chances(self) -> Features:
        return np.asarray(expit(self.left_out()), np.float32)

    def _fit(self, counts: NDArray[np.float64]) -> NDArray[np.float64]:
        """(inputs, words). It uses the station's own regression, since `word_method` must work without any extra."""
        size = self._inputs.shape[1]
        prior, weights = Logistic(np.zeros(size), np.full(size, PENALTY**-0.5)), np.zeros((size, counts.shape[1]))
        for word, (fits, masses) in enumerate(zip(self._targets.T > 0, counts.T, strict=True)):
            weights[:, word] = prior.after(self._inputs, fits, masses).weights
        return weights


def _with_one(vectors: Features) -> NDArray[np.float64]:
    return np.column_stack([vectors, np.ones(len(vectors))])
