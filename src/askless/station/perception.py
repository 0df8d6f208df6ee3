"""Turns views into sightings, always with the encoders whose features the station holds."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from askless.engine.hard_looks import HardLooks
from askless.perception.encoder import Encoder
from askless.records.views import Sighting, View
from askless.settings import Settings
from askless.station.inspection import AnyView

if TYPE_CHECKING:
    from askless.perception.perceiver import Perceiver
    from askless.perception.scenes import ObjectFinder


@dataclass(frozen=True)
class Perception:
    encoder: Encoder  # of the glance
    hard_looks: HardLooks
    settings: Settings
    finder: "ObjectFinder | None" = None  # the user's own

    def __call__(self, view: AnyView) -> Sighting:
        if isinstance(view, Sighting):
            return view
        if isinstance(view, View) and self.settings.word_method != "askless":
            from askless.words.methods import load_method  # a station of names loads nothing of words

            view = method.masked(view) if (method := load_method(self.settings.word_method)) else view
        return self.perceiver(view)

    @cached_property
    def perceiver(self) -> "Perceiver":
        from askless.perception.perceiver import Perceiver  # OpenCV is slow to import, and reading needs none of it

        return Perceiver(self.encoder, self.settings)
