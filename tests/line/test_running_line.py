import socket
import threading
from dataclasses import FrozenInstanceError
from itertools import count

import numpy as np
import pytest
from line_scenes import GOODS, Thumbnails, health, recording, scene
from line_tools import Plc, free_port, until
from PIL import Image

from askless import Station
from askless.demo.video import BeltVideo
from askless.errors import DeviceError, NotFoundError, SettingsError
from askless.line.feed import LiveClock
from askless.line.handshake import Outcome
from askless.line.line import Line
from askless.line.settings import LineSettings, load_line_settings
from askless.research.made_up import MadeUp


def play(station, *cameras):
    items, settings = [], LineSettings(camera=[{}] * len(cameras))
    with Line(station, settings, on_item=items.append, sources=[recording(each) for each in cameras]) as line:
        assert line.wait(120)
    return items


def watching(line):
    until(lambda: health(line, "belt").up)
    return line


def counted(line, scans):
    """The scanner's counters, once it is known what became of so many scans."""

    def counters():
        now = health(line, "scanner 1").counters
        return now["paired scans"] + now["ambiguous scans"] >= scans and now

    return until(counters)


def test_codes_teach_their_own_items_which_are_then_known_on_another_belt(coarse_station):
    station = coarse_station
    goods = [GOODS[0], GOODS[1], GOODS[3]]
    coded = BeltVideo(6, seed=4, goods=goods, faces=["label"], troubles=["texture"])
    assert [item.label for item in play(station, coded)] == [ride.good.gtin for ride in coded.rides]

    grey, green = (
        BeltVideo(6, seed=seed, width=640, goods=goods, faces=["front"], troubles=["shadows"], colour=colour)
        for seed, colour in ((4, (70, 78, 84)), (5, (36, 130, 72)))
    )
    for item, ride in zip(play(station, grey), grey.rides, strict=True):
        station.correct(item.id, ride.good.gtin)
    assert {ride.good for ride in green.rides} <= {ride.good for ride in grey.rides}
    assert [item.candidates[0].label for item in play(station, green)] == [ride.good.gtin for ride in green.rides]


