import os
import shutil
import sys
from pathlib import Path
from threading import Event

import pytest
from PIL import Image

from askless import Station
from askless.cli.photos import Skipped
from askless.folders import overwritten
from askless.folders.overwritten import Keeper
from askless.folders.photos import find_items
from askless.folders.watch import FILE_SETTLE, FOLDER_SETTLE, STALL, Watcher


def layout(*paths, **options):
    found = find_items(list(map(Path, paths)), Skipped(), **options)
    return [[file.as_posix() for file in shots.files] for shots in found]


def test_items_and_views_come_in_natural_order_without_strays(photo):
    for name in ("10.JPG", "9.png", "a10/v.png", "a2/v10.png", "a2/V2.PNG", "a2/v.png", "._9.png", "__MACOSX/9.png"):
        photo(f"in/{name}")
    Path("in/.DS_Store").touch()
    Path("in/a2/notes.txt").touch()
    Station("in/station").close()
    photo("in/station/crops/a/1.jpg")
    views = ["in/a2/v.png", "in/a2/V2.PNG", "in/a2/v10.png"]
    assert layout("in") == [["in/9.png"], ["in/10.JPG"], views, ["in/a10/v.png"]]
    assert len(layout("in", each=True)) == 6


def test_a_picture_counts_once_wherever_it_lies_and_a_reused_name_counts_again(data, photo):
    photo("in/latest.png", 1)
    photo("in/item/1.png", 2)
    first = data("run", "st", "in")
    shutil.copytree("in", "copy", copy_function=shutil.copy)
    photo("copy/item/2.png", 2, take=1)
    again = data("run", "st", "copy")
    assert [(item["id"], item["repeat"]) for item in again] == [(item["id"], True) for item in first]
    photo("in/latest.png", 3)
    assert [item["repeat"] for item in data("run", "st", "in")] == [False, True]
    assert data("status", "st")[0]["items"] == 3


def test_items_that_share_only_their_first_view_are_two(data, photo):
    for thing in (1, 2):
        photo(f"in/{thing}/0.png")
        photo(f"in/{thing}/1.png", thing)
    assert [item["repeat"] for item in data("run", "st", "in")] == [False, False]


def test_broken_files_are_named_and_the_run_goes_on(data, photo):
    photo("in/b/2.png")
    Path("in/b/1.png").write_text("no image")
    Path("in/a.jpg").touch()
    *errors, item = data("run", "st", "in", code=3)
    assert [Path(line["path"]).name for line in errors] == ["a.jpg", "1.png"]
    assert item["views"] == 1


def test_views_that_are_not_wanted_are_not_decoded(data, photo):
    photo("in/a/1.png")
    Path("in/a/2.png").write_text("no image")
    Path("st").mkdir()
    Path("st/settings.toml").write_text("max_views = 1")
    assert [item["views"] for item in data("run", "st", "in")] == [1]


def test_resuming_after_ctrl_c_adds_nothing_twice(cli, data, photo, monkeypatch):
    for thing in range(3):
        photo(f"in/{thing}.png", thing)
    perceive = Station.perceive

    def interrupted(station, view):
        if view == Path("in/2.png"):
            raise KeyboardInterrupt
        return perceive(station, view)

    with monkeypatch.context() as patch:
        patch.setattr(Station, "perceive", interrupted)
        assert "2 new items" in cli("run", "st", "in", code=130).stdout
    assert [item["repeat"] for item in data("run", "st", "in")] == [True, True, False]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid such names")
def test_any_bytes_in_a_name_stay_text(cli, data, photo):
    path = photo(os.fsdecode(b"in/\xff\x1b[2J[bold]\xe8\x8c\xb6.png"))
    Path("in/loop").symlink_to(".")
    assert r"in/\udcff\x1b[2J[bold]茶.png" in cli("run", "st", "in").stdout
    assert [line["path"] for line in data("predict", "st", "in")] == [str(path)]


def test_a_pick_list_sets_the_exit_code_also_for_items_seen_before(cli, data, photo):
    assert data("run", "st", photo("in.png"), "--expect", "tea", code=4)[0]["verdict"] != "match"
    cli("items", "st", 1, "--correct", "coffee")
    assert data("run", "st", "in.png", "--expect", "Coffee")[0]["verdict"] == "match"
    assert data("run", "st", "in.png", "--expect", "tea", code=4)[0]["verdict"] == "mismatch"


