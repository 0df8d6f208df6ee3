"""`askless init`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from askless.cli.common import AsJson, StationFolder, emit, open_station, say
from askless.errors import ConflictError, StationError
from askless.folders.walk import is_station


def init(
    folder: StationFolder,
    max_error: Annotated[float | None, typer.Option(help="The share of model labels that may be wrong: 0.01.")] = None,
    weights: Annotated[Path | None, typer.Option(help="A folder with the encoder's weights: no download.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a station and fetch its models, after which it works offline. An existing station is only checked."""
    from PIL import Image

    from askless.perception.siglip import SiglipText
    from askless.perception.weights import SIGLIP_VISION, load_weights
    from askless.settings import FILE_NAME, load_settings, settings_template

    folder = folder.expanduser()
    path, is_new = folder / FILE_NAME, not is_station(folder)
    given: dict[str, Any] = {"max_error": max_error, "weights": weights and weights.expanduser().resolve()}
    chosen = {name: value for name, value in given.items() if value is not None}
    wanted = load_settings(folder, **chosen)
    if path.exists() and wanted != load_settings(folder):
        raise ConflictError(f"{path} already holds other settings. Change them there.")
    if weights:
        load_weights(wanted.weights)  # so that a wrong folder is never written into the settings
    if not path.exists():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path.write_text(settings_template(**chosen), "utf-8")
        except OSError as error:
            with suppress(OSError):
                path.unlink()  # a full disk leaves it cut short
            raise StationError(f"Cannot make a station at {folder}: {error.strerror}.") from error
    with open_station(folder, "create" if is_new else "read") as station:
        station.perceive(Image.new("RGB", (64, 64)))  # fetches the model, and shows that it runs
    if wanted.look_harder and not (weights or wanted.encoder or wanted.learner):
        SIGLIP_VISION.load(wanted.hard_weights)
        if wanted.read_names:
            SiglipText(wanted.hard_weights, wanted.threads)
    if as_json:
        emit({"station": station.folder, "settings": station.folder / FILE_NAME, "created": is_new})
    else:
        say(f"The station {folder} is ready, and needs no network from now on. Its settings are in {path}.")
        say("Only the first picture of several objects downloads one more model.")
