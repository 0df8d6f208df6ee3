"""The finder, with the real models, on drawn trays."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askless.errors import ImageError, ModelError
from askless.perception.backdrop import compare
from askless.perception.cutout import levelled
from askless.perception.encoder import COARSE, DinoColourEncoder
from askless.perception.familiarity import Examples
from askless.perception.objects import Finder
from askless.perception.regions import divided, enlarged, lobes
from askless.perception.sam import INSIDE, Sam
from askless.perception.segments import CELLS, Grid
from askless.records.views import unit

from .test_encoder import card

# From transformers' fp32 `facebook/sam2.1-hiera-tiny` at 256 px, with the middle of its positions: its three masks and
# their qualities for a point on the ring of `card`.
REFERENCE = np.load(Path(__file__).with_name("sam2_reference.npz"))
SHAPE = 480, 640
NO_MODEL = Finder(Path("nowhere"))


def shape_of(draw, *args):
    return draw(np.zeros(SHAPE, np.uint8), *args, 1, cv2.FILLED).view(bool)


# In reading order: twins that touch, a box with a label, a thin pin, and a ball of the tray's own tint.
THINGS = [
    (shape_of(cv2.circle, (130, 130), 45), (220, 40, 30)),
    (shape_of(cv2.circle, (220, 130), 45) & ~shape_of(cv2.circle, (130, 130), 45), (220, 40, 30)),
    (shape_of(cv2.rectangle, (370, 90), (540, 200)), (30, 70, 190)),
    (shape_of(cv2.rectangle, (120, 340), (260, 347)), (230, 190, 20)),
    (shape_of(cv2.circle, (450, 340), 40), (115, 115, 115)),
]
MASKS = [mask for mask, _ in THINGS]


def tray(things=THINGS, seed=0):
    pixels = np.full((*SHAPE, 3), (150, 110, 70), np.float32)
    pixels[25:-25, 25:-25], pixels[40:-40, 40:-40] = 150, 190
    for mask, _ in things:
        pixels *= 1 - 0.25 * cv2.GaussianBlur(np.roll(mask, 8, (0, 1)).astype(np.float32), (0, 0), 4)[..., None]
    for mask, colour in things:
        rounded = np.minimum(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3) / 30, 1) ** 0.5
        pixels[mask] = (0.7 + 0.3 * rounded[mask, None]) * colour
    if things:
        pixels[125:165, 420:490] = 240
    return np.clip(pixels + np.random.default_rng(seed).normal(0, 2, pixels.shape), 0, 255).astype(np.uint8)


def assert_same(found, truth):
    assert len(found) == len(truth)
    assert np.sum(found, axis=0).max() == 1
    for mask, true in zip(found, truth, strict=True):
        assert (mask.dtype, mask.shape) == (bool, true.shape)
        assert (mask & true).sum() / (mask | true).sum() > 0.5


@pytest.fixture(scope="module")
def finder():
    """The model answers each question about a picture once."""
    embed, decode = Sam.embed, cache(Sam.decode)
    once = cache(lambda sam, data: embed(sam, np.frombuffer(data, np.uint8).reshape(*sam.size, 3)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Sam, "embed", lambda sam, pixels: once(sam, pixels.tobytes()))
        patch.setattr(Sam, "decode", lambda sam, seen, at, kinds: decode(sam, seen, (*map(tuple, at),), (*kinds,)))
        yield Finder()


@pytest.mark.parametrize(("provider", "tolerance"), [(None, 0.1), ("CPUExecutionProvider", 0.01)])
def test_matches_the_reference_model(provider, tolerance):
    sam = Sam(None, 0, provider, (256, 256))
    logits, quality = sam.decode(sam.embed(card(256, 256)), [(38, 35)], [INSIDE])
    assert np.abs(logits[1:] - REFERENCE["logits"]).mean() < tolerance * np.abs(REFERENCE["logits"]).mean()
    assert quality[1:] == pytest.approx(REFERENCE["quality"], abs=tolerance)


@pytest.mark.parametrize("background", [None, tray([], seed=1), card(*SHAPE)], ids=["plain", "bench", "other bench"])
def test_finds_each_object_and_no_shadow_label_or_tray(finder, background):
    assert_same(finder(tray(), background=background), MASKS)


def test_an_empty_tray_gives_nothing(finder):
    assert finder(tray([])) == []


def test_an_empty_bench_needs_no_model_even_in_other_light():
    dimmer = (tray([]) * np.array([0.7, 0.72, 0.8])).astype(np.uint8)
    assert NO_MODEL(dimmer, background=tray([], seed=1)) == []
    with pytest.raises(ModelError, match=r"Cannot read nowhere.*sam2\.1"):
        NO_MODEL(tray(), background=tray([]))


def test_depth_adds_what_colour_hides_and_loses_nothing_flat(finder):
    unseen = shape_of(cv2.rectangle, (290, 320), (360, 390))
    depth = np.where(unseen | MASKS[2], 0.75, 0.8).astype(np.float32)
    assert_same(finder(tray(), depth=depth), [*MASKS[:4], unseen, MASKS[4]])


def test_too_many_objects_are_refused(finder):
    with pytest.raises(ImageError, match="limit of 4 objects"):
        finder(tray(), limit=4)


def test_the_main_object_is_the_large_one(finder):
    assert_same([finder.main(tray())], [MASKS[2]])
    assert finder.main(tray([])) is None


def test_a_tap_outlines_the_whole_object(finder):
    assert_same([finder.outline(tray(), (450, 145))], [MASKS[2]])
    assert finder.outline(tray(), (320, 270)) is None


def test_a_region_is_parted_without_loss(finder):
    parts = finder.part(tray(), region := MASKS[0] | MASKS[1])
    assert_same(parts, MASKS[:2])
    assert np.array_equal(np.any(parts, axis=0), region)


def knowing(pixels, *masks):
    encoder = DinoColourEncoder(patches=COARSE)
    return Finder(
        examples=Examples(encoder, unit(np.array([encoder.encode(levelled(pixels, each)) for each in masks])))
    )


def test_known_products_decide_whether_neighbours_are_one_object_and_hide_no_stranger(finder):
    as_twins, as_one = knowing(tray(), MASKS[0]), knowing(tray(), MASKS[0] | MASKS[1])
    assert_same(as_twins(tray(), background=tray([], seed=1)), MASKS)
    assert_same(as_one(tray(), background=tray([], seed=1)), [MASKS[0] | MASKS[1], *MASKS[2:]])


def test_a_close_up_of_a_known_plain_product_is_not_taken_for_the_tray(finder):
    pixels = np.random.default_rng(0).integers(198, 203, (*SHAPE, 3), np.uint8)
    pixels[block := shape_of(cv2.rectangle, (90, 70), (550, 410))] //= np.array([5, 3, 1], np.uint8)
    assert finder(pixels) == []
    assert_same(knowing(pixels, block)(pixels), [block])


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.floats(0, 360))
def test_an_object_is_levelled_alike_however_it_lies(degrees):
    pixels = np.zeros((300, 300, 3), np.uint8)
    pixels[120:180, 70:230], pixels[120:180, 70:120] = (30, 70, 190), 240
    lying = cv2.warpAffine(pixels, cv2.getRotationMatrix2D((150, 150), degrees, 1), (300, 300))
    first, second = (cv2.resize(levelled(each, each[..., 2] > 95), (44, 19)) for each in (pixels, lying))
    assert np.median(cv2.absdiff(first, second).max(axis=2)) < 5
    assert second[9, 8].min() > 200


def test_an_enlarged_mask_loses_its_steps_and_keeps_what_is_thin():
    cells = cv2.circle(np.zeros((60, 60), np.uint8), (30, 30), 20, 1, cv2.FILLED)
    (outline,), _ = cv2.findContours(enlarged(cells.view(bool), (600, 600)).view(np.uint8), 0, cv2.CHAIN_APPROX_NONE)
    assert np.linalg.norm(outline[:, 0] - 304.5, axis=1).std() < 2
    assert enlarged(np.eye(60, dtype=bool), (600, 600)).diagonal().mean() > 0.5


def test_bad_input_is_refused_before_the_model_is_needed():
    for call, cause in [
        (lambda: NO_MODEL(tray(), background=tray()[1:]), "The empty bench must have"),
        (lambda: NO_MODEL(tray(), depth=np.ones((4, 4), np.float32)), "Depth must have"),
        (lambda: NO_MODEL.outline(tray(), (640, 0)), "outside the 640 x 480"),
        (lambda: NO_MODEL.part(tray(), np.zeros(SHAPE, bool)), "mask is empty"),
    ]:
        with pytest.raises(ImageError, match=cause):
            call()


def test_a_bench_that_is_mostly_covered_keeps_its_exposure():
    empty = np.full((*CELLS, 3), 150, np.uint8)
    full = empty // 2
    full[:, :110] = np.random.default_rng(0).integers(120, 255, (CELLS[0], 110, 3))
    changed = compare(full, empty).anywhere
    assert changed[:, :110].all()
    assert not changed[:, 110:].any()


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(200, 900), st.integers(200, 900), st.floats(0, 0.999), st.floats(0, 0.999))
def test_a_point_and_a_mask_come_back_from_the_grid_of_any_picture(height, width, across, down):
    grid, x, y = Grid((height, width, 3)), int(across * width), int(down * height)
    mask = cv2.circle(np.zeros((height, width), np.uint8), (x, y), 40, 1, cv2.FILLED).view(bool)
    column, row = grid.cell(x, y)
    assert grid.fit(np.dstack([mask.view(np.uint8) * 255] * 3))[4 * row, 4 * column, 0] == 255
    assert grid.cells(mask)[row, column]
    assert_same([grid.mask(grid.cells(mask))], [mask])


def test_a_region_is_cut_only_at_a_neck():
    assert_same(lobes(MASKS[0] | MASKS[1]), MASKS[:2])
    assert [len(lobes(mask)) for mask in MASKS] == [1] * len(MASKS)
    assert np.sum(divided(np.ones(SHAPE, bool), MASKS), axis=0).tolist() == np.ones(SHAPE).tolist()
