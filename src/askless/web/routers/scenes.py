"""Scenes: pictures of several objects, putting them right, and the empty bench."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import ConfigDict, model_validator

from askless import Change, Scene, View
from askless.catalogue.pick_files import parse_quantities
from askless.errors import InputError
from askless.perception.images import load_image
from askless.records.scenes import Bench, Point
from askless.records.views import Box, Pixels
from askless.web.context import LARGEST, Context, Signed, Text, TheContext, TheStation
from askless.web.pictures import parse_box
from askless.web.uploads import on_disk

router = APIRouter(tags=["scenes"])


class MissedObject(Signed):
    """Either `point` or `box`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"point": [320, 240]}]})

    point: Point | None = None
    box: Box | None = None
    label: str | None = None

    @model_validator(mode="after")
    def _just_one(self) -> Self:
        if (self.point is None) == (self.box is None):
            raise ValueError("give either point or box")
        return self


class FalseObject(Signed):
    item_id: str


@router.post("/scenes")
def observe_scene(
    context: TheContext,
    view: UploadFile,
    key: Text = None,
    reference: Text = None,
    expect: Annotated[list[str] | None, Form()] = None,
    box: Text = None,
) -> Scene:
    """Find and name every object in a picture, and check them against a pick list. A repeated `key` counts once."""
    wanted, tray = parse_quantities(expect) if expect else None, parse_box(box) if box else None
    with context.decoders:
        picture = View(_load(context, view), box=tray)
        return context.station.observe_scene(picture, reference=reference, key=key, expect=wanted)


@router.get("/scenes")
def list_scenes(
    station: TheStation,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    reference: str | None = None,
    before: Annotated[int | None, Query(ge=0, le=LARGEST)] = None,
) -> list[Scene]:
    """Newest first. For the next page, give the last one's `number` as `before`."""
    return station.scenes.latest(limit, reference=reference, before=before)


@router.get("/scenes/{scene_id}")
def get_scene(station: TheStation, scene_id: str) -> Scene:
    """As it stands now."""
    return station.scenes.get(scene_id)


@router.get("/scenes/{scene_id}/picture", response_class=Response)
def get_scene_picture(station: TheStation, scene_id: str) -> Response:
    """An upright JPEG. That of a large picture is reduced; boxes are in the scene's `width` and `height`."""
    return _jpeg(station.scenes.picture(scene_id), "private, max-age=86400, immutable")


@router.post("/scenes/{scene_id}/objects")
def add_object(context: TheContext, scene_id: str, body: MissedObject) -> Change:
    """Add an object that was missed. The change's `item_id` is the new item."""
    place = body.point or body.box
    assert place is not None
    with context.decoders:
        return context.station.scenes.add(scene_id, place, body.label, by=body.by)


@router.post("/scenes/{scene_id}/objects/remove")
def remove_object(station: TheStation, scene_id: str, body: FalseObject) -> Change:
    """Something that was found is no object. It teaches nothing."""
    if station.item(body.item_id).scene_id != scene_id:
        raise InputError("That item is not in this scene.")
    return station.scenes.remove(body.item_id, by=body.by)


@router.get("/bench")
def get_bench(station: TheStation) -> Bench | None:
    """Null if the station has no picture of the empty bench."""
    return station.scenes.bench()


@router.get("/bench/picture", response_class=Response)
def get_bench_picture(station: TheStation) -> Response:
    """The empty bench as a JPEG."""
    return _jpeg(station.scenes.bench_picture(), "no-cache")


@router.put("/bench")
def set_bench(context: TheContext, views: list[UploadFile]) -> Bench:
    """Give the empty bench, by which objects are found in later pictures from the same fixed camera."""
    pictures: Iterator[Pixels] = (_load(context, view) for view in views)
    with context.decoders:
        return context.station.scenes.set_bench(pictures)


@router.delete("/bench", status_code=204)
def forget_bench(station: TheStation) -> None:
    """Find objects from each picture alone again."""
    station.scenes.forget_bench()


def _load(context: Context, upload: UploadFile) -> Pixels:
    with on_disk(upload) as path:
        return load_image(path, context.station.settings.max_pixels)


def _jpeg(path: Path, caching: str) -> Response:
    return Response(path.read_bytes(), media_type="image/jpeg", headers={"Cache-Control": caching})
