"""Through both real encoders."""

import logging
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from line_tools import until
from PIL import Image
from toys import picture

from askless import CatalogueEntry, View
from askless.errors import ImageError
from askless.perception.encoder import SiglipEncoder

SIGLIP = np.load(Path(__file__).parents[1] / "perception/siglip2_reference.npz")


def test_the_command_line_looks_harder_by_default(tmp_path):
    Image.fromarray(picture(1)).save(tmp_path / "a.png")
    subprocess.run(
        [sys.executable, "-m", "askless", "teach", "st", "a.png", "--label", "tea"], cwd=tmp_path, check=True
    )
    with closing(sqlite3.connect(tmp_path / "st/station.db")) as db:
        assert (SiglipEncoder().fingerprint,) in db.execute("SELECT fingerprint FROM features").fetchall()


@pytest.fixture
def open_station(open_station):
    return lambda **settings: open_station(**{"look_harder": True} | settings)


def had_hard_look(sighting):
    return sighting.hard.features is not None


def test_it_looks_harder_only_where_the_glance_is_in_doubt(station):
    for thing in (1, 2, 3):
        station.teach(picture(thing), str(thing))
    plain, strange = station.perceive(picture(1, 1)), station.perceive(picture(7))
    assert [station.observe(each).label for each in (plain, strange)] == ["1", None]
    assert (had_hard_look(plain), had_hard_look(strange)) == (False, True)


def test_a_station_that_learns_from_its_own_camera_and_does_well_never_looks_harder(station):
    seen = [station.perceive(View(picture(thing, take), code=str(thing))) for take in range(2) for thing in (1, 2, 3)]
    seen.append(station.perceive(picture(7)))
    assert [station.observe(each).label for each in seen] == [*"123123", None]
    assert not any(map(had_hard_look, seen))


def test_a_caller_with_no_time_gets_the_glance_while_the_model_loads_beside_it(open_station):
    open_station().teach(picture(1), "tea")
    station, asked = open_station(), []

    def has_time(seconds):
        asked.append(seconds)
        return False

    def look():
        station.begin(has_time=has_time).pull(seen := station.perceive(picture(7))).finish()
        assert not had_hard_look(seen)
        time.sleep(0.2)
        return asked[-1] < float("inf")

    until(look)
    assert asked[0] == float("inf")


def test_earlier_examples_gain_their_hard_look_from_their_crops_and_nothing_else_changes(open_station):
    old = open_station(look_harder=False, detail="fine")
    changes = [old.teach(picture(thing), str(thing)) for thing in (1, 2, 3)]
    old.items.crops(changes[2].item_id)[0].write_bytes(b"damaged")
    before = old.items.changes(), old.status(), old.products.all()
    station = open_station()
    assert (station.catch_up(), station.catch_up()) == (True, False)
    assert (station.items.changes(), station.status(), station.products.all()) == before
    seen = station.perceive((0.5 * picture(2)).astype(np.uint8)[::-1])
    guess = open_station(read_only=True).predict(seen).candidates[0]
    assert (had_hard_look(seen), guess.label) == (True, "2")


def test_a_passing_item_waits_for_one_earlier_example_and_not_for_all(open_station, monkeypatch):
    old, looks, real = open_station(look_harder=False), [], SiglipEncoder.encode
    for thing in range(12):
        old.teach(picture(thing), str(thing))
    monkeypatch.setattr(SiglipEncoder, "encode", lambda encoder, crop: looks.append(crop) or real(encoder, crop))
    open_station().observe(picture(20))
    assert len(looks) == 1


def test_without_the_weights_it_works_from_the_glance_and_says_so(open_station, tmp_path, caplog):
    station = open_station(hard_weights=tmp_path)
    with caplog.at_level(logging.WARNING):
        for thing in (1, 2):
            station.teach(picture(thing), str(thing))
    assert station.observe(picture(1, 1)).label == "1"
    assert "cannot look harder" in open_station(read_only=True).status().hard_look_fault
    assert len(caplog.records) == 1
    station = open_station()
    station.observe(picture(7))
    assert station.status().hard_look_fault is None


def test_names_alone_give_suggestions_but_no_labels(open_station, monkeypatch):
    read, real = {}, SiglipEncoder.read

    def noted(encoder, names):
        read.update(zip(names, real(encoder, names), strict=True))
        return map(read.get, names)

    monkeypatch.setattr(SiglipEncoder, "read", noted)
    station, names = open_station(read_names=True), ["Crème fraîche 200 g", "A red square", "A green square"]
    station.products.import_catalogue([CatalogueEntry(f"P-{at}", name) for at, name in enumerate(names)])
    for label, colour in (("P-1", (220, 20, 20)), ("P-2", (20, 180, 20))):
        square = np.full((96, 96, 3), 255, np.uint8)
        square[20:76, 20:76] = colour
        item = station.observe(square)
        assert (item.label, item.candidates[0].label) == (None, label)
        assert station.next_question(by=label).suggestions[0] in ("P-1", "P-2")
    reference = SIGLIP["text"].astype(np.float32)
    assert read[names[0]] @ reference / np.linalg.norm(reference) > 0.9999
    read.clear()
    assert open_station(read_names=True).predict(square).candidates[0].label == "P-2"
    assert not read


def test_a_box_takes_that_part_of_the_picture(station):
    view = View(np.hstack([picture(1), picture(2)]), box=(64, -3, 500, 64))
    assert np.array_equal(station.perceive(view).crop, picture(2))
    for box in ((200, 0, 300, 64), (9, 9, 9, 20), (1, 2, 3), "1234", (0, 0, float("nan"), 9)):
        with pytest.raises(ImageError, match="box"):
            station.perceive(replace(view, box=box))
