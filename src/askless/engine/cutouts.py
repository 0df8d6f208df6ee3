"""Makes examples from whole photographs count in scenes, where every object is cut out and laid level."""

from collections.abc import Callable

import numpy as np

from askless.engine.engine import Engine
from askless.engine.hard_looks import HardLooks
from askless.ledger import cutouts, items
from askless.ledger.crops import crop_name, decode_crop, read_crop
from askless.records.views import Features, Pixels, Sighting, hard_features, unit

STEP = 100  # examples that one scene waits for
VIEWS = 3  # of one example
LATEST = 48  # examples of a product, among which the finder looks for an object's like


def catch_up(engine: Engine, hard_looks: HardLooks, cut_out: Callable[[Pixels], Sighting]) -> int:
    """Cut out some examples that lack it, outside the lock, and say how many. Each is stored as soon as it is made."""
    hard_fingerprint = engine.hard_fingerprint if hard_looks.prepare() else None
    with engine.database.read() as db:
        due = cutouts.lacking(db, engine.fingerprint, hard_fingerprint, STEP)
    made = 0
    for item_id, count in due:
        positions = range(0, count, -(-count // VIEWS))
        crops = (decode_crop(read_crop(engine.folder, crop_name(item_id, at))) for at in positions)
        if sightings := [cut_out(crop) for crop in crops if crop is not None]:
            if hard_fingerprint:
                hard_looks.look(sightings)
            _store(engine, item_id, sightings)
            made += 1
    return made


def _store(engine: Engine, item_id: str, sightings: list[Sighting]) -> None:
    hard = hard_features(sightings)
    with engine.transaction() as tx:
        if items.get_all(tx.db, [item_id]):  # or it has been deleted meanwhile
            cutouts.put(tx.db, item_id, [each.features for each in sightings], engine.fingerprint)
            if hard and engine.hard_fingerprint:
                cutouts.put(tx.db, item_id, hard, engine.hard_fingerprint)
            tx.refresh([item_id])


def known_looks(engine: Engine) -> Features | None:
    """The glances at each product's latest examples, as unit rows."""
    with engine.snapshot() as (_, memory):
        views = [
            memory.glance(lesson.features)
            for product in memory.products()
            for lesson in memory.examples(product)[-LATEST:]
        ]
    return unit(np.vstack(views)) if views else None
