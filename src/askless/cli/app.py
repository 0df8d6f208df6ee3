"""Registers the commands. Each imports what is heavy only when it runs, so that `--help` is quick."""

import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from askless.cli import (
    archive,
    ask,
    catalogue,
    demo,
    doctor,
    init,
    items,
    line,
    orders,
    predict,
    products,
    replay,
    run,
    scenes,
    serve,
    share,
    status,
    teach,
    undo,
    upkeep,
    words,
)
from askless.cli.common import reporting, say

COMMANDS: tuple[Callable[..., None], ...] = (
    demo.demo,
    init.init,
    teach.teach,
    run.run,
    scenes.scene,
    orders.orders,
    scenes.bench,
    serve.serve,
    line.line,
    doctor.doctor,
    share.share,
    predict.predict,
    ask.ask,
    items.items,
    products.products,
    catalogue.catalogue,
    words.describe,
    words.find,
    words.point,
    words.words,
    status.status,
    undo.undo,
    undo.redo,
    archive.export,
    archive.backup,
    archive.restore,
    archive.check,
    archive.salvage,
    upkeep.prune,
    upkeep.reencode,
    replay.replay,
)

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown"
)
for command in COMMANDS:
    app.command()(reporting(command))


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        say(f"askless {version('askless')}")
        raise typer.Exit


@app.callback()
def askless(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """A camera that learns what it sees, and asks you as little as possible.

    A station is a folder that holds what one camera has learned. Try `askless demo` first.
    """


def main() -> None:
    gc.set_threshold(50_000)  # imports and the model make many objects that stay, which it would search again and again
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a label may not fit the terminal's code page
    app(prog_name="askless")
