"""A camera that learns what it sees, and asks you as little as possible."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from askless.errors import AsklessError
from askless.records.codes import CatalogueEntry
from askless.records.history import Change, Event, Status
from askless.records.items import Candidate, Item, Prediction
from askless.records.products import Product
from askless.records.questions import Not, NotAnItem, Question
from askless.records.scenes import Order, Scene
from askless.records.views import Intrinsics, Sighting, View

if TYPE_CHECKING:
    from askless.archive.backup import backup, restore
    from askless.archive.check import check
    from askless.archive.coco import export_scenes
    from askless.archive.export import export_decisions, export_images
    from askless.archive.salvage import salvage
    from askless.catalogue import read_catalogue
    from askless.catalogue.pick_files import read_orders
    from askless.station.inspection import Inspection
    from askless.station.reencoding import reencode
    from askless.station.station import Station

__all__ = [
    "AsklessError",
    "Candidate",
    "CatalogueEntry",
    "Change",
    "Event",
    "Inspection",
    "Intrinsics",
    "Item",
    "Not",
    "NotAnItem",
    "Order",
    "Prediction",
    "Product",
    "Question",
    "Scene",
    "Sighting",
    "Station",
    "Status",
    "View",
    "backup",
    "check",
    "export_decisions",
    "export_images",
    "export_scenes",
    "read_catalogue",
    "read_orders",
    "reencode",
    "restore",
    "salvage",
]

# Imported at first use, so that `askless --help` is quick.
_HEAVY = {
    "Inspection": "station.inspection",
    "Station": "station.station",
    "backup": "archive.backup",
    "check": "archive.check",
    "export_decisions": "archive.export",
    "export_images": "archive.export",
    "export_scenes": "archive.coco",
    "read_catalogue": "catalogue",
    "read_orders": "catalogue.pick_files",
    "reencode": "station.reencoding",
    "restore": "archive.backup",
    "salvage": "archive.salvage",
}


def __getattr__(name: str) -> Any:
    if name not in _HEAVY:
        raise AttributeError(f"module 'askless' has no attribute {name!r}")
    return getattr(import_module(f"askless.{_HEAVY[name]}"), name)
