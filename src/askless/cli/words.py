"""`askless describe`, `askless find`, `askless point` and `askless words`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askless.cli import common, photos
from askless.cli.common import AsJson, StationFolder, count, emit, open_station, progress, say, show_table, warn
from askless.cli.photos import Each, Photos, Skipped
from askless.errors import InputError, NotFoundError
from askless.records.items import Item
from askless.records.words import Imported, Word

if TYPE_CHECKING:
    from askless import Station

LIKELY = 0.5
MOST_WORDS = 8
WHICH_SCENE = "A scene's id, or `last`."
NO_WORDS = (
    'No words yet. Import descriptions with `askless words --import`, or set learn = "words" and see `askless ask`.'
)
TOO_FEW = 'No words yet. Describe more things with `askless point` or `ask`, and begin plainly, such as "a red cube".'


def describe(folder: StationFolder, paths: Photos, each: Each = False, as_json: AsJson = False) -> None:
    """Say which of people's words fit the things in photographs."""
    skipped = Skipped(as_json_lines=as_json)
    with open_station(folder, "read") as station:
        photos.check_paths(paths, folder)
        _warn_if_wordless(station)
        with progress(photos.require_items(paths, skipped, each=each), "Describing") as items:
            for shots in items:
                if not (views := photos.sightings(station, shots.files, skipped)):
                    continue
                chances = station.describe(views)
                if as_json:
                    emit({"path": shots.path, "words": chances})
                else:
                    likely = [f"{word} {chance:.0%}" for word, chance in chances.items() if chance >= LIKELY]
                    say(f"{shots.path}  {', '.join(likely[:MOST_WORDS]) or 'no word fits'}")
    skipped.exit_if_any()


def find(
    folder: StationFolder,
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="Such as: the red mug, not the big one.")],
    limit: Annotated[int, typer.Option(help="How many items to show.")] = 10,
    scene: Annotated[str | None, typer.Option(help=f"Search only this scene, by relations too. {WHICH_SCENE}")] = None,
    as_json: AsJson = False,
) -> None:
    """Find items by what people would call them."""
    with open_station(folder, "read") as station:
        _warn_if_wordless(station)
        found = station.find(" ".join(text), limit, scene=None if scene is None else _scene_id(station, scene))
        rows = [
            (f"{score:.0%}", item.id, item.label, _box(item), station.items.crops(item.id)[0])
            for item, score in found.matches
        ]
    if as_json:
        return emit(found)
    if found.unknown:
        warn(f"Words that the station does not know: {', '.join(found.unknown)}.")
    return show_table(("Fit", "Item", "Label", "Box", "Picture"), rows) if rows else say("Nothing found.")


def point(
    folder: StationFolder,
    scene: Annotated[str, typer.Argument(metavar="SCENE", help=WHICH_SCENE)],
    place: Annotated[str, typer.Argument(metavar="X,Y", help="A pixel on the object, from the top left.")],
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="Such as: the cube left of the banana.")],
    as_json: AsJson = False,
) -> None:
    """Point at an object of a scene, and describe it."""
    try:
        x, y = map(float, place.split(","))
    except ValueError:
        raise InputError(f"Give a pixel as X,Y, such as 320,240, not {place!r:.100}.") from None
    with open_station(folder, "write") as station:
        change = station.words.add_at(_scene_id(station, scene), (x, y), " ".join(text))
        item = station.item(change.item_id or "")
    if not as_json:
        say(f"That is item {item.number}, at {_box(item)}.")
    common.show_change(change, as_json)


def words(
    folder: StationFolder,
    file: Annotated[Path | None, typer.Option("--import", help="A CSV or xlsx of images and descriptions.")] = None,
    images: Annotated[Path | None, typer.Option(help="The folder of its images, if not the file's own.")] = None,
    image_column: Annotated[str | None, typer.Option(help="The heading over the images.")] = None,
    text_column: Annotated[str | None, typer.Option(help="The heading over the descriptions.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet.")] = None,
    pruned: Annotated[bool, typer.Option("--pruned", help="List the words that predict nothing too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the words that the station has learned, or import descriptions. One `undo` takes an import back."""
    if file:
        from askless.descriptions import read_descriptions

        objects = read_descriptions(
            file, images=images, image_column=image_column, text_column=text_column, sheet=sheet
        )
        with open_station(folder, "create") as station, progress(objects, "Importing") as each:
            imported = station.words.import_descriptions(each)
        return _report(imported, as_json)
    if images or image_column or text_column or sheet:
        raise InputError("--images, --image-column, --text-column and --sheet go with --import.")
    with open_station(folder, "read") as station:
        known, relations, are_used = station.words.all(), station.words.relations(), station.words.are_used()
    shown = [word for word in known if pruned or not word.pruned]
    if as_json:
        return emit(shown)
    if not (known or relations):
        return say(TOO_FEW if are_used else NO_WORDS)
    show_table(("Word", "Uses", "Yes", "No", "Reliability", "Depends on", "Also written"), map(_row, shown))
    if relations:
        rows = [(each.text, each.uses, each.with_landmark, each.alone) for each in relations]
        show_table(("Relation", "Uses", "With a landmark", "Alone"), rows)
    if hidden := len(known) - len(shown):
        say(f"Left out, for predicting nothing: {count(hidden, 'word')}. See --pruned.", "dim")
    return None


def _warn_if_wordless(station: "Station") -> None:
    if not station.words.are_used():
        warn(NO_WORDS)


def _scene_id(station: "Station", scene: str) -> str:
    if scene.lower() != "last":
        return scene
    if not (latest := station.scenes.latest(1)):
        raise NotFoundError("The station has seen no scene yet. Give it a picture with `askless scene`.")
    return latest[0].id


def _box(item: Item) -> str | None:
    return ",".join(f"{side:g}" for side in item.box) if item.box else None


def _row(word: Word) -> tuple[object, ...]:
    reliability = "pruned" if word.pruned else "too few uses" if word.reliability is None else f"{word.reliability:.0%}"
    senses = ", ".join(f"{sense} {share:.0%}" for sense, share in word.depends_on.items() if share >= 0.1)
    spellings = ", ".join(word.spellings[:4])
    return (
        word.text,
        word.uses,
        word.yes or None,
        word.no or None,
        reliability,
        "" if word.pruned else senses,
        spellings,
    )


def _report(imported: Imported, as_json: bool) -> None:
    for row, reason in imported.skipped.items():
        warn(f"Skipped row {row}: {reason}")
    if as_json:
        emit(imported)
    else:
        repeats = f" {imported.repeats:,} had been imported before." if imported.repeats else ""
        say(f"Imported {count(imported.descriptions, 'description')}.{repeats}", "bold")
    if imported.skipped:
        raise typer.Exit(common.Exit.SKIPPED)
