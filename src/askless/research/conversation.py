"""Plays people's descriptions of objects through a real station, and tests its words on objects that it never saw."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import nan
from statistics import fmean
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askless.records.questions import Question, Reply
from askless.records.views import Sighting
from askless.research.operator import Operator
from askless.research.replay import steps
from askless.research.shift import V
from askless.station.station import Station
from askless.words.keywords import Reader

FOLDS = 4  # one object in this many is held out, and the seed says which
IN_USE = 0.1  # the share of descriptions that must have a word, for people to count as using it
LEAST_OBJECTS = 4  # that a word is used of, before it is tested without a list of true words


class Thing(NamedTuple, Generic[V]):
    views: Sequence[V]  # each is shown as a scene by itself
    descriptions: Sequence[str]
    truth: Sequence[str] | None = None  # its true words. None takes those that people use of it


@dataclass(frozen=True)
class WordOutcome:
    """How a replay of words stands after some scenes."""

    items: int  # scenes
    descriptions: int
    answers: int  # descriptions and yes/no answers together
    precision: float  # mean average precision on the held-out views, over the true words that people use


class Conversation:
    """The operator gives one of the object's recorded descriptions, and judges a word by the truth.

    Of a word that is not tested, they say yes if people use it of the object, and otherwise "can't tell".
    """

    def __init__(self, things: Sequence[Thing[Sighting]], station: Station, seed: int = 0) -> None:
        self._things, self._station, self._random = things, station, np.random.default_rng(seed)
        self._reader = Reader(station.settings.language, station.settings.negations)
        self._shares = [self._word_shares(thing) for thing in things]
        self._truths = [
            {word for word, share in shares.items() if share >= IN_USE}
            if thing.truth is None
            else set(map(self._lemma, thing.truth))
            for thing, shares in zip(things, self._shares, strict=True)
        ]
        self.words = sorted(filter(self._is_tested, set().union(*self._truths)))
        views = [(number, view) for number, thing in enumerate(things) for view in thing.views]
        self._tests = [scene for scene in views if scene[0] % FOLDS == seed % FOLDS]
        scenes = [scene for scene in views if scene[0] % FOLDS != seed % FOLDS]
        self._scenes = [scenes[index] for index in self._random.permutation(len(scenes))]

    def play(self, points: int = 1, items: int | None = None) -> Iterator[WordOutcome]:
        """Show the scenes one at a time, answering all that is asked. Measure at `points` even steps."""
        scenes, shown = self._scenes[:items], dict[str, int]()
        operator = Operator(self._station, lambda question: self._reply(question, shown[question.item_id]))
        measured_at, asked = steps(len(scenes), points), operator.asked
        for number, view in scenes:
            shown[self._station.observe(view).id] = number
            operator.visit()
            if len(shown) in measured_at:
                truth, scores = self.test(self.words)
                precisions = [average_precision(*word) for word in zip(truth.T, scores.T, strict=True) if word[0].any()]
                yield WordOutcome(len(shown), asked["describe"], asked.total(), fmean(precisions or [nan]))

    def test(self, words: Sequence[str]) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
        """Whether each word is true, and how well the station says it fits: both (held-out views, words)."""
        lemmas = list(map(self._lemma, words))
        truth = [[word in self._truths[number] for word in lemmas] for number, _ in self._tests]
        said = [self._station.describe(view) for _, view in self._tests]
        fits = [{self._lemma(word): fit for word, fit in each.items()} for each in said]
        return np.array(truth, bool), np.array([[each.get(word, 0) for word in lemmas] for each in fits], float)

    def _reply(self, question: Question, number: int) -> Reply:
        if question.word is None:
            return str(self._random.choice(self._things[number].descriptions))
        if (word := self._lemma(question.word)) in self.words:
            return word in self._truths[number]
        return True if self._shares[number].get(word, 0) >= IN_USE else None

    def _word_shares(self, thing: Thing[Sighting]) -> dict[str, float]:
        said = Counter(
            each.lemma for text in thing.descriptions for each in self._reader.keywords(text) if not each.denied
        )
        return {word: count / len(thing.descriptions) for word, count in said.items()}

    def _is_tested(self, word: str) -> bool:
        fitting = [number for number, truth in enumerate(self._truths) if word in truth]
        if all(self._things[number].truth is None for number in fitting):
            return LEAST_OBJECTS <= len(fitting) <= len(self._things) / 2  # a word for everything tests nothing
        return fmean(self._shares[number].get(word, 0) for number in fitting) >= IN_USE

    def _lemma(self, word: str) -> str:
        return self._reader.keyword(word).lemma


def average_precision(relevant: NDArray[np.bool_], scores: NDArray[np.float64]) -> float:
    """Ties rank as the last of them, so that equal scores earn no more than chance."""
    above = scores >= scores[relevant, None]
    return float(np.mean((above & relevant).sum(axis=1) / above.sum(axis=1)))
