"""Another way to learn words, in place of the station's own. The `word_method` setting chooses it."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Protocol

from askless.records.views import Features, Pixels, View

if TYPE_CHECKING:  # slow to import
    from askless.words.accounts import Table
    from askless.words.asking import Ask, Recent
    from askless.words.classifiers import Classifiers

# Loaded by name, as a user's own learner is, so that a station which uses none imports no research code.
METHODS = {"paper-rgb": "askless.research.pillai:MeanRgb", "paper-kernel": "askless.research.pillai:ColourKernel"}


class WordMethod(Protocol):
    def masked(self, view: View) -> View:
        """With the method's own cut-out, if it has one for this view."""

    def features(self, crop: Pixels) -> Features:
        """What its classifiers see of one view."""

    def fit(self, table: "Table") -> "Classifiers": ...

    def ask(self, recent: "Recent") -> "Ask | None": ...


def load_method(name: str) -> WordMethod | None:
    """None for the station's own."""
    return resolve_name(METHODS[name])() if name in METHODS else None
