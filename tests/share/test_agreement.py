"""Seeded random shifts at three stations, with cuts, restarts and undos. They end in agreement, with no answer lost."""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest

from askless import CatalogueEntry, Not, NotAnItem, Station, check
from askless.errors import ConflictError, InputError, NotFoundError, ShareError
from askless.research.made_up import MadeUp
from askless.share.store import Store

NAMES = ["tea", "milk", "rice", "salt", "soap", "jam"]
REFUSALS = ConflictError, InputError, NotFoundError


class Shifts:
    def __init__(self, plant, seed, monkeypatch):
        self.plant, self.world, self.random = plant, MadeUp(48, seed), random.Random(seed)
        self.truth, self.done = {}, Counter()
        self.said = {}  # by change: the item that a person named in it
        self.deleted = set()  # items whose product a person deleted, knowing of them
        self.is_flaky = True
        for name in ("news", "append", "add_views", "views_of"):
            monkeypatch.setattr(Store, name, self._with_lost_replies(getattr(Store, name)))
        for name in "abc":
            plant.open(name)

    def _with_lost_replies(self, call):
        def flaky(*arguments):
            result = call(*arguments)
            if self.is_flaky and self.random.random() < 0.08:
                raise ShareError("The reply was lost.")
            return result

        return flaky

    def step(self):
        name = self.random.choice("abc")
        station = self.plant.stations[name]
        deeds = {self.observe: 6, self.speak: 8, self.edit: 3, self.undo: 3, self.redo: 1, Station.sync: 6}
        mishaps = {self.plant.cut: 1, self.plant.mend: 2, self.plant.open: 0.6}
        [chosen] = self.random.choices([*deeds, *mishaps], [*deeds.values(), *mishaps.values()])
        with suppress(ShareError, *REFUSALS):
            chosen(station if chosen in deeds else name)
            self.done[chosen.__name__] += 1

    def observe(self, station):
        name = self.random.choice(NAMES)
        code = f"#{name}" if self.random.random() < 0.25 else None
        self.truth[station.observe(self.world.views(name, 2, code=code)).id] = name

    def speak(self, station):
        name, choice = self.random.choice(NAMES), self.random.choice
        if (luck := self.random.random()) < 0.4 and (question := station.next_question(eager=True)):
            change = station.answer(question.id, self.truth[question.item_id])
        elif luck < 0.65 or not self.said:
            change = station.teach(self.world.views(name, 2), name)
            self.truth[change.item_id] = name
        else:  # of the first few items, so that people often speak of the same one
            reply = choice([name, name, name, Not(name), NotAnItem()])
            change = station.correct(choice(list(self.said.values())[:5]), reply)
        self.said[change.id] = change.item_id

    def edit(self, station):
        products, name, other = station.products, *self.random.sample(NAMES, 2)

        def delete():
            label = products.get(name).label
            self.deleted |= {item_id for item_id, it in self.items(station).items() if it and it[0] == label}
            products.delete(name)

        self.random.choice(
            [
                lambda: products.merge(name, other),
                lambda: products.merge(f"#{name}", name),
                lambda: products.rename(name, self.random.choice([other, "new", name.upper()])),
                lambda: products.rename("new", name),
                lambda: products.retire(name),
                lambda: products.restore(name),
                lambda: products.import_catalogue([CatalogueEntry(f"sku-{name}", name, (f"#{name}",))]),
                delete,
            ]
        )()

    def undo(self, station):
        if changes := station.items.changes(4):
            self.said.pop(station.undo(self.random.choice(changes).id).id, None)

    def redo(self, station):
        if changes := station.items.changes(3, undone=True):
            change = station.redo(self.random.choice(changes).id)
            if change.item_id:
                self.said[change.id] = change.item_id

    def items(self, station):
        """What people have made of each item that anyone has named."""
        found = dict.fromkeys(self.said.values())
        for item_id in found:
            with suppress(NotFoundError):
                if (item := station.item(item_id)).source == "person":
                    found[item_id] = item.label, item.is_item
        return found

    def end(self):
        self.is_flaky = False
        for name in "abc":
            self.plant.mend(name)
        self.plant.sync()
        self.plant.sync()


def catalogue(station):
    return [(each.id, each.label, each.name, each.codes, each.retired) for each in station.products.all()]


def standing(station, item_id):
    history = station.items.explain(item_id).history
    return [each for each in history if each.source == "person" and not each.retracted and each.reason != "reconciled"]


def model(station):
    """The lessons that it holds, the items that wait, and what it takes the last items for."""
    with station._engine.snapshot() as (_, memory):
        lessons = {(each.number, each.product) for some in memory._of_item.values() for each in some}
        waiting = {(each.item_id, each.product, each.doubt) for each in memory.backlog}
        return lessons, waiting, memory.labels, memory.risks


def predictions(station, shown):
    said = {name: station.predict(views) for name, views in shown.items()}
    return {
        (name, label): chance for name in said for label, chance in [*said[name].candidates, (None, said[name].novelty)]
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHARING_SEEDS", 2))))
def test_stations_agree_and_no_answer_is_lost(plant, monkeypatch, seed):
    shifts = Shifts(plant, seed, monkeypatch)
    for _ in range(170):
        shifts.step()
    shifts.end()
    assert all(shifts.done[deed] for deed in ("speak", "edit", "undo", "sync", "cut")), shifts.done
    plant.open("newcomer").sync()

    first, *_ = stations = list(plant.stations.values())
    shown = {name: shifts.world.views(name, 2) for name in [*NAMES, "stranger"]}
    for station in stations:
        assert catalogue(station) == catalogue(first)
        assert shifts.items(station) == shifts.items(first)
        assert station.fleet.status().unsent == 0
        assert check(station.folder).faults == ()
        for item_id, statements in Counter(shifts.said.values()).items():
            said = standing(station, item_id)
            assert len(said) == statements
            if [each.claim for each in said] == ["is"] and item_id not in shifts.deleted:
                assert station.item(item_id).source == "person"
        with Station(station.folder, read_only=True) as reopened:
            assert model(reopened) == model(station)
            assert predictions(reopened, shown) == pytest.approx(predictions(station, shown), abs=1e-4)
