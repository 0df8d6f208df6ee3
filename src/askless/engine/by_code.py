"""What an item's codes make of it, whenever they are read: as it passes, from a late scan, or after an edit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from askless.engine import naming, retain, settle, verdicts
from askless.engine.item_state import ItemState, read_state
from askless.engine.naming import Reading
from askless.engine.transaction import Transaction
from askless.learning.policy import Look, Ruling
from askless.ledger import items, products
from askless.records.codes import parse_code, spellings
from askless.records.learning import NOT_AN_ITEM


def rule(
    tx: Transaction, look: Look, readings: Sequence[Reading], expect: Sequence[str] | None, resembles: str | None
) -> tuple[Look, Ruling]:
    """`resembles` is what the model would have named. The look has no source if the codes name nothing for sure."""
    offered = _offered_to(tx, readings[0], expect)
    if len(readings) > 1 or not all(tx.memory.learner.is_strange(look.features, each) for each in offered):
        return replace(look, source=None, product=None), Ruling(doubt="conflict")
    look = replace(look, source="code", product=naming.product_for_code(tx, readings[0], resembles))
    return look, replace(tx.policy.rule(look, tx.memory), product=look.product)


def enter(
    tx: Transaction, state: ItemState, readings: Sequence[Reading], reason: str, **values: Any
) -> tuple[Look, Ruling]:
    """Of a stored item. `values` are further columns of the evidence."""
    look = settle.look_at(tx, state)
    resembles = state.product if state.source == "model" else tx.policy.would_name(look, tx.memory)
    look, ruling = rule(tx, look, readings, state.item.expect, resembles)
    tx.enter(state.item.id, look, ruling, "code", reason, **values)
    retain.keep_bounds(tx, ruling)
    return look, ruling


def readings_of(tx: Transaction, state: ItemState) -> list[Reading]:
    return naming.read_item_codes(tx.db, state.item.id, state.late_codes, tx.settings)


def adopt(tx: Transaction, state: ItemState, product: str) -> bool:
    """A person has named an item in conflict. A new code that was on offer to that product becomes its own."""
    if product == NOT_AN_ITEM or products.codes_of(tx.db, product) or len(readings := readings_of(tx, state)) != 1:
        return False
    code, made = readings[0].code, readings[0].product
    if product in _offered_to(tx, readings[0], state.item.expect):
        tx.editor.set_code(code.text, product)
    elif made and _is_only_a_code_of(tx, made, product) and not _is_listed(tx, readings[0], state.item.expect):
        tx.edit_product(made.id, means=product)
    else:
        return False
    tx.remark(f"with the code {code.text}")
    return True


def resolve_conflicts(tx: Transaction) -> None:
    """Products or codes have changed, so the items whose codes were in conflict may be so no longer."""
    if not items.has_conflicts(tx.db):  # which spares building the model
        return
    for waiting in [each for each in tx.memory.backlog if each.doubt == "conflict"]:
        if waiting.named:
            settle.settle(tx, review=[waiting.item_id])
            continue
        readings = readings_of(tx, state := read_state(tx.db, waiting.item_id))
        if len(readings) == 1 and readings[0].product:
            enter(tx, state, readings, "settled")


def _offered_to(tx: Transaction, reading: Reading, expect: Sequence[str] | None) -> list[str]:
    """The products on the pick list that have no code, and so may own a GTIN that no product has."""
    if reading.product or reading.code.kind != "gtin" or _is_listed(tx, reading, expect):
        return []
    expected = verdicts.expected_products(tx.db, expect or (), tx.settings, strict=False)
    return [each for each in expected if each and not products.codes_of(tx.db, each)]


def _is_listed(tx: Transaction, reading: Reading, expect: Sequence[str] | None) -> bool:
    """A pick list that names the code itself takes it for a product of its own."""
    return any(
        parse_code(text, region=tx.settings.region).text in spellings(reading.code.text) for text in expect or ()
    )


def _is_only_a_code_of(tx: Transaction, made: products.ProductRow, product: str) -> bool:
    """Whether a code made it on an item that looked like that product, and it has come to be nothing more."""
    resembled = products.by_id(tx.db, made.resembles) if made.resembles else None
    is_bare = made.state == "active" and not made.catalogued and not tx.memory.examples(made.id)
    return bool(is_bare and resembled and resembled.id == product)
