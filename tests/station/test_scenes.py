import numpy as np
import pytest
import zxingcpp
from scene_tools import BARE, NAMES, Patches, box_at, name_all, told, tray, wary_station
from toys import Blocks

from askless import Station, View
from askless.engine.inspect import Examination
from askless.errors import ConflictError, ImageError, InputError, NotFoundError, StationError


@pytest.fixture
def finder():
    return Patches()


@pytest.fixture
def station(tmp_path, finder):
    with wary_station(tmp_path / "station", finder=finder) as opened:
        yield opened


def test_each_object_is_an_item_with_a_box_that_waits_and_is_asked_about(station):
    scene = station.observe_scene(tray("tea", "milk"), reference="order-7")
    assert [item.box for item in scene.items] == [box_at(0), box_at(1)]
    assert {(item.scene_id, item.reference) for item in scene.items} == {(scene.id, "order-7")}
    assert (scene.verdict, scene.order, scene.doubtful) == (None, None, tuple(item.id for item in scene.items))
    assert station.item(station.next_question(eager=True).item_id) in scene.items
    assert set(scene.outlines[scene.items[0].id][0]) == {(16, 16), (16, 63), (63, 63), (63, 16)}
    assert station.scenes.latest() == [scene]


def test_answers_about_trays_teach_until_orders_pass_unaided_and_the_list_sways_no_label(tmp_path):
    with Station(tmp_path, encoder=Blocks(), finder=Patches(), audit_share=0) as station:
        for take in range(6):
            name_all(station, station.observe_scene(tray(*NAMES, take=take)), *NAMES)
        true = station.observe_scene(tray("tea", "tea", "rice", take=7), expect=["tea", "rice", "TEA"])
        false = station.observe_scene(tray("tea", "tea", "tea", take=8), expect=["tea", "milk"])
    assert (true.verdict, true.missing, true.extra) == ("match", {}, {})
    assert [(item.label, item.source) for item in false.items] == [("tea", "model")] * 3
    assert (false.verdict, false.missing, false.extra) == ("mismatch", {"milk": 1}, {"tea": 2})


def test_products_taught_small_in_whole_photographs_are_named_in_a_tray_however_they_lie(tmp_path):
    turned = np.rot90(tray("tea", "rice", "tea", take=9), 2)
    with Station(tmp_path, encoder=Blocks(), finder=(finder := Patches()), audit_share=0) as station:
        changes = {name: [station.teach(tray(name, take=take), label=name) for take in range(6)] for name in NAMES}
        assert station.observe_scene(turned, expect={"tea": 2, "rice": 1}).verdict == "match"
        station.scenes.prepare()
        assert len(finder.backgrounds) == 6 * len(NAMES) + 1
    with Station(tmp_path, encoder=Blocks(), finder=(finder := Patches()), audit_share=0) as station:
        assert station.observe_scene(turned, expect={"tea": 2, "rice": 1}).verdict == "match"
        assert len(finder.backgrounds) == 1
        for change in changes["rice"]:
            station.undo(change.id)
        assert "rice" not in {label for item in station.observe_scene(turned).items for label, _ in item.candidates}


def test_an_empty_tray_has_no_items(station):
    scene = station.observe_scene(tray(), expect={"tea": 2})
    assert (scene.items, scene.verdict, scene.missing) == ((), "mismatch", {"tea": 2})
    assert station.observe_scene(tray(), expect={}).verdict == "match"
    assert station.status().items == 0


def test_an_unsure_object_may_be_several_so_nothing_is_surely_missing(station):
    scene = station.observe_scene(tray("tea", "milk"), expect={"tea": 1, "milk": 3})
    scene = name_all(station, scene, "tea")
    assert (scene.verdict, scene.missing, scene.doubtful) == ("unsure", {}, (scene.items[1].id,))
    scene = name_all(station, scene, "tea", "milk")
    assert (scene.verdict, scene.missing, scene.doubtful) == ("mismatch", {"milk": 2}, ())


