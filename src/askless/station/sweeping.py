"""Takes further views of one item, from the poses that promise most for it."""

from collections.abc import Callable, Sequence

from askless.learning.poses import PoseChooser
from askless.records.views import Sighting
from askless.station.inspection import AnyView, Inspection
from askless.station.station import Station


def sweep(
    station: Station,
    inspection: Inspection,
    glance: Sighting,
    poses: Sequence[str],
    visit: Callable[[str], AnyView | None],
) -> None:
    """Until it wants no more. `glance` is the first view that it was given.

    `visit` goes to a pose, and returns the view from there with that `pose` on it, or None if the item does not show.
    """
    if not inspection.wants_view:
        return
    chooser = PoseChooser(station.items.sweeps(poses))
    chances = chooser.chances(glance.features, poses)
    while chances and inspection.wants_view:
        del chances[pose := chooser.best(chances, inspection.preview().candidates)]
        if (view := visit(pose)) is not None:
            inspection.add(view)
