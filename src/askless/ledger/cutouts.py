"""Features of examples as a scene would show them. They stand beside the examples' own, under other fingerprints."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, func, select

from askless.ledger import items
from askless.ledger.encodings import lacks
from askless.ledger.schema import AnyRow, evidence, features
from askless.ledger.schema import items as item_rows
from askless.records.views import Features

OF_A_PRODUCT = 12  # its latest examples. More add little, and each takes seconds


def lacking(db: Connection, fingerprint: str, hard_fingerprint: str | None, limit: int) -> Sequence[AnyRow]:
    """The `id` and `view_count` of examples that a person gave outside a scene. The products take turns."""
    rank = func.row_number().over(partition_by=evidence.c.product_id, order_by=evidence.c.number.desc())
    is_lacking = lacks(_beside(fingerprint))
    if hard_fingerprint:
        is_lacking |= lacks(_beside(hard_fingerprint)) & ~lacks(hard_fingerprint)
    examples = (
        select(item_rows.c.id, item_rows.c.view_count, is_lacking.label("is_lacking"), rank.label("rank"))
        .join_from(evidence, item_rows)
        .where(evidence.c.teaches.is_not(None), evidence.c.number == item_rows.c.standing)
        .where(
            evidence.c.source == "person", item_rows.c.scene_id.is_(None), item_rows.c.crop_bytes.is_distinct_from(0)
        )
        .subquery()
    )
    due = select(examples.c.id, examples.c.view_count).where(examples.c.is_lacking, examples.c.rank <= OF_A_PRODUCT)
    return db.execute(due.order_by(examples.c.rank).limit(limit)).all()


def put(db: Connection, item_id: str, vectors: Sequence[Features], fingerprint: str) -> None:
    db.execute(features.delete().where(features.c.item_id == item_id, features.c.fingerprint == _beside(fingerprint)))
    items.add_features(db, item_id, vectors, _beside(fingerprint))


def features_of(
    db: Connection, item_ids: Collection[str], fingerprint: str, hard_fingerprint: str | None
) -> dict[str, Features]:
    """As `items.joined_features`."""
    return items.joined_features(db, item_ids, _beside(fingerprint), hard_fingerprint and _beside(hard_fingerprint))


def _beside(fingerprint: str) -> str:
    return f"{fingerprint}, cut out"
