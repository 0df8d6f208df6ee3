"""How like a known product a segment looks, as CNOS (Nguyen et al., 2023) scores proposals. No order is consulted."""

from dataclasses import dataclass

import numpy as np

from askless.perception.cutout import levelled
from askless.perception.encoder import Encoder
from askless.records.views import Features, Mask, Pixels, unit

_NEAREST = 0.02  # cosine distance: no example counts as nearer


@dataclass(frozen=True, eq=False)
class Examples:
    encoder: Encoder
    looks: Features  # its features of known products, as unit rows

    def strangeness(self, pixels: Pixels, mask: Mask) -> float:
        """The log of the cosine distance to the nearest example: about -2.7 for a known product, -1.5 for a scrap."""
        if not mask.any():
            return 0.0
        seen = unit(np.asarray(self.encoder.encode(levelled(pixels, mask)), np.float32))
        return float(np.log(1 + _NEAREST - np.einsum("ij,j->i", self.looks, seen).max()))
