"""`askless teach`."""

from typing import Annotated

import typer

from askless.cli import common, photos
from askless.cli.common import AsJson, StationFolder, count, emit, progress, say, show_table, warn
from askless.cli.photos import Photos, Scheduler, Skipped
from askless.errors import InputError
from askless.records.labels import clean_text
from askless.station.cluster import connected
from askless.station.teaching import Lessons, labels_given, plan, teach_files

UNMATCHED_ADVICE = (
    "To teach files by their names, import a catalogue first or name them by GTIN. "
    "For one product give --label; for a folder of each product, give the folder above those."
)


def teach(
    folder: StationFolder,
    paths: Photos,
    label: Annotated[str | None, typer.Option(help="The one product that all the photographs show.")] = None,
    by_name: Annotated[bool, typer.Option("--by-name", help="Go by file names in subfolders too.")] = False,
    studio: Annotated[bool, typer.Option("--studio", help="The photographs are not from this camera.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be taught, and the unmatched.")] = False,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Teach products from photographs. One `undo` takes it all back.

    A subfolder's name is the label of its images. Other images must be named by SKU or code, such as
    4006381333931_2.jpg, unless you give --label. Of an export, it takes what codes and people named.
    """
    if label is not None and by_name:
        raise InputError("Give --label or --by-name, not both.")
    label = None if label is None else clean_text(label)
    photos.check_paths(paths, folder)
    skipped = Skipped()
    if not (given := labels_given(paths, label, by_name, skipped)):
        raise photos.no_images(paths)
    with common.preview_station(folder) as station:
        lessons = plan(station, given, label, skipped)
    if dry_run:
        lessons.taught.update(lessons.labels.values())
    elif lessons.labels:
        with (
            connected(scheduler) as workers,
            common.open_station(folder, "create") as station,
            progress(list(lessons.labels), "Teaching") as files,
        ):
            teach_files(station, lessons, files, skipped, workers, studio=studio)
    _report(lessons, skipped, dry_run, as_json)
    if lessons.unmatched or skipped.reasons:
        raise typer.Exit(common.Exit.SKIPPED if lessons.labels else common.Exit.BAD_INPUT)


def _report(lessons: Lessons, skipped: Skipped, dry_run: bool, as_json: bool) -> None:
    rows = [(label, files, label in lessons.new_products) for label, files in lessons.taught.items()]
    if as_json:
        emit(
            {
                "products": [{"label": label, "photographs": files, "new": is_new} for label, files, is_new in rows],
                "repeats": lessons.repeats,
                "guesses": lessons.guesses,
                "unmatched": lessons.unmatched,
                "skipped": [{"path": path, "error": reason} for path, reason in skipped.reasons.items()],
                "change": lessons.change,
            }
        )
        return
    if rows:
        show_table(("Product", "Photographs", ""), [(*row[:2], "new" if row[2] else "") for row in rows])
    for file in lessons.unmatched:
        say(f"Unmatched: {file}", "yellow")
    if lessons.unmatched:
        warn(UNMATCHED_ADVICE)
    amount = f"{count(len(rows), 'product')} from {count(lessons.taught.total(), 'photograph')}"
    parts = [f"Would teach {amount}." if dry_run else f"Taught {amount}."]
    if lessons.repeats:
        parts.append(f"{lessons.repeats:,} had been taught before.")
    if lessons.guesses:
        parts.append(f"Left out {lessons.guesses:,} that neither a code nor a person had named.")
    if lessons.change and lessons.change.settled:
        parts.append(f"That named {count(lessons.change.settled, 'earlier item')}.")
    say(" ".join(parts), "bold")
