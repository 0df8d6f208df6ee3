"""Items, their views and their features."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, func, select, true

from askless.errors import NotFoundError
from askless.ledger.schema import AnyRow, features, items, products, views
from askless.records.learning import Trace
from askless.records.views import Features, Sighting

ItemRow = AnyRow
STORED = np.dtype("<f2")
has_passed = items.c.origin + "" == "camera"  # the + keeps SQLite from choosing the index on origin over a better one

_INSERT, _INSERT_VIEWS, _INSERT_FEATURES = items.insert(), views.insert(), features.insert()
_UPDATE = items.update().where(items.c.id == bindparam("item"))
_BY_IDS = select(items).where(items.c.id.in_(bindparam("ids", expanding=True)))
_BY_KEY = select(items.c.id).where(items.c.key == bindparam("key"))
_FEATURES = (
    select(features.c.item_id, features.c.fingerprint != bindparam("glance"), features.c.vector)
    .where(features.c.item_id.in_(bindparam("ids", expanding=True)))
    .where((features.c.fingerprint == bindparam("glance")) | (features.c.fingerprint == bindparam("hard")))
    .order_by(features.c.item_id, features.c.position)
)
_WITH_DIGEST = (
    select(items.c.check_of).where(items.c.digest == bindparam("digest")).order_by(items.c.check_of.desc()).limit(1)
)
_newest_first = items.c.number.desc()
_meant = select(products.c.id).where(products.c.means == bindparam("product"))
_NAMED_BY_MODEL = (
    select(items.c.id)
    .where(items.c.product_id.in_(_meant), items.c.source == "model")
    .order_by(_newest_first)
    .limit(bindparam("most"))
)


def as_stored(vectors: Sequence[Features]) -> Features:
    """Rounded as the ledger rounds them, so that a running model and a rebuilt one see the same numbers."""
    return np.array(vectors, STORED).astype(np.float32)


def pack_trace(trace: Trace | None) -> bytes | None:
    return None if trace is None else trace.astype("<f8").tobytes()


def unpack_trace(packed: bytes | None) -> Trace | None:
    return np.frombuffer(packed, "<f8") if packed else None


def add(db: Connection, item_id: str, sightings: Sequence[Sighting], fingerprint: str, **values: Any) -> None:
    codes = list(dict.fromkeys(code.text for sighting in sightings for code in sighting.codes))
    db.execute(
        _INSERT, {"id": item_id, "view_count": len(sightings), "codes": codes or None, "waiting": False, **values}
    )
    places = [({"item_id": item_id, "position": position}, seen) for position, seen in enumerate(sightings)]
    db.execute(
        _INSERT_VIEWS,
        [at | {"pose": s.pose, "time": s.time, "codes": s.codes or None, "extent": s.extent} for at, s in places],
    )
    add_features(db, item_id, [seen.features for seen in sightings], fingerprint)


def add_features(db: Connection, item_id: str, vectors: Sequence[Features], fingerprint: str) -> None:
    row = {"item_id": item_id, "fingerprint": fingerprint}
    stored = [vector.astype(STORED).tobytes() for vector in vectors]
    db.execute(_INSERT_FEATURES, [row | {"position": place, "vector": each} for place, each in enumerate(stored)])


def update(db: Connection, item_id: str, **values: Any) -> None:
    db.execute(_UPDATE, {"item": item_id, **values})


def get(db: Connection, item_id: str) -> ItemRow:
    if row := db.execute(_BY_IDS, {"ids": [item_id]}).first():
        return row
    raise NotFoundError(f"There is no item {item_id!r}.")


def get_all(db: Connection, item_ids: Collection[str]) -> list[ItemRow]:
    return sorted(db.execute(_BY_IDS, {"ids": list(item_ids)}), key=lambda row: row.number)


def id_of_key(db: Connection, key: str) -> str | None:
    return db.execute(_BY_KEY, {"key": key}).scalar()


def features_of(db: Connection, item_ids: Collection[str], fingerprint: str) -> dict[str, Features]:
    return joined_features(db, item_ids, fingerprint, None)


def joined_features(
    db: Connection, item_ids: Collection[str], fingerprint: str, hard_fingerprint: str | None
) -> dict[str, Features]:
    """In each view's row, the hard look's features follow the glance's, for the items that have them."""
    looks: tuple[dict[str, list[bytes]], ...] = defaultdict(list), defaultdict(list)
    wanted = {"ids": list(item_ids), "glance": fingerprint, "hard": hard_fingerprint}
    for item_id, is_hard, vector in db.execute(_FEATURES, wanted).all():
        looks[is_hard][item_id].append(vector)
    joined, (glances, hard) = {}, looks
    for item_id, rows in glances.items():
        parts = chain(*zip(rows, hard[item_id], strict=True)) if item_id in hard else rows
        joined[item_id] = np.frombuffer(b"".join(parts), STORED).reshape(len(rows), -1).astype(np.float32)
    return joined


def digest_of(view: Features) -> int:
    return int.from_bytes(hashlib.blake2b(view.astype(STORED).tobytes(), digest_size=8).digest(), signed=True)


def with_digest(db: Connection, digest: int) -> tuple[bool, bool]:
    """Whether this very picture has passed before, and whether it was a check."""
    row = db.execute(_WITH_DIGEST, {"digest": digest}).first()
    return row is not None, row is not None and row.check_of is not None


def views_of(db: Connection, item_id: str) -> Sequence[AnyRow]:
    return db.execute(select(views).where(views.c.item_id == item_id).order_by(views.c.position)).all()


def last_number(db: Connection) -> int:
    return db.scalar(select(func.max(items.c.number))) or 0


def waiting(db: Connection) -> Sequence[str]:
    return db.scalars(select(items.c.id).where(items.c.waiting == true()).order_by(items.c.number)).all()


def has_conflicts(db: Connection) -> bool:
    return db.scalar(select(items.c.id).where(items.c.waiting == true(), items.c.doubt == "conflict")) is not None


def last_passed(db: Connection, count: int) -> Sequence[ItemRow]:
    """Oldest first."""
    return db.execute(select(items).where(has_passed).order_by(_newest_first).limit(count)).all()[::-1]


def last_checked(db: Connection, count: int) -> Sequence[str]:
    return db.scalars(
        select(items.c.id).where(items.c.check_of.is_not(None)).order_by(_newest_first).limit(count)
    ).all()


def named_by_model(db: Connection, product_id: str, count: int) -> Sequence[str]:
    """Newest first."""
    return db.scalars(_NAMED_BY_MODEL, {"product": product_id, "most": count}).all()


def passed_as(db: Connection, product_id: str) -> Sequence[str]:
    """Those that passed the camera, and whose label is this very product's. Oldest first."""
    query = select(items.c.id).where(items.c.product_id == product_id, has_passed)
    return db.scalars(query.order_by(items.c.number)).all()
