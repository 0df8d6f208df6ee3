import cv2
import numpy as np
import pytest
from line_scenes import scene

from askless.demo.video import BeltVideo
from askless.devices.camera import Frame
from askless.line.pairing import History, Scan
from askless.line.settings import WHOLE, BeltSettings
from askless.line.tracker import Tracker

EMPTY = [scene()] * 35
ACROSS = range(-40, 380, 8)


def passes(images, *, region=WHOLE, history=None, **belt):
    """An image of None is a frame that never came."""
    tracker, found = Tracker("top", region, BeltSettings(**belt)), []
    for index, image in enumerate(images):
        if image is not None:
            found += tracker.update(image if isinstance(image, Frame) else Frame(image, index / 30))
            if history:
                history.add(index / 30, tracker.tracks, tracker.central())
    return found + tracker.finish()


def crossing(look=0, *size, **options):
    return [scene((look, x, 90, *size), **options) for x in ACROSS]


def reach(before, after, x=160):
    """A hand comes down on the things, and leaves others behind."""
    depths = range(-30, 110, 10)
    return [scene(*before, hand=(x, y)) for y in depths] + [scene(*after, hand=(x, y)) for y in reversed(depths)]


@pytest.mark.parametrize(
    ("seed", "colour", "by_depth"), [(1, (36, 110, 72), False), (2, (70, 78, 84), False), (3, (200, 200, 194), True)]
)
def test_each_pass_is_one_item_through_every_trouble(seed, colour, by_depth):
    video = BeltVideo(20, seed=seed, width=320, colour=colour)
    frames = (Frame(image, index / 30, video.depth(index) if by_depth else None) for index, image in enumerate(video))
    found = passes(frames)
    assert len(found) == 20
    sizes = [(*ride.good.design.size, ride.face) for ride in video.rides]
    areas = [height * (depth if face == "label" else width) / 4 for width, height, depth, face in sizes]
    assert sorted(int(each.views[0].mask.sum()) for each in found) == pytest.approx(sorted(areas), rel=0.3)


def test_an_empty_belt_a_hand_and_a_shadow_are_no_items():
    fade = [cv2.convertScaleAbs(scene(), alpha=level) for level in np.linspace(1, 0.5, 20)]
    assert passes([*EMPTY, *reach((), ()), *[scene(hand=(160, 100))] * 40, *EMPTY, *fade, *EMPTY]) == []


def test_an_item_that_stops_is_decided_while_it_stands_and_not_again():
    images = crossing()
    (found,) = passes([*EMPTY, *images[:25], *images[25:26] * 150, *images[26:]])
    assert found.is_still


def test_the_first_view_is_the_sharpest_and_the_others_differ():
    images = [image if index == 20 else cv2.blur(image, (3, 1)) for index, image in enumerate(crossing())]
    (found,) = passes([*EMPTY, *images])
    sharpness = [cv2.Laplacian(view.image, cv2.CV_32F).var() for view in found.views]
    assert len(sharpness) == 3
    assert sharpness[0] > 1.5 * max(sharpness[1:])


WHITE, GREEN, LYING = (200, 200, 200), (30, 120, 60), [scene((0, 160, 90))] * 35
SKIN = 214, 160, 132
STORIES = {
    "grey on white": lambda: [scene(belt=WHITE)] * 35 + crossing((130, 130, 130), belt=WHITE),
    "longer than the view": lambda: EMPTY + [scene((0, x, 90, 400, 80)) for x in range(-200, 540, 12)],
    "over the side": lambda: EMPTY + [scene((0, x, 20)) for x in ACROSS],
    "right to left": lambda: EMPTY + crossing()[::-1],
    "downwards": lambda: EMPTY + [scene((0, 160, y)) for y in range(-50, 240, 5)],
    "frames dropped": lambda: EMPTY + [None if index % 4 else each for index, each in enumerate(crossing())],
    "after one that lay there at the start": lambda: LYING + EMPTY + crossing(),
    "on a new belt": lambda: EMPTY + [scene(belt=GREEN)] * 350 + crossing(belt=GREEN),
    "before a hand without an arm": lambda: (
        EMPTY + crossing() + [scene((SKIN, 160, min(y, 80, 500 - y), 40, 50)) for y in range(-30, 540, 10)]
    ),
    "through an outage": lambda: EMPTY + LYING + [None] * 90 + LYING,
}


