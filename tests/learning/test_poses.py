import numpy as np
import pytest

from askless import Sighting, Station
from askless.learning.poses import PoseChooser, Side, Sweep
from askless.records.codes import Code
from askless.research.made_up import NO_CROP
from askless.station.sweeping import sweep

POSES = ["left", "top", "right"]
LOOKS = np.eye(16, dtype=np.float32)


@pytest.fixture
def near():
    random = np.random.default_rng(0)
    return lambda look: LOOKS[look] + random.normal(0, 0.05, 16).astype(np.float32)


def test_the_first_view_says_where_the_code_is(near):
    sweeps = [
        Sweep(None, near(lie), {pose: Side(near(9), pose == coded) for pose in POSES})
        for lie, coded in [(0, "left"), (1, "right")] * 15
    ]
    chooser = PoseChooser(sweeps)
    assert [chooser.best(chooser.chances(near(lie), [*POSES, "new"]), []) for lie in (0, 1)] == ["left", "right"]
    assert chooser.best(chooser.chances(near(0), ["top", "right", "new"]), []) == "new"


def test_the_given_order_holds_while_no_pose_has_proved_itself(near):
    sweeps = [Sweep(None, near(0), {pose: Side(near(9), False) for pose in POSES}) for _ in range(50)]
    for chooser in (PoseChooser([]), PoseChooser(sweeps)):
        assert list(chances := chooser.chances(near(0), POSES)) == POSES
        assert chooser.best(chances, [("a", 1)]) == "left"


def test_the_side_that_parts_the_candidates_goes_first(near):
    sides = {"a": (1, 2, 3), "b": (1, 2, 4), "c": (1, 5, 3)}
    chooser = PoseChooser(
        [
            Sweep(label, near(0), {pose: Side(near(look), False) for pose, look in zip(POSES, looks, strict=True)})
            for label, looks in list(sides.items()) * 4
        ]
    )
    chances = chooser.chances(near(0), POSES)
    assert chooser.best(chances, [("a", 0.5), ("b", 0.45), ("c", 0.01)]) == "right"
    assert chooser.best(chances, [("a", 0.5), ("c", 0.45), ("b", 0.01)]) == "top"


def test_a_reopened_station_remembers_which_pose_showed_the_codes(near, tmp_path):
    def pass_one(station, number):
        def visit(pose):
            visited.append(pose)
            codes = (Code(f"A-{number}", "scanned"),) * (pose == "right")
            return Sighting(NO_CROP, near(number), codes, pose=pose)

        visited, inspection = [], station.begin()
        inspection.add(glance := Sighting(NO_CROP, near(number)))
        sweep(station, inspection, glance, POSES, visit)
        assert inspection.finish().label == f"A-{number}"
        return visited

    with Station(tmp_path) as station:
        assert pass_one(station, 0) == POSES
    with Station(tmp_path) as station:
        assert pass_one(station, 1)[0] == "right"
        assert [each.label for each in station.items.sweeps(POSES)] == ["A-0", "A-1"]
