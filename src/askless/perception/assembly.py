"""From the pieces of a survey to objects: leave out the surroundings, and join the parts of each thing."""

import numpy as np

from askless.perception.joining import joined, separated, split, typical_area
from askless.perception.regions import components, deepest, divided, grown, hull, share
from askless.perception.segments import CLEAR, FAMILIAR, Segment, nothing
from askless.perception.survey import BORDER, LEAST_AREA, Survey, span
from askless.records.views import Mask

_LIKE_BORDER, _SAME_AS_BORDER = 0.5, 0.75  # cosines, for a doubtful piece and for a clear one
_LIKE_A_PRODUCT = -2.0  # strangeness
_MOST_CUT = 0.2  # of an object's outline, that may be the picture's border
_FRAGMENT = 0.25  # of the typical object's area
_LEAST_THICKNESS = 2.5  # cells from its edge, for an occupied patch beside an object to be another
_TIPS = 2  # cells: how far the thin ends of an object may reach beyond its segment


def assemble(survey: Survey) -> list[Mask]:
    """Masks over the cells, of which no two overlap."""
    pieces = [part for piece in _outermost(survey) for part in separated(piece, survey.segmenter)]
    kept = [piece for piece in pieces if not _is_surroundings(piece, survey)]
    least = _FRAGMENT * typical_area(kept or pieces) if pieces else 0
    kept += [piece for piece in pieces if piece not in kept and piece.area > least and _may_be_known(piece, survey)]
    wholes = joined(kept, survey.segmenter)
    wholes = [part for whole in wholes for part in split(whole, typical_area(wholes), survey.segmenter)]
    objects = [whole for whole in wholes if not _is_scrap(whole, typical_area(wholes), survey)]
    masks = [each.cells for each in sorted(objects, key=lambda each: -each.quality)]
    taken = np.any([nothing(), *masks], axis=0)
    # The model may overlook something, but what depth or the empty bench shows is not dropped.
    masks += [cells for cells in components(survey.occupied & ~grown(taken), LEAST_AREA) if _is_thick(cells, taken)]
    unclaimed = ~np.any([survey.bare, *(piece.cells for piece in pieces)], axis=0)
    tips = grown(taken, _TIPS) & (unclaimed | survey.occupied)
    return divided(np.any([tips, *masks], axis=0), masks) if masks else _close_up(survey)


def _close_up(survey: Survey) -> list[Mask]:
    """What passed for an empty tray may be one plain product that fills the picture."""
    inside = [cells for cells in map(hull, survey.surfaces) if cells.any() and not (cells & BORDER).any()]
    return [cells for cells in inside if survey.segmenter.strangeness(cells) < FAMILIAR][:1]


def _may_be_known(piece: Segment, survey: Survey) -> bool:
    """Such a piece is never left out, though it has the tray's colour or runs out of the picture."""
    return survey.segmenter.strangeness(piece.cells) < _LIKE_A_PRODUCT


def _outermost(survey: Survey) -> list[Segment]:
    """Without the pieces that lie within larger ones, as a label does."""
    kept, taken = [], survey.bare.copy()
    for piece in sorted(survey.pieces, key=lambda piece: -piece.area):
        if share(taken, piece.cells) < 0.7:
            kept.append(piece)
            taken |= piece.cells
    return kept


def _is_surroundings(piece: Segment, survey: Survey) -> bool:
    """A shadow, the tray seen between objects, the room beyond it, or a pattern that runs out of the picture."""
    cells = piece.cells
    if share(survey.occupied, cells) > 0.5:
        return False
    supported = share(survey.support(), cells)
    cut = np.count_nonzero(cells & BORDER) / np.count_nonzero(grown(cells) & ~cells)
    if cut > _MOST_CUT or (cut and (supported < 0.5 or span(cells) > 0.7)):
        return True
    if supported > 0.3 and _freedom(cells, survey) > 0.9:
        return False
    is_clear = supported > 0.3 and piece.quality >= CLEAR
    if not is_clear and _plainness(cells, survey) > 0.5 and share(survey.surface_coloured, cells) > 0.85:
        return True
    return survey.segmenter.likeness_to_border(cells) > (_SAME_AS_BORDER if is_clear else _LIKE_BORDER)


def _is_scrap(whole: Segment, typical: float, survey: Survey) -> bool:
    """What is left of a tub's wall or a wrapper's end: in a crowd, unclear, and small, straggling or plain."""
    cells = whole.cells
    if survey.is_surface(cells):
        return True
    if whole.quality >= CLEAR or _freedom(cells, survey) > 0.8:
        return False
    is_shapeless = share(cells, hull(cells)) < 0.6 or _plainness(cells, survey) > 0.4
    is_scrap = whole.area < _FRAGMENT * typical or (is_shapeless and share(survey.occupied, cells) < 0.5)
    return is_scrap and not _may_be_known(whole, survey)


def _is_thick(cells: Mask, taken: Mask) -> bool:
    return deepest(cells)[1] >= (_LEAST_THICKNESS if (grown(cells, 2) & taken).any() else 1.5)


def _freedom(cells: Mask, survey: Survey) -> float:
    """How much of what is around them is bare surface."""
    return share(survey.bare, grown(cells, 3) & ~grown(cells))


def _plainness(cells: Mask, survey: Survey) -> float:
    return share(survey.segmenter.flat, ~grown(~cells))