@pytest.fixture
def poll():
    """The names that a watcher of `in` hands over after so many more seconds."""
    now = 0.0
    watcher = Watcher(
        lambda: find_items([Path("in")], Skipped()),
        is_known=lambda _: False,
        settle=None,
        max_pixels=10**6,
        clock=lambda: now,
    )

    def after(seconds):
        nonlocal now
        now += seconds
        return [shots.path.name for shots in watcher.poll()]

    return after


def test_watching_waits_for_a_stalled_writer(poll, photo):
    path = photo("in/a.png")
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    assert poll(0) == poll(FILE_SETTLE) == poll(STALL / 2) == []
    path.write_bytes(whole)
    assert [poll(0), poll(FILE_SETTLE), poll(100)] == [[], ["a.png"], []]
    path.write_bytes(b"broken for good")
    assert [poll(0), poll(FILE_SETTLE), poll(STALL)] == [[], [], ["a.png"]]


def test_watching_waits_until_a_folder_is_full(poll, photo):
    for name in ("1.png", "2.png", "3.png.part"):
        photo(f"in/item/{name}")
        assert poll(FOLDER_SETTLE / 2) == poll(FOLDER_SETTLE / 3) == []
    assert poll(FOLDER_SETTLE) == ["item"]


@pytest.fixture
def keeper():
    return Keeper(lambda: find_items([Path("in")], Skipped()), Skipped())


def test_watching_takes_each_picture_of_a_file_that_never_comes_to_rest(data, photo, monkeypatch):
    written, look, is_done = [], Keeper.look, Event()

    def camera_then_look(keeper):
        if len(written) < 6:
            written.append(photo("in/latest.png", len(written)).read_bytes())
        look(keeper)
        if len(written) == 6:
            is_done.set()

    def until_the_camera_is_done(watcher):
        assert is_done.wait(60)
        yield from watcher.poll()

    Path("in").mkdir()
    monkeypatch.setattr(Keeper, "look", camera_then_look)
    monkeypatch.setattr(Watcher, "__iter__", until_the_camera_is_done)
    taken = data("run", "st", "in", "--watch")
    assert [(Path(item["path"]), item["repeat"]) for item in taken] == [(Path("in/latest.png"), False)] * 5
    for thing in range(6):
        photo(f"again/{thing}.png", thing)
    assert [item["id"] for item in data("run", "st", "again") if item["repeat"]] == [item["id"] for item in taken]


def test_a_file_that_is_filled_bit_by_bit_was_not_overwritten(keeper, photo):
    path = photo("in/a.png")
    whole = path.read_bytes()
    for part in (b"", whole[:50], whole[:90].ljust(len(whole) + 1, b"\0"), whole):
        path.write_bytes(part)
        keeper.look()
    assert list(keeper.copies()) == []


def test_pictures_that_there_is_no_room_to_keep_are_counted_aloud(keeper, monkeypatch, capsys):
    monkeypatch.setattr(overwritten, "MAX_BYTES", 25)
    Path("in").mkdir()
    for number in range(1, 6):
        Path("in/latest.png").write_bytes(bytes([number]) * (10 + number))
        keeper.look()
    assert [copy.files[0].read_bytes()[0] for copy in keeper.copies()] == [1, 2]
    assert "Pictures lost: 2" in capsys.readouterr().err


def test_a_folder_that_gained_pictures_since_it_was_run_is_no_match(cli, data, photo):
    photo("in/item/1.png", 1)
    cli("run", "st", "in")
    cli("items", "st", 1, "--correct", "tea")
    photo("in/item/2.png", 2)
    assert data("run", "st", "in", "--expect", "tea", code=4)[0]["verdict"] == "unsure"


def test_an_endless_strip_is_skipped(data, photo):
    photo("in/b.png")
    Image.new("L", (100_000, 1)).save("in/a.png")
    error, item = data("run", "st", "in", code=3)
    assert ("100000 x 1" in error["error"], item["views"]) == (True, 1)
