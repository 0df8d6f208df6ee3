"""Learners that are trained from nothing in rounds, as in Suzuki et al. They cannot say "new"."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from askless.records.learning import Assessment, Guess, Lesson, Trace
from askless.records.views import Features, unit
from askless.system.extras import require

ROUND = 100  # N_train: examples between two trainings
RAMP = 1000, 2000  # T1 and T2

Classifier: TypeAlias = Callable[[Features], Features]  # (views, size) to the probabilities (views, classes)


def pseudo_weight(examples: int, ramp: tuple[int, int] = RAMP) -> float:
    """Equation 5: how much a label of the model's own counts in the loss."""
    return float(np.interp(examples, ramp, (0, 1)))


class Retrained(ABC):
    """Trains itself each time `step` more lessons have come, until a policy takes that over."""

    def __init__(self, step: int = ROUND, ramp: tuple[int, int] = RAMP) -> None:
        self.size = 0  # n(D): the views that it holds
        self._step: int | None = step
        self._ramp = ramp
        self._lessons: dict[int, Lesson] = {}
        self._trained_on: list[int] = []
        self._products = np.array([], object)
        self._classifier: Classifier | None = None

    @abstractmethod
    def fit(self, features: Features, classes: NDArray[np.intp], weights: Features) -> Classifier:
        """Minimise equation 4: the cross entropy of each row, times its weight. Classes count up from 0."""

    def leave_training_to_policy(self) -> None:
        self._step = None

    def train(self) -> None:
        self._train_on(sorted(self._lessons))

    def learn(self, lesson: Lesson) -> None:
        if lesson.product and not lesson.negative:
            self._lessons[lesson.number] = lesson
            self.size += len(lesson.features)

    def forget(self, number: int) -> None:
        if lesson := self._lessons.pop(number, None):
            self.size -= len(lesson.features)

    def witness(self, number: int, item_id: str, guess: str | None, trace: Trace) -> None:  # noqa: B027
        """It keeps no calibration."""

    def assess(
        self, features: Features, *, without: Collection[str] = (), new_share: float = 0, vouched_only: bool = False
    ) -> Assessment:
        if self._step:
            self._train_on(sorted(self._lessons)[: len(self._lessons) // self._step * self._step])
        if self._classifier is None:
            return Assessment()
        chances = self._classifier(features).mean(axis=0)
        order = np.argsort(-chances, kind="stable")
        guesses = map(Guess._make, zip(self._products[order].tolist(), chances[order].tolist(), strict=True))
        return Assessment(tuple(guess for guess in guesses if guess.product not in without), novelty=0)

    def is_strange(self, features: Features, product: str) -> bool:
        return False

    def embed(self, features: Features) -> Features:
        return unit(features)

    def _train_on(self, numbers: list[int]) -> None:
        if numbers == self._trained_on:
            return
        rows = [(lesson, view) for lesson in map(self._lessons.__getitem__, numbers) for view in lesson.features]
        alpha = pseudo_weight(len(rows), self._ramp)
        rows = [(lesson, view) for lesson, view in rows if alpha or lesson.source != "model"]
        # In order of first appearance, since ids differ from run to run and a seeded training must not.
        products = list(dict.fromkeys(str(lesson.product) for lesson, _ in rows))
        self._trained_on, self._products, self._classifier = numbers, np.array(products, object), None
        if len(products) > 1:
            classes = np.array([products.index(str(lesson.product)) for lesson, _ in rows])
            weights = np.array([alpha if lesson.source == "model" else 1 for lesson, _ in rows], np.float32)
            self._classifier = self.fit(np.array([view for _, view in rows]), classes, weights)


class SoftmaxLearner(Retrained):
    """Logistic regression on the station's features: the last layer of the paper's network, alone."""

    def __init__(self, step: int = ROUND, ramp: tuple[int, int] = RAMP, penalty: float = 1e-4) -> None:
        super().__init__(step, ramp)
        self._penalty = penalty  # on half the squared slopes, against the sum of the examples' losses

    def fit(self, features: Features, classes: NDArray[np.intp], weights: Features) -> Classifier:
        require("sklearn", "research")
        from sklearn.linear_model import LogisticRegression

        centre = features.mean(axis=0)  # the same optimum, in fewer steps
        # With so slight a penalty, the default tolerance stops early and costs up to four points of accuracy.
        model = LogisticRegression(C=1 / self._penalty, tol=1e-6, max_iter=1000)
        model.fit(features - centre, classes, weights)
        return lambda views: np.asarray(model.predict_proba(views - centre), np.float32)
