"""`askless predict`."""

from contextlib import closing
from itertools import islice

from askless.cli import photos
from askless.cli.common import AsJson, StationFolder, as_data, emit, open_station, progress, say
from askless.cli.photos import Each, Photos, Scheduler, Skipped
from askless.cli.wording import outcome
from askless.station.cluster import connected


def predict(
    folder: StationFolder, paths: Photos, each: Each = False, scheduler: Scheduler = None, as_json: AsJson = False
) -> None:
    """Say what `run` would, but store and learn nothing."""
    skipped = Skipped(as_json_lines=as_json)
    with open_station(folder, "read") as station:
        photos.check_paths(paths, folder)
        found = photos.require_items(paths, skipped, each=each)
        # Here only a first view is sure to be wanted. A cluster encodes them all, so that none is left to this machine.
        ready = station.settings.max_views if scheduler else 1
        files = (file for shots in found for file in shots.files[:ready])
        with (
            connected(scheduler) as workers,
            closing(station.perceive_files(files, workers.executor, ahead=workers.ahead, return_errors=True)) as seen,
            progress(found, "Predicting") as items,
        ):
            for shots in items:
                first = list(islice(seen, len(shots.files[:ready])))
                if not (views := photos.sightings(station, shots.files, skipped, first)):
                    continue
                prediction = station.predict(views)
                if as_json:
                    emit({"path": shots.path} | as_data(prediction))
                else:
                    say(f"{shots.path}  {outcome(prediction)}", "" if prediction.source else "yellow")
    skipped.exit_if_any()
