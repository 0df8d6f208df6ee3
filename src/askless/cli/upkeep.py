"""`askless prune` and `askless reencode`."""

from contextlib import ExitStack
from typing import Annotated

import typer

import askless
from askless.cli.common import AsJson, StationFolder, count, emit, open_station, progress, say
from askless.cli.photos import Scheduler
from askless.records.history import Storage
from askless.station.cluster import connected


def prune(folder: StationFolder, as_json: AsJson = False) -> None:
    """Come within the setting `max_disk_gb` now. A running station does that by itself, a little at a time."""
    with open_station(folder, "write") as station:
        storage = station.items.prune()
    (emit if as_json else show_storage)(storage)


def show_storage(storage: Storage) -> None:
    pruned = f" Pruned so far: {count(storage.pruned, 'old decision')}." if storage.pruned else ""
    say(f"Disk: {storage.disk_bytes / 1e9:,.3f} of {storage.limit_bytes / 1e9:,g} GB.{pruned}")
    if storage.disk_bytes > storage.limit_bytes:
        say("If `askless prune` cannot mend that, the rest is needed: raise `max_disk_gb`.", "yellow")


def reencode(
    folder: StationFolder,
    accept_losses: Annotated[
        bool, typer.Option("--accept-losses", help="Go on without the examples whose pictures are damaged.")
    ] = False,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Encode the kept crops again, after changing `encoder`, `detail` or `provider`. It resumes if it was stopped.

    It also gives every example the hard look that it lacks, where the station uses hard looks.
    """
    with connected(scheduler) as workers, ExitStack() as stack:
        done = askless.reencode(
            folder,
            workers.executor,
            ahead=workers.ahead,
            accept_losses=accept_losses,
            progress=lambda work: stack.enter_context(progress(work, "Encoding")),
        )
    with open_station(folder, "write") as station:
        while station.catch_up():
            pass
    if as_json:
        emit(done)
    elif not done.changed:
        say(f"Nothing to do: {folder} has no features but those of {done.fingerprint}.")
    else:
        say(f"Encoded {count(done.items, 'item')}. {folder} now has the features of {done.fingerprint}.")
        if done.without_pictures:
            say(f"No pictures were left of {count(done.without_pictures, 'item')}, whose labels stand as history.")