def test_a_second_camera_adds_views_of_the_same_item(quick_station):
    colours = [(250, 40, 40), (40, 250, 40), (40, 40, 250)]
    places = range(-400, 640, 8)

    def view(looks):
        return [
            scene(*[(look, x - 110 * n, 90) for n, look in enumerate(looks) if -60 < x - 110 * n < 380]) for x in places
        ]

    items = play(quick_station, view([0, 1, 3]), view(colours))
    assert len(items) == 3
    for item, colour in zip(items, colours, strict=True):
        crop = np.asarray(Image.open(quick_station.items.crops(item.id)[1]))
        assert crop[len(crop) // 2, crop.shape[1] // 2].tolist() == pytest.approx(colour, abs=12)


@pytest.mark.parametrize("fault", ["stall", "unplug"])
def test_a_camera_shows_as_down_and_comes_back(fault, quick_station, stage):
    with Line(quick_station, LineSettings(), sources=[stage.source]) as line:
        watching(line)
        stage.image = fault
        until(lambda: not health(line, "camera 1").up)
        assert line.frame("camera 1") is None
        stage.image = scene((0, 160, 90))
        until(lambda: health(line, "station").counters["items"])
        assert line.frame("camera 1").image is stage.image
        with pytest.raises(FrozenInstanceError):
            line.health()[0].up = False


def test_a_region_is_saved_and_applied_at_once(quick_station, stage):
    with Line(quick_station, LineSettings(), sources=[stage.source]) as line:
        with pytest.raises(SettingsError):
            line.set_region("camera 1", (0.5, 0, 0.4, 1))
        with pytest.raises(NotFoundError):
            line.region("side")
        assert line.set_region("camera 1", [0.5, 0, 1, 1]) == line.region("camera 1") == (0.5, 0, 1, 1)
        watching(line)
        stage.image = scene((0, 60, 90), (1, 240, 90))
        until(lambda: health(line, "station").counters["items"])
    assert quick_station.status().items == 1
    assert load_line_settings(quick_station.folder).camera[0].region == (0.5, 0, 1, 1)


def test_a_scan_names_the_item_on_the_bench_even_after_it_was_decided(quick_station, stage):
    with socket.create_server(("127.0.0.1", 0)) as server:
        scanner = {"source": f"tcp://127.0.0.1:{server.getsockname()[1]}", "window": 0.2}
        items, settings = [], LineSettings(scanner=scanner, belt={"mode": "bench"})
        with (
            Line(quick_station, settings, on_item=items.append, sources=[stage.source]) as line,
            server.accept()[0] as far,
        ):
            watching(line)
            stage.image = scene((0, 80, 90))
            until(lambda: items)
            far.sendall(b"NoRead\r\n" + GOODS[0].gtin[1:].encode() + b"\r\n")
            until(lambda: quick_station.item(items[0].id).label == GOODS[0].gtin)
            assert (quick_station.item(items[0].id).source, quick_station.items.changes()) == ("code", [])
            stage.image = scene((0, 80, 90), (1, 240, 90))
            until(lambda: len(items) == 2)
            far.sendall(GOODS[1].gtin.encode() + b"\r\n")
            until(lambda: health(line, "scanner 1").counters["ambiguous scans"])
    assert [product.label for product in quick_station.products.all()] == [GOODS[0].gtin]


def test_a_scan_in_time_is_the_items_code(quick_station, stage):
    with socket.create_server(("127.0.0.1", 0)) as server:
        scanner = {"source": f"tcp://127.0.0.1:{server.getsockname()[1]}", "window": 0.4}
        items, settings = [], LineSettings(scanner=scanner, belt={"still_seconds": 2})
        with (
            Line(quick_station, settings, on_item=items.append, sources=[stage.source]) as line,
            server.accept()[0] as far,
        ):
            watching(line)
            stage.image = scene((0, 80, 90))
            far.sendall(b"A-17\n")
            until(lambda: items)
    assert (items[0].label, items[0].source) == ("A-17", "code")


def test_the_plc_hears_unsure_for_a_sticker_on_another_product(quick_station, stage):
    world, port = MadeUp(quick_station.perceive(scene()).features.size), free_port()
    for name in ["tea", "milk", "rice"] * 5:
        quick_station.teach(world.views(name), name)
    with socket.create_server(("127.0.0.1", 0)) as server:
        scanner = {"source": f"tcp://127.0.0.1:{server.getsockname()[1]}", "window": 0.4}
        settings = LineSettings(scanner=scanner, modbus={"port": port, "deadline": 5}, belt={"mode": "bench"})
        items, plc = [], Plc(port)
        with (
            Line(quick_station, settings, on_item=items.append, sources=[stage.source]) as line,
            server.accept()[0] as far,
        ):
            watching(line)
            stage.image = scene((0, 160, 90))
            until(lambda: items)
            for sent in count(1):  # a scan counts for no item if a busy machine loses frames around it
                far.sendall(b"tea\n")
                if counted(line, sent)["paired scans"]:
                    break
            until(lambda: quick_station.item(items[0].id).disputed)
            plc.write(0, 7)
            result = plc.result()
    assert (result["outcome"], result["low"], result["confidence"]) == (Outcome.UNSURE, 0, 0)


def test_items_count_toward_the_order_that_the_plc_names(quick_station, stage):
    port, items = free_port(), []
    settings, plc = LineSettings(modbus={"port": port}, belt={"mode": "bench"}), Plc(port)
    quick_station.orders.open("7", "tea")
    with Line(quick_station, settings, on_item=items.append, sources=[stage.source]) as line:
        watching(line)
        plc.write(100, 0, 7)
        stage.image = scene((0, 160, 90))
        until(lambda: items)
        plc.write(102, 0, 7)
        until(lambda: quick_station.orders.get("7").closed)
    assert quick_station.orders.get("7").item_ids == (items[0].id,)


class Held(Thumbnails):
    def __init__(self):
        self.is_free = threading.Event()
        self.is_free.set()

    def encode(self, crop):
        self.is_free.wait()
        return super().encode(crop)


def test_when_the_station_is_stuck_items_are_skipped_and_the_plc_gets_no_other_items_result(tmp_path, stage):
    encoder, port = Held(), free_port()
    settings, plc = LineSettings(modbus={"port": port, "deadline": 3}, belt={"mode": "bench"}), Plc(port)
    with Station(tmp_path, encoder=encoder) as station, Line(station, settings, sources=[stage.source]) as line:
        watching(line)
        plc.write(0, 1)
        assert plc.result()["outcome"] == Outcome.NO_ITEM
        encoder.is_free.clear()
        try:
            stage.image = scene(*[(n % 6, 35 + 62 * (n % 5), 45 + 90 * (n // 5), 36, 50) for n in range(10)])
            until(lambda: health(line, "belt").counters["passes"] == 10)
            stage.image = scene()
            until(lambda: not line._watcher.lead.tracks)
            stage.image = scene((0, 160, 90))
            until(lambda: health(line, "belt").counters["passes"] == 11)
            plc.write(0, 2)
            assert plc.result()["outcome"] == Outcome.LATE
        finally:
            encoder.is_free.set()
        until(lambda: (counts := health(line, "station").counters)["items"] + counts["skipped items"] == 11)
        assert health(line, "station").counters["skipped items"] >= 4
        assert plc.read()["outcome"] == Outcome.LATE
        plc.write(0, 3)
        assert plc.result()["outcome"] == Outcome.UNSURE


def test_frames_that_are_not_taken_in_time_are_dropped_and_counted(quick_station, stage):
    with Line(quick_station, LineSettings(), sources=[stage.source]) as line, line._watcher._lock:
        until(lambda: health(line, "camera 1").counters["dropped frames"] > 5)
        assert len(line._watcher.feeds[0].frames) <= 6


def test_a_streams_backlog_is_skipped_and_one_that_lags_is_given_up():
    clock = LiveClock()
    burst = [clock.place(index / 30, 100 + index / 1000) for index in range(30)]
    assert burst == [None] * 30
    assert clock.place(1, 100.2) == pytest.approx(100.063, abs=0.002)  # when it was taken, not when it came
    assert clock.place(1.033, 101) is None
    with pytest.raises(DeviceError, match="later and later"):
        clock.place(1.066, 104)
    assert clock.place(0, 105) == 105  # the camera's clock has started again


def test_a_recording_that_cannot_be_used_is_an_error(quick_station):
    settings = LineSettings(belt={"find_by": "depth"})
    with (
        Line(quick_station, settings, sources=[recording([scene()] * 99)]) as line,
        pytest.raises(DeviceError, match="no depth"),
    ):
        until(lambda: line.wait(0.1))


def test_examples_from_photographs_serve_the_line_and_the_lines_serve_photographs(tmp_path):
    goods = [GOODS[0], GOODS[1], GOODS[3]]
    video = BeltVideo(4, seed=4, width=640, goods=goods, faces=["front"])

    def photograph(good, table):
        return scene((GOODS.index(good), 160, 90, 100, 152), belt=table)[:, 70:250]

    with Station(tmp_path / "taught", look_harder=True, max_views=1) as station:
        for good in goods:
            station.teach(photograph(good, (200, 170, 120)), good.sku)
        items = play(station, video)
    assert [item.candidates[0].label for item in items] == [ride.good.sku for ride in video.rides]
    assert min(item.confidence for item in items) > 1 / len(goods)

    with Station(tmp_path / "line", look_harder=True, max_views=1) as station:
        for item, ride in zip(play(station, video), video.rides, strict=True):
            station.correct(item.id, ride.good.sku)
        for good in {ride.good for ride in video.rides}:
            assert station.predict(photograph(good, (240, 240, 250))).candidates[0].label == good.sku
