"""The word model: a function of the accounts that it holds, fitted when it is next used."""

from collections.abc import Mapping, Sequence

import numpy as np

from askless.records.views import Features
from askless.records.words import Relation, Word
from askless.words import grounding
from askless.words.accounts import Account, Table
from askless.words.classifiers import Fit, RidgeClassifiers, reliabilities
from askless.words.geometry import Layout
from askless.words.grammar import Grammar
from askless.words.keywords import Reader
from askless.words.methods import load_method
from askless.words.senses import Senses


class Lexicon:
    def __init__(self, reader: Reader, senses: Senses, method: str = "askless") -> None:
        self.reader, self.senses = reader, senses
        self.method = load_method(method)
        self.accounts: dict[str, Account] = {}  # by item
        self.layouts: Mapping[str, Layout] = {}  # by scene, of those that accounts speak of
        self._fit: Fit | None = None
        self._grammar = Grammar()

    def set(self, item_id: str, account: Account | None) -> None:
        self.accounts.pop(item_id, None)
        if account:
            self.accounts[item_id] = account
        self._fit, self._grammar = None, Grammar()

    def set_layouts(self, layouts: Mapping[str, Layout]) -> None:
        self.layouts, self._fit, self._grammar = layouts, None, Grammar()

    def fit(self) -> Fit | None:
        """None until a word has been taught to some item."""
        if self._fit is None and any(each.mentions or each.verdicts for each in self.accounts.values()):
            self._fit, self._grammar = grounding.learn(self.accounts, self.layouts, self._fit_looks)
        return self._fit if self._fit and self._fit.table.vocabulary.words else None

    def relations(self) -> list[Relation]:
        """The most used first."""
        self.fit()
        return self._grammar.relations()

    def needs_scene(self, text: str) -> bool:
        """Whether it has a word that is known only as a relation."""
        _, unknown = self.match(text, [])
        return any(self._grammar.is_relation(self.reader.keyword(word)) for word in unknown)

    def match_in(self, layout: Layout, text: str) -> tuple[Features | None, list[str]]:
        """As `match`, for the objects of a scene."""
        scores, unknown = self.match(text, list(layout.vectors))
        phrase = self.reader.phrase(text)
        if (fit := self.fit()) and grounding.can_parse(phrase, layout):
            unknown = [word for word in unknown if not self._grammar.is_relation(self.reader.keyword(word))]
            scores = grounding.scores(phrase, layout, fit, self._grammar)
        return scores, unknown

    def describe(self, vector: Features) -> dict[str, float]:
        """Best first."""
        if not (fit := self.fit()):
            return {}
        chances, words = fit.classifiers.chances(vector[None])[0], fit.table.vocabulary.words
        order = np.argsort(-chances, kind="stable")
        return {words[column]: float(chances[column]) for column in order if not fit.classifiers.pruned[column]}

    def match(self, text: str, vectors: Sequence[Features]) -> tuple[Features | None, list[str]]:
        """Each vector's score, or None if no word is known; and the words that are not.

        The score is the geometric mean of the words' chances, so that one word that does not fit sinks an item.
        """
        fit, known, unknown = self.fit(), {}, []
        written = text.lower()
        for keyword in self.reader.keywords(text):
            column = fit.table.vocabulary.find(keyword) if fit else None
            if fit and column is not None and not fit.classifiers.pruned[column]:
                known[column] = keyword
            elif keyword.form in written or not self.reader.is_in_dictionary(keyword.form):  # else a mere compound
                unknown.append(keyword.form)
        if not (fit and known and vectors):
            return None, unknown
        chances = fit.classifiers.chances(np.array(vectors))[:, list(known)]
        fits = np.where([keyword.denied for keyword in known.values()], 1 - chances, chances)
        strengths = [keyword.strength for keyword in known.values()]
        return np.exp(np.average(np.log(np.maximum(fits, 1e-9)), axis=1, weights=strengths)), unknown

    def words(self) -> list[Word]:
        """Those in use first, and of them the most used."""
        if not (fit := self.fit()):
            return []
        table, classifiers, words = fit.table, fit.classifiers, []
        for column, reliability in enumerate(reliabilities(table, classifiers)):
            text, *spellings = table.vocabulary.spellings[column]
            verdicts = [verdict.fits for verdict in table.verdicts.get(column, ())]
            shares = {sense: float(shares[column]) for sense, shares in classifiers.senses.items() if shares.any()}
            words.append(
                Word(
                    text,
                    uses=int(table.uses[column]),
                    yes=verdicts.count(True),
                    no=verdicts.count(False),
                    reliability=reliability,
                    depends_on=dict(sorted(shares.items(), key=lambda pair: -pair[1])),
                    pruned=bool(classifiers.pruned[column]),
                    spellings=tuple(spellings),
                )
            )
        return sorted(words, key=lambda word: (word.pruned, -word.uses - word.yes, word.text))

    def _fit_looks(self, accounts: Mapping[str, Account]) -> Fit:
        table = Table([accounts[item_id] for item_id in sorted(accounts)], self.reader)
        if self.method:
            return Fit(table, self.method.fit(table))
        return Fit(table, RidgeClassifiers(table, self.senses.parts(table.vectors.shape[1])))
