import random
import subprocess
import sys

import numpy as np
import pytest

from askless import Sighting, View
from askless.errors import InputError, NotFoundError
from askless.research.pillai import nearest_cluster


def by_text(station):
    return {word.text: word for word in station.words.all()}


def likely(chances):
    return {word for word, chance in chances.items() if chance > 0.5}


def test_an_empty_station_has_no_words(station, thing):
    assert station.describe(thing("red", "mug")) == {}
    assert station.find("a red mug") == ((), ("red", "mug"))
    assert station.words.all() == []
    assert station.words.heat_map().words == ()
    assert station.words.pictures() == {}
    assert station.next_question() is None


def test_a_word_works_from_its_first_use(station, thing):
    station.teach(thing("red", "mug"), description="mug")
    assert likely(station.describe(thing("red", "mug"))) == {"mug"}
    station.teach(thing("blue", "ball"), description="ball")
    assert likely(station.describe(thing("blue", "ball"))) == {"ball"}


def test_words_carry_over_to_a_new_combination(station, taught, thing):
    assert likely(station.describe(thing("yellow", "ring"))) == {"yellow", "ring"}


def test_each_word_chooses_its_sense_and_idle_words_are_pruned(station, thing):
    for number, (colour, shape) in enumerate(thing.kinds * 3):
        size, length = random.Random(number).choice([("big", 0.3), ("small", 0.06)])
        idle = "nice" if thing.random.random() < 0.4 else ""
        station.teach(thing(colour, shape, length), description=f"{idle} {size} {colour} {shape} object")
    words = by_text(station)
    for text, sense in {"red": "colour", "mug": "shape", "big": "size"}.items():
        assert words[text].depends_on[sense] > 0.9
        assert words[text].reliability > 0.9
    assert {text for text, word in words.items() if word.pruned} == {"nice", "object"}
    assert words["nice"].reliability < 0.4
    assert likely(station.describe(thing("red", "mug", 0.27))) == {"big", "red", "mug"}
    assert likely(station.describe(thing("red", "mug"))) >= {"red", "mug"}

    big, small, _ = ids = [
        station.observe(thing(*each)).id for each in [("red", "mug", 0.3), ("red", "mug", 0.06), ("blue", "box", 0.06)]
    ]
    found = station.find("the nice red mug, not the big one, with zigzags", among=ids)
    assert [match.item.id for match in found.matches[:2]] == [small, big]
    assert found.unknown == ("nice", "zigzags")


def test_find_takes_slips_and_plurals_and_passes_over_what_was_undone(station, taught, thing):
    change = station.teach(thing("green", "box"), "crate")
    station.undo(change.id)
    best, *others = station.find("greeen boxes", 100).matches
    assert best.item.id == taught["green", "box"]
    assert best.score > 0.8 > others[0].score
    assert len(others) == len(taught) - 1


def test_a_denial_outweighs_a_mention_and_contradictions_are_weighed(station, taught, thing):
    item = taught["red", "mug"]
    before = station.words.of_item(item)["red"]
    station.words.add(item, "not red")
    denied = station.words.of_item(item)["red"]
    station.words.add(item, "not red")
    assert station.words.of_item(item)["red"] < denied < 0.5 < before
    assert by_text(station)["red"].no == 2


def test_heat_map_and_pictures(station, taught):
    heat = station.words.heat_map(["red", "blue"])
    assert heat.colours == ("red", "yellow", "green", "blue")
    assert heat.items == (4, 3, 4, 4)
    assert np.round(heat.scores).tolist() == [[1, 0], [0, 0], [0, 0], [0, 1]]
    mugs = station.words.pictures(limit=4)["mug"]
    assert {each.item_id for each in mugs} == {item for kind, item in taught.items() if "mug" in kind}
    assert all(each.crop.is_file() for each in mugs)
    with pytest.raises(NotFoundError, match="teal"):
        station.words.pictures(["teal"])


