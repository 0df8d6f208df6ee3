"""Every write to products and codes goes through here, which notes the rows before and after for undo and redo."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, bindparam, exists, select
from sqlalchemy.exc import IntegrityError

from askless.errors import ConflictError
from askless.ledger.products import DELETED, named
from askless.ledger.schema import AnyRow, changes, codes, edits, evidence, items, new_id, products
from askless.records.labels import text_key

Values = dict[str, Any]

_PRODUCT = select(products).where(products.c.id == bindparam("id"))
_CODE = select(codes).where(codes.c.key == bindparam("key"))
_PUT_CODE = codes.insert().prefix_with("OR REPLACE")
_ADD_PRODUCT = products.insert()
_NOTE = edits.insert()
_GROUP = (  # a product and those merged into it, each beside the one that it means
    select(
        named.c.id.label("member"),
        named.c.state.label("member_state"),
        exists().where(codes.c.product_id == named.c.id).label("has_code"),
        products,
    )
    .join(products, products.c.id == named.c.means)
    .where((named.c.id == bindparam("id")) | (named.c.means == bindparam("id")))
)


class Editor:
    def __init__(self, db: Connection) -> None:
        self.change_id: str | None = None  # under which edits are noted
        self.edited: set[str] = set()  # the products whose rows have been written
        self.texts: set[str] = set()  # labels, names and codes that may have come to mean another product, or none
        self.has_reverted = False  # a change, even one that edited nothing
        self._db = db
        self._shown: dict[str, tuple[str, int] | None] = {}  # by product, as before its first edit

    def add_product(self, label: str, **values: Any) -> str:
        product_id = values.get("id") or new_id()
        row = {"id": product_id, "means": product_id, "state": "active", "catalogued": False, "label": label}
        self._db.execute(_ADD_PRODUCT, _keyed(row | values))
        self.texts.update(filter(None, (label, values.get("name"))))
        self._note("products", None, {"id": product_id})
        return product_id

    def set_product(self, product_id: str, **values: Any) -> None:
        values, row = _keyed(values), self._product(product_id)
        self._update(row, values)
        self._note("products", {name: row[name] for name in values}, values | {"id": product_id})

    def set_code(self, text: str, product_id: str | None) -> None:
        """Give a code to a product, or with None to no product."""
        key = text_key(text)
        after = {"key": key, "text": text, "product_id": product_id} if product_id else None
        self._note("codes", self._code(key), after)
        self._put_code(key, after)

    def relabelled(self) -> dict[str, bool]:
        """The products edited or merged since the last call, and whether their items show another label or number."""
        before, self._shown = self._shown, {}
        return {each: self._shown_by(each)[each] != shown for each, shown in before.items()}

    def revert(self, change_id: str) -> set[str]:
        """Put back what a change edited, and return the products whose evidence now means something else.

        A product that the change made stays, with its codes, if it has been named or edited since.
        """
        self.has_reverted, noted = True, self._noted(change_id)
        edited_since = self._edited_since(noted)
        kept = _made(noted) - self._unused(_made(noted) - edited_since)
        touched = set()
        with self._checking(_mentioned(noted)):
            for edit in reversed(noted):
                if edit.table_name == "codes":
                    if edit.before or edit.after["product_id"] not in kept:
                        self._revert_code(edit.before, edit.after)
                elif edit.after["id"] not in kept:
                    self._revert_product(edit.before, edit.after, is_edited=edit.after["id"] in edited_since)
                    touched.add(edit.after["id"])
        return touched

    def repeat(self, change_id: str) -> set[str]:
        """Edit again what a change that was undone had edited, and return products as `revert` does."""
        noted = self._noted(change_id)
        with self._checking(_mentioned(noted)):
            for edit in noted:
                (self._repeat_code if edit.table_name == "codes" else self._repeat_product)(edit.before, edit.after)
        return {edit.after["id"] for edit in noted if edit.table_name == "products"}

    def reach(self, change_id: str) -> set[str]:
        """The products that a change may have given other items than they would have had, less those it only made."""
        noted = self._noted(change_id)
        mentioned = _mentioned(edit for edit in noted if edit.before or edit.table_name == "codes")
        return mentioned | {self._product(each)["means"] for each in mentioned}

    def stand_ins(self, change_id: str) -> set[str]:
        """The products that a code alone has made, under a label or a code that the change had freed."""
        noted = self._noted(change_id)
        holders: set[str | None] = set()
        for table, before in ((edit.table_name, edit.before) for edit in noted if edit.before):
            if table == "codes":
                holders.add((self._code(before["key"]) or {}).get("product_id"))
            elif before.get("label_key"):
                holders.add(self._db.scalar(select(products.c.id).where(products.c.label_key == before["label_key"])))
        others = {each for each in holders if each} - _mentioned(noted)
        is_named = exists().where(
            evidence.c.product_id == bindparam("id"), evidence.c.source == "person", ~evidence.c.retracted
        )
        others -= self._edited_since(noted) if others else set()
        return {each for each in others if not self._db.scalar(select(is_named), {"id": each})}

    def alters_model(self, change_id: str) -> bool:
        """Whether a change merged, retired, restored or deleted a product."""
        noted = (edit.before for edit in self._noted(change_id) if edit.table_name == "products" and edit.before)
        return any(before.keys() & {"means", "state"} for before in noted)

    def unused(self, change_id: str) -> list[str]:
        """The products that a change made, and that nothing has named or edited since."""
        noted = self._noted(change_id)
        unused = self._unused(_made(noted) - self._edited_since(noted))
        return [each for each in unused if self._product(each)["state"] != "deleted"]

    def _revert_product(self, before: Values | None, after: Values, *, is_edited: bool) -> None:
        row = self._product(after["id"])
        if before and not is_edited and (after.get("state"), row["state"]) == ("retired", "active"):
            before, after = before | {"state": "active"}, after | {"state": "active"}  # it has turned up by itself
        if not _holds(row, after):
            raise _changed_again(row["label"])
        self._update(row, before or DELETED)
        if not before:
            self._db.execute(codes.delete().where(codes.c.product_id == after["id"]))

    def _revert_code(self, before: Values | None, after: Values | None) -> None:
        row = before or after or {}
        if before and self._product(before["product_id"])["state"] == "deleted":
            raise ConflictError(f"The code {row['text']} came from a product that has been deleted. Undo that first.")
        if self._code(row["key"]) not in (after, None):
            raise _moved_again(row["text"])
        self._put_code(row["key"], before)

    def _repeat_product(self, before: Values | None, after: Values) -> None:
        row = self._product(after["id"])
        if not before and row["state"] == "deleted":  # it comes back with its number
            self._update(row, _keyed({"state": "active", "label": row["label"], "name": row["name"]}))
            self._note("products", None, after)
        elif before and not _holds(row, after):
            if not _holds(row, before):
                raise _changed_again(row["label"])
            self.set_product(row["id"], **{name: value for name, value in after.items() if name != "id"})

    def _repeat_code(self, before: Values | None, after: Values | None) -> None:
        row = after or before or {}
        if (now := self._code(row["key"])) not in (before, after):
            raise _moved_again(row["text"])
        if now != after:
            self.set_code(row["text"], after["product_id"] if after else None)

    @contextmanager
    def _checking(self, product_ids: Collection[str]) -> Iterator[None]:
        """Rows that are put back must fit those that later changes have left."""
        try:
            yield
        except IntegrityError as error:
            raise ConflictError("Another product has taken the old label since. Rename that one first.") from error
        for row in (row for each in product_ids for row in self._db.execute(_GROUP, {"id": each})):
            is_whole = not row.has_code if row.state == "deleted" else row.label_key or row.state == "hidden"
            if not is_whole or row.means != row.id or row.member_state != row.state:
                raise _changed_again(row.label)

    def _noted(self, change_id: str) -> Sequence[AnyRow]:
        return self._db.execute(select(edits).where(edits.c.change_id == change_id).order_by(edits.c.number)).all()

    def _edited_since(self, noted: Sequence[AnyRow]) -> set[str]:
        """The products that have a part in later changes which stand."""
        if not noted:
            return set()
        is_later = edits.c.number > noted[0].number, edits.c.change_id != noted[0].change_id
        return _mentioned(self._db.execute(select(edits).join(changes).where(*is_later, ~changes.c.undone)))

    def _unused(self, product_ids: Iterable[str]) -> set[str]:
        """Those that no person and no code has named. A code that has been read anew names only its new product."""
        meant = select(products.c.id).where(products.c.means == bindparam("id"))
        naming = evidence.c.product_id.in_(meant), evidence.c.claim == "is", evidence.c.source != "model"
        counts = (
            (evidence.c.source == "person") | (items.c.source == "person") | (items.c.standing == evidence.c.number)
        )
        is_used = select(exists().where(*naming, ~evidence.c.retracted, items.c.id == evidence.c.item_id, counts))
        return {each for each in product_ids if not self._db.scalar(is_used, {"id": each})}

    def _product(self, product_id: str) -> Values:
        return dict(self._db.execute(_PRODUCT, {"id": product_id}).one()._mapping)

    def _shown_by(self, product_id: str) -> dict[str, tuple[str, int] | None]:
        rows = self._db.execute(_GROUP, {"id": product_id})
        return {row.member: None if row.state == "deleted" else (row.label, row.number) for row in rows}

    def _update(self, row: Values, values: Values) -> None:
        if any(values.get(name, row[name]) != row[name] for name in ("label", "means", "state", "number")):
            for member, shown in self._shown_by(row["id"]).items():
                self._shown.setdefault(member, shown)
        self._db.execute(products.update().where(products.c.id == row["id"]), values)
        self.edited.add(row["id"])
        self.texts.update(text for each in (row, values) for name in ("label", "name") if (text := each.get(name)))

    def _code(self, key: str) -> Values | None:
        row = self._db.execute(_CODE, {"key": key}).first()
        return dict(row._mapping) if row else None

    def _put_code(self, key: str, row: Values | None) -> None:
        self.texts.add(key)
        self._db.execute(_PUT_CODE, row) if row else self._db.execute(codes.delete().where(codes.c.key == key))

    def _note(self, table: str, before: Values | None, after: Values | None) -> None:
        if self.change_id:
            self._db.execute(
                _NOTE, {"change_id": self.change_id, "table_name": table, "before": before, "after": after}
            )


def _keyed(values: Values) -> Values:
    keys = {f"{name}_key": values[name] and text_key(values[name]) for name in ("label", "name") if name in values}
    return keys | values


def _holds(row: Values, values: Values) -> bool:
    return all(row[name] == value for name, value in values.items())


def _made(noted: Iterable[AnyRow]) -> set[str]:
    return {edit.after["id"] for edit in noted if edit.table_name == "products" and not edit.before}


def _mentioned(noted: Iterable[AnyRow]) -> set[str]:
    rows = (row for edit in noted for row in (edit.before, edit.after) if row)
    return {row[name] for row in rows for name in ("id", "means", "product_id") if name in row}


def _changed_again(label: str) -> ConflictError:
    return ConflictError(f"{label!r} has been changed again since. Undo that change first.")


def _moved_again(code: str) -> ConflictError:
    return ConflictError(f"The code {code} has gone to another product since. Undo or delete that first.")
