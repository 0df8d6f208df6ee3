import itertools
import shutil
from pathlib import Path

import pytest
from toys import Blocks, sighting

from askless import Station
from askless.folders.filenames import match_names


def examples(data):
    return {product["label"]: product["examples"] for product in data("products", "st")[0]}


def test_folders_are_taught_once_and_undone_together(cli, data, photo):
    photo("in/Oat milk/a.png", 1)
    photo("in/Oat milk/more/b.png", 1, take=1)
    photo("in/[red]茶/a.png", 2)
    assert "[red]茶" in cli("teach", "st", "in").stdout
    assert data("teach", "st", "in")[0]["repeats"] == 3
    assert examples(data) == {"Oat milk": 2, "[red]茶": 1}
    assert data("predict", "st", photo("new.png", 2, take=5))[0]["candidates"][0]["label"] == "[red]茶"
    cli("undo", "st")
    assert not any(examples(data).values())
    cli("teach", "st", "in")
    assert examples(data) == {"Oat milk": 2, "[red]茶": 1}


def test_a_dry_run_lists_the_unmatched_and_makes_no_station(data, photo):
    photo("in/4006381333931_2.jpg")
    unmatched = photo("in/IMG_0001.jpg")
    (plan,) = data("teach", "st", "in", "--dry-run", code=3)
    assert plan["products"] == [{"label": "04006381333931", "photographs": 1, "new": True}]
    assert plan["unmatched"] == [str(unmatched)]
    assert not Path("st").exists()


def test_a_photograph_has_one_label_until_its_product_is_deleted(cli, data, photo):
    cli("teach", "st", photo("a.png"), "--label", "../tea", "--studio")
    assert data("products", "st", "../tea")[0]["readiness"] == "studio"
    assert "already taught as '../tea'" in cli("teach", "st", "a.png", "--label", "coffee", code=3).stderr
    cli("products", "st", "../tea", "--delete")
    cli("teach", "st", "a.png", "--label", "coffee")
    assert examples(data) == {"coffee": 1}


@pytest.mark.parametrize(
    ("stem", "label"),
    [
        ("a-17", "A-17"),
        ("A-17_2", "A-17"),
        ("A-17_Front (2)", "A-17"),
        ("A-18_2", None),
        ("A-500", None),
        ("A_chocolate", None),
        ("4006381333931_anything", "04006381333931"),
        ("4006381333932", None),
        ("20240107_120000", None),  # a date with a valid check digit
    ],
)
def test_file_names(stem, label):
    file = Path(f"{stem}.jpg")
    assert match_names([file], {"a": "A", "a-17": "A-17", "A": "A", "A-17": "A-17"}.get, None) == {file: label}


def test_frame_numbers_make_no_products():
    files = [Path(f"{1704067200000 + frame}.jpg") for frame in range(30)]
    assert not any(match_names(files, lambda _: None, None).values())


def test_a_catalogue_asks_first_and_then_names_files(cli, data, photo):
    Path("list.csv").write_text("Range 2027\nNr;Text;EAN\nA-17;Tea;4006381333931\n")
    command = "catalogue", "st", "list.csv", "--sku", "Nr", "--name", "Text"
    assert "1 new product" in cli(*command, "--dry-run").stdout
    cli(*command, typed="n\n", code=2)
    cli(*command, "--json", code=2)
    assert not Path("st").exists()
    cli(*command, typed="y\n")
    columns = {"sku": "Nr", "name": "Text", "codes": ["EAN"], "variants": [], "ignored": []}
    assert data(*command, "--yes") == [{"steps": [], "unchanged": 1, "change": None, "columns": columns, "notes": []}]
    photo("in/front/a-17_1.png", 1)
    photo("in/4006381333931.png", 1, take=1)
    cli("teach", "st", "in", "--by-name")
    assert examples(data) == {"A-17": 2}


def test_an_export_teaches_neither_the_models_labels_nor_what_the_station_has(cli, data):
    with Station("st", encoder=Blocks(), audit_share=0) as station:
        for take, (thing, label) in itertools.product(range(3), enumerate(["tea/green", "milk", "rice"])):
            station.correct(station.observe([sighting(thing, take)]).id, label)
        station.observe([sighting(5, code="C-5")])
        assert station.observe([sighting(0, take=9)]).source == "model"
    Path("st/settings.toml").write_text('encoder = "toys:Blocks"')
    shutil.copytree("st", "other", ignore=lambda _, names: set(names) - {"settings.toml"})
    cli("export", "st", "out")
    [again] = data("teach", "st", "out")
    assert (again["products"], again["repeats"], again["guesses"]) == ([], 10, 1)
    assert "Left out 1 that neither a code nor a person had named" in cli("teach", "other", "out").stdout
    taught = {product["label"]: product["examples"] for product in data("products", "other")[0]}
    assert taught == {"C-5": 1, "milk": 3, "rice": 3, "tea/green": 3}
    assert data("teach", "other", "out")[0]["repeats"] == 10


def test_another_data_sets_table_is_not_taken_for_an_exports(cli, data, photo):
    photo("in/tea/a.png")
    Path("in/metadata.csv").write_text("file_name,text\ntea/a.png,A cup")
    cli("teach", "st", "in")
    assert examples(data) == {"tea": 1}