def test_a_code_belongs_to_the_object_that_carries_it_and_not_to_one_that_touches(tmp_path):
    bars = np.asarray(zxingcpp.create_barcode("4006381333931", zxingcpp.BarcodeFormat.EAN13).to_image(scale=2))
    pixels, height = np.full((900, 900, 3), 255, np.uint8), min(len(bars), 40)
    pixels[100 : 100 + height, 200 : 200 + bars.shape[1]] = bars[:height, :, None]
    masks = np.zeros((2, 900, 900), bool)
    masks[0, 90 : 100 + height, 180:480] = masks[1, 100 + height : 890, 10:890] = True
    with wary_station(tmp_path, finder=lambda *_, **__: list(masks)) as station:
        assert [item.codes for item in station.observe_scene(pixels).items] == [("04006381333931",), ()]
        assert station.perceive(View(pixels, mask=masks[1])).codes  # so it is near enough to be taken


def test_a_repeated_key_gives_the_same_scene_and_any_other_request_a_conflict(station, finder):
    request = {"key": "k", "reference": "o", "expect": {"tea": 2}}
    scene = station.observe_scene(tray("tea", "tea"), **request)
    assert station.observe_scene(tray("tea", "tea"), **request | {"expect": ["Tea", "tea"]}) == scene
    assert station.observe_scene(tray("tea", "tea"), key="k") == scene
    with pytest.raises(ConflictError, match="picture"):
        station.observe_scene(tray("tea", "tea", take=1), **request)
    with pytest.raises(ConflictError, match="pick list"):
        station.observe_scene(tray("tea", "tea"), **request | {"expect": {"tea": 1}})
    with pytest.raises(ConflictError, match="reference"):
        station.observe_scene(tray("tea", "tea"), **request | {"reference": "p"})
    assert (len(finder.backgrounds), station.status().items) == (1, 2)


def test_a_failure_half_way_leaves_nothing_of_the_scene(station, monkeypatch):
    decide, calls = Examination.decide, iter([True, False])

    def failing(*arguments, **columns):
        if not next(calls):
            raise MemoryError
        decide(*arguments, **columns)

    monkeypatch.setattr(Examination, "decide", failing)
    with pytest.raises(MemoryError):
        station.observe_scene(tray("tea", "milk"), key="k", expect=["tea"])
    monkeypatch.undo()
    assert station.scenes.latest() == station.orders.latest() == station.items.latest() == station.events() == []
    assert len(station.observe_scene(tray("tea", "milk"), key="k", expect=["tea"]).items) == 2


def test_a_box_on_the_view_is_the_tray(station):
    assert [item.box for item in station.observe_scene(View(tray(*NAMES), box=(70, 0, 150, 70))).items] == [box_at(1)]


@pytest.mark.parametrize("expect", [{"tea": -1}, {"tea": 1.5}, {"tea": True}, {"tea": 1001}, [""], [7], 7])
def test_a_bad_pick_list_is_refused(station, expect):
    with pytest.raises(InputError):
        station.observe_scene(tray("tea"), expect=expect)
    assert station.events() == []


def test_too_many_objects_and_other_bad_views_are_refused(tmp_path):
    with wary_station(tmp_path, max_objects=2) as station:
        with pytest.raises(ImageError, match="max_objects"):
            station.observe_scene(tray("tea", "tea", "tea"))
        for view in (View(tray(), code="1"), View(tray(), depth=np.ones((2, 2))), station.perceive(tray()), None):
            with pytest.raises(InputError):
                station.observe_scene(view)
        with wary_station(tmp_path, read_only=True) as reader, pytest.raises(StationError, match="read-only"):
            reader.observe_scene(tray())
        assert station.events() == []


