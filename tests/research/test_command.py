"""`askless replay`, with the example's quick encoder."""

import csv
import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import own_parts
import pytest
from PIL import Image
from typer.testing import CliRunner

from askless import Station, View
from askless.cli.app import app
from askless.research import methods
from askless.research.layouts import read_names
from askless.research.scenarios import SCENARIOS

ROOT = Path(__file__).parents[2]
COLOURS = {"red": (220, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 220)}


@pytest.fixture(autouse=True)
def _beside_the_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if not each.endswith("examples")])
    monkeypatch.delitem(sys.modules, "own_parts", raising=False)
    shutil.copy(ROOT / "examples" / "own_parts.py", tmp_path)


@pytest.fixture
def _no_plots(monkeypatch):
    """They take a second to draw."""
    monkeypatch.setattr("askless.research.report.PLOTS", ())


def cli(*arguments, code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def replay(*arguments, code=0):
    return cli("replay", "--encoder", "own_parts:Thumbnail", "--points", 2, *arguments, code=code)


def rows():
    return list(csv.DictReader(Path("replay/results.csv").read_text("utf-8").splitlines()))


def picture(colour, seed, path=None):
    noise = np.random.default_rng([seed, *COLOURS[colour]]).integers(-25, 25, (8, 8, 3))
    image = Image.fromarray((COLOURS[colour] + noise).astype(np.uint8)).resize((32, 32))
    if path:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        image.save(path)
    return image


@pytest.fixture
def photos():
    for colour in COLOURS:
        for number in range(10):
            picture(colour, number, f"R&D photos/{colour}/IMG_{number}.png")
    return Path("R&D photos")


def test_policies_and_seeds_give_a_table_and_one_page(photos):
    output = replay(photos, "--policy", "own_parts:AskWhenUnsure", "--policy", "random", "--seeds", 2)
    assert re.search(r"steady +random +24 +24 +100\.0%", output)
    expected = [
        (policy, seed, items)
        for policy in ("own_parts:AskWhenUnsure", "random")
        for seed in "01"
        for items in ("12", "24")
    ]
    assert [(row["policy"], row["seed"], row["items"]) for row in rows()] == expected
    assert json.loads(rows()[0]["settings"])["settings"]["max_error"] == 0.01
    assert json.loads(rows()[0]["versions"])["numpy"] == np.__version__
    page = Path("replay/report.html").read_text("utf-8")
    assert ("Replay of R&amp;D photos" in page, page.count("<svg")) == (True, 4)
    assert not re.search(r'<script|<link|\bsrc=|href="[^#]|url\([^#]', page)


@pytest.mark.usefixtures("_no_plots")
def test_a_run_is_recalled_until_its_pictures_settings_or_code_change(photos):
    def runs(*more):
        replay(photos, "--items", 4, *more)
        return {path: path.stat().st_mtime_ns for path in Path("replay/runs").iterdir()}

    first = runs()
    assert runs() == first
    next(iter(first)).write_text('{"trial": ["ask')  # as after a power cut
    assert runs().keys() == first.keys()
    picture("red", 99, photos / "red" / "IMG_0.png")
    with Path("own_parts.py").open("a") as file:
        assert len(runs()) == 2
        file.write("# edited\n")
    assert len(runs()) == 3


@pytest.mark.usefixtures("_no_plots")
def test_pictures_are_encoded_once_unless_the_encoder_is_edited(photos):
    counting = "from own_parts import *\nseen = []\nclass Encoder(Thumbnail):\n"
    Path("counting.py").write_text(
        counting + "    def encode(self, crop): return seen.append(1) or super().encode(crop)"
    )
    cli("replay", photos, "--encoder", "counting:Encoder", "--points", 1)
    cli("replay", photos, "--encoder", "counting:Encoder", "--points", 1, "--set", "max_error=0.1")
    assert (len(sys.modules["counting"].seen), len(list(Path("replay/runs").iterdir()))) == (30, 2)
    Path("counting.py").write_text(counting + "    pass")
    cli("replay", photos, "--encoder", "counting:Encoder", "--points", 1)
    assert len(sys.modules.pop("counting").seen) == 60


def test_each_layout_gives_its_items():
    for name in ("plain/a/IMG_1", "plain/a/IMG_2", "plain/b/box/10", "plain/b/box/2", "plain/b/.hidden", "plain/stray"):
        picture("red", 0, f"{name}.png")
    for name in ("stream/a/s_1_10", "stream/a/s_1_5", "stream/a/s_2_5", "stream/b/x", "stream/b/y", "test/a/s_7"):
        picture("red", 0, f"sweeps/{name}.png")
    skipped = []
    plain, sweeps = (read_names(Path(name), lambda path, _: skipped.append(path)).shift for name in ("plain", "sweeps"))
    found = [
        [(item.label, *(path.stem for path in item.views)) for item in part]
        for part in (plain.stream, sweeps.stream, sweeps.tests)
    ]
    assert found == [
        [("a", "IMG_1"), ("a", "IMG_2"), ("b", "2", "10")],
        [("a", "s_1_5", "s_1_10"), ("a", "s_2_5"), ("b", "x"), ("b", "y")],
        [("a", "s_7")],
    ]
    assert skipped == [Path("plain/stray.png")]


@pytest.mark.usefixtures("_no_plots")
def test_a_line_records_a_folder_that_can_be_replayed():
    names = {"red": '=red, 5"', "green": "../green", "blue": "blå"}
    with Station("line", encoder=own_parts.Thumbnail(), learner=own_parts.NearestExample(), sweep_share=1) as station:
        for number, colour in enumerate(list(COLOURS) * 10):
            code = names[colour] if number < 15 else None
            item = station.observe([picture(colour, number), View(picture(colour, 100 + number), code=code)])
            if 15 <= number < 21:
                station.correct(item.id, names[colour])
            station.words.add(item.id, f"a {colour} thing")
    cli("export", "line", "shift")
    stream = read_names(Path("shift"), None).shift.stream
    assert [(item.label, len(item.views), item.coded) for item in stream] == [
        (label, 2, number < 15) for number, label in enumerate(list(names.values()) * 7)
    ]
    assert "Left out 9 items" in replay("shift")
    assert (rows()[-1]["scenario"], rows()[-1]["items"], rows()[-1]["accuracy"]) == ("recorded", "18", "1.0")

    replay("shift", "--words", "--policy", "manual", "--items", 12)
    assert (rows()[-1]["descriptions"], rows()[-1]["precision"]) == ("12", "1.0")


def test_words_are_tested_on_objects_that_were_never_shown():
    things = [(f"{colour}_{number}", colour) for colour in COLOURS for number in range(4)]
    for seed, (name, colour) in enumerate(things):
        picture(colour, seed, f"words/images/{name}/1.png")
        picture(colour, 50 + seed, f"words/images/{name}/2.png")
    Path("words/descriptions.csv").write_text(
        "object,text\n" + "".join(f"{name},It is {said}\n" for name, said in things)
    )
    Path("words/truth.csv").write_text("object,words\n" + "".join(f"{name},{said} square\n" for name, said in things))
    replay("words", "--policy", "manual", "--policy", "pillai")
    manual, interactive = rows()[1::2]
    assert (manual["items"], manual["descriptions"], manual["precision"]) == ("18", "18", "1.0")
    assert int(interactive["descriptions"]) < 18 <= int(interactive["answers"])


@pytest.mark.usefixtures("_no_plots")
def test_a_broken_picture_is_named_and_left_out(photos):
    (photos / "red" / "IMG_0.png").write_bytes(b"")
    assert "IMG_0.png is empty" in replay(photos, code=3)
    assert rows()[-1]["items"] == "23"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--policy", "suzki"], "Use one of: askless, suzuki"),
        (["--policy", "own_parts:Missing"], "Cannot load 'own_parts:Missing'"),
        (["--scenario", "rain"], "no scenario 'rain'"),
        (["--learner", "svm"], "no learner 'svm'"),
        (["--set", "max_eror=0.1"], "Did you mean `max_error`"),
        (["--set", "max_error"], "NAME=VALUE"),
        (["--set", "seed=3"], "chooses the setting `seed` itself"),
        (["--words"], "must hold descriptions.csv"),
        (["--out", "R&D photos/out"], "among the pictures"),
    ],
)
def test_a_mistake_is_refused_before_any_work(photos, arguments, cause):
    assert cause in replay(photos, *arguments, code=2)
    assert not Path("replay").exists()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.jpg;4,00638E+12;code", "has rounded the label"),
        ("a.jpg;milk;persn", "not 'persn'"),
        (";milk;code", "no file"),
    ],
)
def test_damaged_metadata_is_refused(photos, row, cause):
    (photos / "metadata.csv").write_text(f"File name;Label;Source\n{row}\n", "utf-8-sig")
    assert cause in replay(photos, code=2)


def test_a_folder_with_one_product_is_refused(photos):
    assert "two products or more" in replay(photos / "red", code=2)


def test_the_help_and_the_manual_name_every_choice():
    text, manual = cli("replay", "--help"), (ROOT / "docs" / "research.md").read_text("utf-8")
    for name in (*methods.METHODS, *methods.WORD_METHODS, *methods.LEARNERS, *SCENARIOS):
        assert name in text
        assert f"`{name}`" in manual
