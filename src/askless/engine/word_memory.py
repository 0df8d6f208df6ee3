"""Keeps the word model level with the ledger. It reads what has changed, so no writer needs to tell it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sqlalchemy import Connection

from askless.engine.item_state import BATCH
from askless.ledger import items, words
from askless.ledger.crops import crop_name, decode_crop, read_crop
from askless.ledger.schema import AnyRow
from askless.records.views import Features, Pixels, Sighting
from askless.settings import Settings
from askless.words.accounts import Account
from askless.words.colours import colour_name
from askless.words.geometry import Layout
from askless.words.keywords import Reader
from askless.words.lexicon import Lexicon
from askless.words.senses import Senses

CACHED = 4000  # vectors of items that nobody has spoken of


class WordMemory:
    def __init__(self, folder: Path, settings: Settings, fingerprint: str, colour_from: int | None) -> None:
        self._folder, self._fingerprint = folder, fingerprint
        reader = Reader(settings.language, settings.negations)
        self.lexicon = Lexicon(reader, Senses(colour_from), settings.word_method)
        self._rows: dict[str, list[AnyRow]] = {}  # by item
        self._tally = 0, 0
        self._objects: dict[str, list[str]] = {}  # by scene
        self._cache: dict[str, Features] = {}
        self._colours: dict[str, str | None] = {}

    def catch_up(self, db: Connection) -> None:
        """`db` must hold no words that it has yet to commit."""
        self._read_words(db)
        if self._objects or any(account.scene_id for account in self.lexicon.accounts.values()):
            self._read_scenes(db)

    def layout(self, db: Connection, scene_id: str) -> Layout:
        """Less the objects whose features are no longer kept."""
        boxes = {row.id: row.box for row in words.objects_of(db, scene_id)}
        vectors = self.vectors(db, list(boxes))
        extents = words.extents(db, list(vectors))
        return Layout(
            list(vectors),
            np.array(list(vectors.values())),
            [boxes[each] for each in vectors],
            [extents[each][0] for each in vectors],
        )

    def _read_scenes(self, db: Connection) -> None:
        """Objects are added and removed without a word being said."""
        if (objects := words.described_scenes(db)) != self._objects:
            kept = {
                each: layout
                for each, layout in self.lexicon.layouts.items()
                if self._objects[each] == objects.get(each)
            }
            self.lexicon.set_layouts({each: kept.get(each) or self.layout(db, each) for each in objects})
            self._objects = objects

    def _read_words(self, db: Connection) -> None:
        (count, last), tally = self._tally, words.tally(db)
        if tally == self._tally:
            return
        added = words.said(db, after=last)
        rows: dict[str, list[AnyRow]] = defaultdict(list)
        if count + len(added) == tally[0]:
            rows.update({row.item_id: list(self._rows.get(row.item_id, ())) for row in added})
        else:  # some were retracted
            rows.update({item_id: [] for item_id in self._rows})
            added = words.said(db)
        for row in added:
            rows[row.item_id].append(row)
        changed = {item_id: said for item_id, said in rows.items() if said != self._rows.get(item_id, [])}
        vectors = self.vectors(db, list(changed))
        for item_id, said in changed.items():
            self.lexicon.set(item_id, self._account(vectors[item_id], said) if said and item_id in vectors else None)
        self._rows |= changed
        self._tally = tally

    def vector(self, sightings: Sequence[Sighting], features: Features) -> Features:
        if self.lexicon.method:
            return self._method_vector([sighting.crop for sighting in sightings])
        return self.lexicon.senses.vector(features, [sighting.extent for sighting in sightings])

    def vectors(self, db: Connection, item_ids: Sequence[str]) -> dict[str, Features]:
        """In the same order, less the items whose features are no longer kept."""
        accounts = self.lexicon.accounts
        missing = [each for each in item_ids if each not in accounts and each not in self._cache]
        for start in range(0, len(missing), BATCH):
            self._load(db, missing[start : start + BATCH])
        found = {each: accounts[each].vector if each in accounts else self._cache.get(each) for each in item_ids}
        for item_id in list(self._cache)[:-CACHED]:
            del self._cache[item_id]
        return {item_id: vector for item_id, vector in found.items() if vector is not None}

    def crop(self, item_id: str, position: int = 0) -> Pixels | None:
        """None if it is no longer kept, or a power cut caught it unwritten."""
        return decode_crop(read_crop(self._folder, crop_name(item_id, position)))

    def colours(self, item_ids: Sequence[str]) -> dict[str, str]:
        """Less the items that have no crop. The last call's are kept, so it needs no lock."""
        kept = self._colours
        self._colours = found = {each: kept.get(each) or self._colour(each) for each in item_ids}
        return {item_id: name for item_id, name in found.items() if name}

    def _colour(self, item_id: str) -> str | None:
        return None if (crop := self.crop(item_id)) is None else colour_name(crop)

    def _load(self, db: Connection, item_ids: Sequence[str]) -> None:
        extents = words.extents(db, item_ids)
        for item_id, features in items.features_of(db, item_ids, self._fingerprint).items():
            if not self.lexicon.method:
                self._cache[item_id] = self.lexicon.senses.vector(features, extents[item_id])
            elif crops := [crop for view in range(len(features)) if (crop := self.crop(item_id, view)) is not None]:
                self._cache[item_id] = self._method_vector(crops)

    def _method_vector(self, crops: Sequence[Pixels]) -> Features:
        assert self.lexicon.method
        return np.asarray(np.mean([self.lexicon.method.features(crop) for crop in crops], axis=0), np.float32)

    def _account(self, vector: Features, rows: Sequence[AnyRow]) -> Account:
        reader, scene_id = self.lexicon.reader, rows[0].scene_id
        return Account(
            vector,
            [reader.keywords(row.text) for row in rows if row.claim == "description"],
            [reader.keyword(row.text, row.claim == "not_word") for row in rows if row.claim in ("word", "not_word")],
            [reader.keyword(row.text) if row.text else None for row in rows if row.claim == "cant_tell"],
            scene_id,
            [reader.phrase(row.text) for row in rows if scene_id and row.claim == "description"],
        )