@pytest.mark.parametrize("story", STORIES)
def test_one_item(story):
    assert len(passes(STORIES[story]())) == 1


def test_items_that_run_into_each_other_stay_two():
    queue = [scene((0, min(x, 220), 90), (1, min(x - 90, 170), 90)) for x in range(-40, 400, 6)]
    away = [scene((0, 220 + x, 90), (1, 170 + x, 90)) for x in range(0, 220, 6)]
    assert len(passes([*EMPTY, *queue, *away])) == 2


def test_only_the_region_is_watched():
    lanes = [scene((0, x, 40, 40, 50), (1, x, 135, 40, 50)) for x in ACROSS]
    assert len(passes([*EMPTY, *lanes])) == 2
    assert len(passes([*EMPTY, *lanes], region=(0.1, 0.5, 0.9, 1))) == 1


@pytest.mark.parametrize("second", [(1, 160, 90), (1, 160, 90, 90, 100), (1, 160, 90, 30, 40)])
def test_a_bench_takes_each_item_once_when_it_is_put_down(second):
    first = (0, 160, 90)
    images = [*EMPTY, *crossing(), *reach((), [first]), *[scene(first)] * 30]
    images += [*reach([first], [first]), *[scene(first)] * 30]  # touched, but left
    assert len(passes(images, mode="bench")) == 1
    assert len(passes([*images, *reach([first], [second]), *[scene(second)] * 30], mode="bench")) == 2


def test_a_scan_belongs_only_to_an_item_that_is_alone():
    pair = [scene((1, x, 90), (2, x - 100, 90)) for x in range(-40, 480, 8)]
    history = History()
    alone, first, second = passes([*EMPTY, *crossing(), *EMPTY, *pair, *EMPTY], history=history)

    def owner(frame):
        return history.owner(Scan("code", frame / 30 - 0.3, frame / 30 + 0.3))

    assert owner(35 + 25) is alone.track
    assert owner(15) is None
    assert owner(123 + 30) is None
    assert history.central_at((123 + 25) / 30) is first.track
    assert history.central_at((123 + 31.2) / 30) is None  # between the two
    assert history.central_at((123 + 38) / 30) is second.track


def test_a_scan_teaches_nothing_if_the_camera_was_blind_meanwhile():
    history, still = History(), [scene((0, 160, 90))] * 30
    passes([*EMPTY, *still, *[None] * 25, *still], history=history)
    assert history.owner(Scan("code", 1.7, 2.1))
    assert history.owner(Scan("code", 2.0, 3.2)) is None


def test_a_trigger_between_lost_frames_is_for_the_item_that_lay_there_before_and_after():
    history, still = History(), [scene((0, 160, 90))] * 30
    [lying] = passes([*EMPTY, *still, *[None] * 20, *still, *[None] * 20, *EMPTY], history=history, mode="bench")
    assert history.central_at((len(EMPTY) + 40) / 30) is lying.track
    assert history.central_at((len(EMPTY) + 90) / 30) is None  # it may have gone by then
    assert history.central_at(-1) is None


def test_an_item_laid_against_another_on_a_bench_is_one_more():
    first, second = (0, 120, 90), (1, 170, 95)
    images = [*EMPTY, *reach((), [first], 120), *[scene(first)] * 25]
    images += [*reach([first], [first, second], 170), *[scene(first, second)] * 25]
    images += [*reach([first, second], [first, second]), *[scene(first, second)] * 25]  # touched, but left
    assert [each.views[0].mask.sum() for each in passes(images, mode="bench")] == pytest.approx([50 * 76] * 2, rel=0.2)