def test_empty_huge_and_nonsense_descriptions_do_no_harm(station, taught, thing):
    probe = thing("yellow", "ring")
    before = station.describe(probe)
    for text in ["", " \n", "red " * 100_000, "a\x00b", 7]:
        with pytest.raises(InputError):
            station.teach(probe, description=text)
    for text in ["?!?", "it is the", "x" * 2000, "not"]:
        station.teach(probe, description=text)
    assert station.describe(probe) == before
    for text in ["asdf qwer", "'); DROP TABLE evidence; --", " ".join(f"z{number}q" for number in range(300))]:
        station.teach(thing(*thing.any_kind()), description=text)
    assert likely(station.describe(probe)) & set(before) == {"yellow", "ring"}
    assert station.find("blue ball").matches[0].item.id == taught["blue", "ball"]


def test_an_encoder_with_no_parts(open_station, thing):
    class Own:
        fingerprint = "own"

        def encode(self, crop):
            return np.append(crop.mean(axis=(0, 1)) / 255, 1).astype(np.float32)

    station = open_station(encoder=Own())
    for colour in ["red", "blue", "green"] * 2:
        station.teach(thing(colour, "mug").crop, description=colour)
    assert next(iter(station.describe(thing("blue", "box").crop))) == "blue"
    assert by_text(station)["blue"].depends_on == {"appearance": 1}


@pytest.mark.parametrize("method", ["paper-rgb", "paper-kernel"])
def test_the_papers_classifiers_learn_colours_but_no_shapes(taught, open_station, thing, method):
    station = open_station(read_only=True, word_method=method)
    assert likely(station.describe(thing("green", "mug"))) == {"green"}
    words = by_text(station)
    assert words["green"].reliability > 0.9 > words["mug"].reliability


def test_the_papers_cut_out_takes_the_nearer_depths(open_station):
    depth = np.full((60, 60), 1.0, np.float32)
    depth[20:40, 10:50], depth[0, :3], depth[50, 50] = 0.6, 0, 0.6
    assert np.argwhere(nearest_cluster(depth))[[0, -1]].tolist() == [[20, 10], [39, 49]]
    assert nearest_cluster(np.zeros((4, 4), np.float32)) is None
    seen = open_station(word_method="paper-rgb").perceive(View(np.full((60, 60, 3), 200, np.uint8), depth=depth))
    assert isinstance(seen, Sighting)
    assert seen.crop.shape == (24, 44, 3)


def test_a_station_of_names_never_loads_the_word_model(tmp_path):
    script = """if True:
        import sys
        from askless import Station
        from askless.research.made_up import MadeUp
        with Station(sys.argv[1]) as station:
            station.observe(MadeUp().views("tea"))
            station.undo(station.answer(station.next_question().id, "tea").id)
        print([name for name in sys.modules if name.startswith(("askless.words", "simplemma"))])
    """
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == "[]"


@pytest.mark.parametrize("seed", range(3))
def test_step_by_step_equals_rebuilding_and_undo_restores(station, open_station, thing, seed):
    luck, probes, items, kinds = random.Random(seed), [thing(*kind) for kind in thing.kinds[::5]], [], set()

    def text():
        return " ".join(luck.sample(["red", "blue", "mug", "mugs", "not", "yellow", "yelow", "ball", ",", "??"], 3))

    def state(of):
        return [of.describe(probe) for probe in probes], of.words.all()

    def act():
        if luck.random() < 0.6 and (question := station.next_question(eager=True)):
            kinds.add(question.kind)
            reply = luck.choice([True, False, None] if question.kind == "verify" else [text(), text(), None])
            return station.answer(question.id, reply, description=luck.choice([None, text()]))
        if luck.random() < 0.5:
            return station.words.add(luck.choice(items), text())
        return station.teach(thing(*thing.any_kind(), luck.choice([None, 0.1])), description=text())

    for step in range(30):
        items.append(station.observe(thing(*luck.choice(thing.kinds[:6]))).id)
        before, change = state(station), act()
        if step % 4 == 0:
            station.describe(probes[0])
            station.undo(change.id)
            assert state(station) == before
        elif step % 10 == 9:
            station.undo(luck.choice(station.items.changes()).id)
            assert state(station) == state(open_station(read_only=True))
    assert kinds == {"describe", "verify"}
