"""`station.scenes`: pictures of several objects, putting them right, and the empty bench."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, cast

from askless.engine import cutouts, scene_edits, scenes
from askless.engine.engine import Engine
from askless.engine.pick_lists import Expect
from askless.errors import ImageError, InputError, NotFoundError
from askless.ledger import scenes as rows
from askless.ledger.crops import decode_crop, encode_crop, read_crop
from askless.records.history import Change
from askless.records.scenes import Bench, Point, Scene, ScenePicture
from askless.records.views import Box, ImageSource, Pixels, Sighting, View
from askless.station.collections import page
from askless.station.inspection import Views, each_view
from askless.station.perception import Perception

if TYPE_CHECKING:
    from askless.perception.scenes import ScenePerceiver

MAX_BENCH_PICTURES = 25


class Scenes:
    """Perception is imported where it is used: OpenCV is slow to import, and reading needs none of it."""

    def __init__(
        self, engine: Engine, perception: Perception, examine: scenes.Examine, make_room: Callable[[], None]
    ) -> None:
        self._engine, self._perception, self._examine, self._make_room = engine, perception, examine, make_room
        self._bench_pixels = lru_cache(maxsize=1)(self._kept)

    def observe(
        self,
        view: View | ImageSource,
        *,
        reference: str | None = None,
        key: str | None = None,
        expect: Expect | None = None,
    ) -> Scene:
        """As `Station.observe_scene`."""
        from askless.perception.scaling import reduced
        from askless.perception.scenes import digest_of

        request, view = scenes.Request.checked(reference, key, expect), _as_view(view)
        pixels = self._load(view)
        if earlier := scenes.seen_before(self._engine, request, digest := digest_of(pixels)):
            return earlier
        with self._engine.database.writing_files():  # a reader is refused before the slow part
            self._make_room()
        self._cut_out_examples()
        found = self._perceiver()(view, pixels, self._background(pixels))
        picture = ScenePicture(encode_crop(reduced(pixels)), pixels.shape[1], pixels.shape[0], digest)
        return scenes.observe(self._engine, request, picture, found, self._examine)

    def prepare(self) -> None:
        """Cut out the examples that were taught as whole photographs now, so that no scene has to wait for it."""
        while self._cut_out_examples():
            pass

    def get(self, scene_id: str) -> Scene:
        with self._engine.database.read() as db:
            return scenes.read(db, rows.get(db, scene_id), self._engine.settings)

    def latest(self, limit: int = 20, *, reference: str | None = None, before: int | None = None) -> list[Scene]:
        """Newest first. For the next page, give the last one's `number` as `before`."""
        with self._engine.database.read() as db:
            found = rows.latest(db, page(limit), reference=reference, before=before)
            return [scenes.read(db, row, self._engine.settings) for row in found]

    def picture(self, scene_id: str) -> Path:
        """An upright JPEG file. That of a large picture is reduced, so scale boxes by its width over the scene's."""
        with self._engine.database.read() as db:
            return self._file(rows.get(db, scene_id))

    def add(self, scene_id: str, place: Point | Box, label: str | None = None, *, by: str | None = None) -> Change:
        """An object that was missed: at a point `(x, y)`, or in a box. The change's `item_id` is the new item."""
        place, scene = _checked_place(place), self.get(scene_id)
        if len(scene.items) >= (limit := self._engine.settings.max_objects):
            raise InputError(f"A scene holds {limit:,} objects at most. The setting is `max_objects`.")
        if (kept := self._kept(scene_id)) is None:
            raise _not_kept()
        others = [scene.outlines[item.id] for item in scene.items]
        found = self._perceiver().missed(kept, (scene.width, scene.height), place, others)
        return scene_edits.add(self._engine, scene_id, found, self._examine, label=label, by=by)

    def remove(self, item_id: str, *, by: str | None = None) -> Change:
        """Something that was found is no object. It moves to the scene's `ignored`, and teaches nothing."""
        return scene_edits.remove(self._engine, item_id, by)

    def bench(self) -> Bench | None:
        with self._engine.database.read() as db:
            return Bench(row.width, row.height, row.time) if (row := rows.bench(db)) else None

    def bench_picture(self) -> Path:
        with self._engine.database.read() as db:
            if not (row := rows.bench(db)):
                raise NotFoundError("The station has no picture of the empty bench.")
            return self._file(row)

    def set_bench(self, views: Views) -> Bench:
        """Give a picture of the empty bench; or several from a fixed camera, in most of which each spot is bare."""
        from askless.perception.bench import without_objects
        from askless.perception.scaling import reduced
        from askless.perception.scenes import digest_of

        shapes, pictures = set(), []
        for view in islice(each_view(views), MAX_BENCH_PICTURES + 1):
            shapes.add((pixels := self._load(_as_view(view))).shape[:2])
            pictures.append(reduced(pixels).copy())  # a camera may reuse its buffer
        if not 0 < len(pictures) <= MAX_BENCH_PICTURES:
            raise InputError(f"Give from 1 to {MAX_BENCH_PICTURES} pictures of the bench.")
        if len(shapes) > 1:
            raise ImageError("The pictures of the bench differ in size. Take them all with the one fixed camera.")
        empty, (height, width) = without_objects(pictures), shapes.pop()
        return scenes.set_bench(self._engine, ScenePicture(encode_crop(empty), width, height, digest_of(empty)))

    def forget_bench(self) -> None:
        scenes.forget_bench(self._engine)

    def _cut_out_examples(self) -> int:
        return cutouts.catch_up(self._engine, self._perception.hard_looks, self._perceiver(is_guided=False).example)

    def _perceiver(self, *, is_guided: bool = True) -> "ScenePerceiver":
        from askless.perception.familiarity import Examples
        from askless.perception.objects import Finder
        from askless.perception.scenes import ScenePerceiver

        settings, perception = self._engine.settings, self._perception
        looks = cutouts.known_looks(self._engine) if is_guided else None
        finder = perception.finder or Finder.of(
            settings, None if looks is None else Examples(perception.encoder, looks)
        )
        # Levelling helps to match products' examples, which an unguided one cuts out.
        # But words may be about how a thing stands.
        levels = (looks is not None or not is_guided) and settings.learn != "words"
        return ScenePerceiver(replace(perception.perceiver, levels=levels), finder)

    def _background(self, pixels: Pixels) -> Pixels | None:
        """The empty bench, if the picture is plainly from the camera that took it."""
        from askless.perception.bench import shows_bench
        from askless.perception.scaling import resized

        with self._engine.database.read() as db:
            row = rows.bench(db)
        empty = self._bench_pixels(row.id) if row and (row.height, row.width) == pixels.shape[:2] else None
        if empty is None or not shows_bench(pixels, empty):
            return None
        return resized(empty, (pixels.shape[1], pixels.shape[0]))

    def _load(self, view: View) -> Pixels:
        from askless.perception.images import load_image

        return load_image(view.image, self._engine.settings.max_pixels)

    def _kept(self, scene_id: str) -> Pixels | None:
        return decode_crop(read_crop(self._engine.folder, rows.picture_name(scene_id)))

    def _file(self, row: rows.SceneRow) -> Path:
        if not (path := self._engine.folder / rows.picture_name(row.id)).exists():
            raise _not_kept()
        return path


def _as_view(view: View | Sighting | ImageSource) -> View:
    if isinstance(view, Sighting):
        raise InputError("A scene needs the picture itself, and not what `perceive` has made of it.")
    return view if isinstance(view, View) else View(view)


def _checked_place(place: Sequence[float]) -> Point | Box:
    try:
        numbers = () if isinstance(place, str) else tuple(map(float, place))
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    if len(numbers) not in (2, 4) or not all(map(isfinite, numbers)):
        raise InputError(f"Give a point (x, y) or a box (left, top, right, bottom) in pixels, not {place!r:.100}.")
    return cast("Point | Box", numbers)


def _not_kept() -> NotFoundError:
    return NotFoundError("That picture is no longer kept.")
