from askless import CatalogueEntry, Station
from askless.engine.engine import Engine
from askless.research.made_up import MadeUp


def test_orders_renames_and_catalogues_need_no_model(tmp_path, monkeypatch):
    world = MadeUp()
    with Station(tmp_path) as station:
        station.teach(world.views("tea"), "tea")
    with Station(tmp_path) as station:
        with monkeypatch.context() as patch:
            patch.delattr(Engine, "_rebuild")
            station.products.rename("tea", "chai")
            station.products.import_catalogue([CatalogueEntry("A-1", "Milk", ())])
            station.orders.open("order-1", {"chai": 1})
            assert station.orders.close("order-1").missing == {"chai": 1}
        assert station.predict(world.views("tea")).candidates[0].label == "chai"


def test_a_model_that_is_built_amid_an_undo_has_forgotten_the_lesson(tmp_path):
    world = MadeUp()
    with Station(tmp_path) as station:
        *_, last = (station.teach(world.views(name), name) for name in ("tea", "milk", "rice"))
    with Station(tmp_path) as station:
        station.undo(last.id)
        with station._engine.snapshot() as (_, memory):
            assert memory.taught_product(last.item_id) is None
        assert {each.label for each in station.predict(world.views("rice")).candidates} == {"tea", "milk"}