def test_a_false_object_is_removed_without_teaching_and_comes_back_with_an_undo(station):
    scene = name_all(station, station.observe_scene(tray("tea", "tea"), expect="tea"), "tea")
    false = scene.items[1].id
    change = station.scenes.remove(false, by="ann")
    now = station.scenes.get(scene.id)
    assert (now.verdict, len(now.items), [item.id for item in now.ignored]) == ("match", 1, [false])
    assert station.next_question(eager=True) is None
    with station._engine.snapshot() as (_, memory):
        assert memory.taught_product(false) is None
    station.undo(change.id)
    assert station.scenes.get(scene.id) == scene
    station.redo(change.id)
    assert [each["verdict"] for each in told(station)[-3:]] == ["match", "unsure", "match"]


@pytest.mark.parametrize("place", [(100, 40), (76, 12, 132, 68)])
def test_a_missed_object_is_added_by_a_point_or_a_box(station, finder, place):
    finder.overlooks = 1
    scene = name_all(station, station.observe_scene(tray("tea", "milk"), expect=["tea", "milk"]), "tea")
    assert scene.missing == {"milk": 1}
    change = station.scenes.add(scene.id, place, "milk")
    added = station.item(change.item_id)
    assert (added.label, added.scene_id) == ("milk", scene.id)
    assert added.box == pytest.approx(box_at(1), abs=2)
    with pytest.raises(ConflictError, match="already"):
        station.scenes.add(scene.id, place)
    for _ in range(2):
        station.undo(change.id)
        assert station.scenes.get(scene.id).items == scene.items
        assert station.next_question(eager=True) is None
        change = station.redo(change.id)
    assert [each["verdict"] for each in told(station)[-6:]] == ["mismatch", "match"] * 3


def test_an_added_object_with_no_name_waits_and_stays_out_once_the_adding_is_undone(station, finder):
    finder.overlooks = 1
    scene = station.observe_scene(tray("tea"), expect="tea")
    change = station.scenes.add(scene.id, (40, 40))
    assert station.scenes.get(scene.id).doubtful == (change.item_id,)
    answer = station.answer(station.next_question(eager=True).id, "tea")
    assert station.scenes.get(scene.id).verdict == "match"
    for undone in (change, answer):
        station.undo(undone.id)
        assert (station.scenes.get(scene.id).items, told(station)[-1]["missing"]) == ((), {"tea": 1})


@pytest.mark.parametrize("place", [(5, 5), (-1, 5), (900, 900, 950, 950), (1, 2, 3), (float("nan"), 1), "12", None])
def test_a_place_with_no_object_is_refused(station, place):
    scene = station.observe_scene(tray("tea"))
    with pytest.raises(InputError):
        station.scenes.add(scene.id, place)
    assert station.scenes.get(scene.id) == scene


def test_the_empty_bench_is_learned_and_used_only_from_the_same_camera(station, finder):
    def on_bench(*names, shift=0, light=1.0):
        pixels = np.pad(tray(*names), ((60, 60), (60, 60), (0, 0)), constant_values=BARE)
        pixels[40:46] = pixels[-46:-40] = pixels[:, 40:46] = pixels[:, -46:-40] = 60  # the tote's walls
        return (np.roll(pixels, (shift, shift), axis=(0, 1)) * light).astype(np.uint8)

    assert station.scenes.bench() is None
    bench = station.scenes.set_bench([on_bench("tea"), on_bench(), on_bench()])
    assert (station.scenes.bench(), station.scenes.latest()) == (bench, [])
    for picture in (on_bench(*NAMES), on_bench("tea", light=0.9), on_bench(shift=9), on_bench(light=0.5), tray("tea")):
        station.observe_scene(picture)
    assert [each is not None for each in finder.backgrounds] == [True, True, False, False, False]
    assert np.abs(finder.backgrounds[0].astype(int) - on_bench()).max() < 20
    with pytest.raises(ImageError, match="size"):
        station.scenes.set_bench([on_bench(), tray()])
    station.scenes.forget_bench()
    with pytest.raises(NotFoundError):
        station.scenes.bench_picture()
