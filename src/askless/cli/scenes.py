"""`askless scene` and `askless bench`."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from askless.cli import photos
from askless.cli.common import AsJson, StationFolder, as_data, count, emit, open_station, progress, say, warn
from askless.cli.orders import Expected, PickFile, exit_by, pick_list, show_verdict
from askless.cli.photos import Photos, Skipped
from askless.cli.wording import moment, outcome
from askless.errors import ImageError, InputError
from askless.folders.photos import digests
from askless.records.items import Verdict
from askless.records.scenes import Scene


def scene(
    folder: StationFolder,
    paths: Photos,
    expect: Expected = None,
    file: PickFile = None,
    reference: Annotated[str | None, typer.Option(help="Your order number. It chooses the order in --file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find and name every object in each picture, and check the picture against a pick list.

    The exit code is 0 for a match, 4 for a mismatch and 6 if it is unsure. The same command again adds nothing, and
    says how the scene stands now.
    """
    wanted = pick_list(expect, file, reference)
    photos.check_paths(paths, folder)
    skipped, verdicts = Skipped(as_json_lines=as_json), list[Verdict | None]()
    found = photos.require_items(paths, skipped, each=True)
    with open_station(folder, "create") as station, progress(found, "Finding") as pictures:
        for product in wanted or ():
            if station.products.label_of(product) is None:
                warn(f"The station has no product {product!r} yet.")
        for shots in pictures:
            for path, digest in digests(shots.files, skipped).items():
                key = _key(digest, reference, wanted)
                try:
                    seen = station.observe_scene(path, reference=reference, key=key, expect=wanted)
                except ImageError as error:
                    skipped(path, str(error) if str(path) in str(error) else f"{path}: {error}")
                    continue
                verdicts.append(seen.verdict)
                emit({"path": path} | as_data(seen)) if as_json else _show(path, seen)
    exit_by(verdicts)
    skipped.exit_if_any()


def bench(
    folder: StationFolder,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PHOTOS", help="Image files, or folders.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Find objects from each picture alone again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Give a picture of the empty bench, by which `askless scene` finds objects from the same fixed camera.

    Of several pictures, it keeps what most of them show. With none, it says whether there is one.
    """
    if paths and forget:
        raise InputError("Give photographs or --forget, not both.")
    photos.check_paths(paths or (), folder)
    skipped = Skipped()
    found = photos.require_items(paths, skipped, each=True) if paths else []
    with open_station(folder, "create" if found else "write" if forget else "read") as station:
        if forget:
            station.scenes.forget_bench()
        kept = station.scenes.set_bench(shots.path for shots in found) if found else station.scenes.bench()
    if as_json:
        emit(kept)
    elif kept:
        say(f"The empty bench is a picture of {kept.width} x {kept.height} pixels, given on {moment(kept.time)}.")
    else:
        say("The station has no picture of the empty bench.")
    skipped.exit_if_any()


def _key(digest: str, reference: str | None, wanted: Counter[str] | None) -> str:
    request = json.dumps([digest, reference, wanted], sort_keys=True)
    return f"scene:{hashlib.sha256(request.encode()).hexdigest()}"


def _show(path: Path, seen: Scene) -> None:
    say(f"{path}: {count(len(seen.items), 'object')}", "bold")
    for item in seen.items:
        box = ",".join(f"{side:g}" for side in item.box or ())
        say(f"{item.number:>5}  at {box}  {outcome(item)}", "yellow" if item.id in seen.doubtful else "")
    if seen.order:
        show_verdict(seen.order)
