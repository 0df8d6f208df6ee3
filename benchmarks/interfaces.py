"""Times each main feature through Python, HTTP and the command line, at a small station and at a large one.

The stations are those of `scale.py`, so their past is MADE UP. Python and HTTP give the median of a few calls to an
open station. A command runs once, and its time includes starting Python, opening the station and loading the model.
All times are CPU time, added over threads, so that other work on the machine counts for little.
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import count, pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import httpx
import scale
from PIL import Image

from askless import Station, read_catalogue
from askless.cli.common import Exit
from askless.demo import Trays
from askless.perception.encoder import SiglipEncoder
from askless.research.made_up import MadeUp
from askless.web import serve

CATALOGUE_ROWS = 5000
WORDS = "red", "blue", "round", "tall", "shiny"

Row = tuple[str, list[float | None]]  # a name, and ms through Python, HTTP and the command line


class Files(NamedTuple):
    small: Path
    large: Path
    tray: Path
    catalogue: Path


@dataclass(frozen=True)
class Feature:
    """Each way to call it takes what `prepare` gives, which is not timed. A command takes it in place of `{}`."""

    name: str
    command: list[Any]
    python: Callable[[Any], Any] | None = None
    http: Callable[[Any], httpx.Response] | None = None
    prepare: Callable[[], Any] = str


def with_pictures(station: Station, client: httpx.Client, small: Path, large: Path) -> list[Feature]:
    def upload(route: str, path: Path, **form: str) -> httpx.Response:
        return client.post(route, files={"views": path.read_bytes()}, data=form)

    predict, observe = partial(upload, "predictions"), partial(upload, "items")
    teach = partial(station.teach, label="carton"), partial(upload, "examples", label="carton")
    crop = station.perceive(small).crop
    return [
        Feature("a hard look, which the next four may include", [], SiglipEncoder().encode, prepare=lambda: crop),
        Feature("predict", ["predict", "{}"], station.predict, predict, lambda: small),
        Feature("predict, 12 megapixels", ["predict", "{}"], station.predict, predict, lambda: large),
        Feature("observe", ["run", "{}"], station.observe, observe, lambda: small),
        Feature("teach", ["teach", "{}", "--label", "carton"], *teach, lambda: small),
        Feature("describe", ["describe", "{}"], station.describe, partial(upload, "words/describe"), lambda: small),
    ]


def with_people(station: Station, client: httpx.Client) -> list[Feature]:
    world, names = MadeUp(size=scale.FEATURES, seed=1), (f"new {number}" for number in count())
    for number in range(20):
        station.teach(
            map(scale.two_looks, world.views(next(names))), description=f"a {WORDS[number % len(WORDS)]} thing"
        )

    def stranger() -> str:
        return station.observe(map(scale.two_looks, world.views(next(names)))).id

    def question() -> str:
        stranger()
        return station.next_question(eager=True).id

    return [
        Feature(
            "next question",
            ["ask", "--all", "--json", "--by", "{}"],
            lambda name: station.next_question(by=name, eager=True),
            lambda name: client.post("questions/next", json={"by": name, "eager": True}),
            stranger,  # its id serves as a new operator's name, who holds no question yet
        ),
        Feature(
            "answer",
            ["ask", "--answer", "{}", "answered"],
            lambda asked: station.answer(asked, next(names)),
            lambda asked: client.post(f"questions/{asked}/answer", json={"label": next(names)}),
            question,
        ),
        Feature(
            "correct",
            ["items", "{}", "--correct", "corrected"],
            lambda item: station.correct(item, next(names)),
            lambda item: client.post("corrections", json={"item_ids": [item], "to": {"label": next(names)}}),
            stranger,
        ),
        Feature(
            "undo",
            ["undo", "{}"],
            station.undo,
            lambda change: client.post(f"changes/{change}/undo"),
            lambda: station.correct(stranger(), next(names)).id,
        ),
        Feature(
            "explain an item",
            ["items", "{}"],
            station.items.explain,
            lambda item: client.get(f"items/{item}/explanation"),
            lambda: station.items.latest(1, product="7")[0].id,
        ),
        Feature("find", ["find", "{}"], station.find, lambda text: client.get(f"words/find?q={text}"), lambda: "red"),
    ]


def with_scenes(station: Station, client: httpx.Client, tray: Path) -> list[Feature]:
    def described() -> str:
        scene = station.scenes.latest(1) or [station.observe_scene(tray)]
        for item, other in pairwise(scene[0].items):
            side = "left" if item.box[0] < other.box[0] else "right"
            station.words.add(item.id, f"the red thing {side} of the blue thing")
        return scene[0].id

    def opened() -> str:
        station.orders.open(reference := next(references), {"7": 2})
        return reference

    phrase, references = "the red thing left of the blue thing", (f"order-{number}" for number in count())
    return [
        Feature(
            "scene, with its order",
            ["scene", "{}", "--expect", "7=2"],
            partial(station.observe_scene, expect={"7": 2}),
            lambda path: client.post("scenes", files={"view": path.read_bytes()}, data={"expect": "7=2"}),
            lambda: tray,
        ),
        Feature(
            "find by a relation",
            ["find", phrase, "--scene", "{}"],
            lambda scene: station.find(phrase, scene=scene),
            lambda scene: client.get("words/find", params={"q": phrase, "scene": scene}),
            cache(described),
        ),
        Feature(
            "open an order",
            ["orders", "{}", "--expect", "7=2"],
            lambda reference: station.orders.open(reference, {"7": 2}),
            lambda reference: client.post("orders", json={"reference": reference, "expect": {"7": 2}}),
            partial(next, references),
        ),
        Feature(
            "close an order",
            ["orders", "{}", "--close"],
            station.orders.close,
            lambda reference: client.post(f"orders/{reference}/close"),
            opened,
        ),
    ]


def with_records(station: Station, client: httpx.Client, catalogue: Path) -> list[Feature]:
    def reading(name: str, command: list[Any], python: Callable[[], Any], route: str) -> Feature:
        return Feature(name, command, lambda _: python(), lambda _: client.get(route))

    latest, beside = station.items.latest, partial(Path, station.folder.parent)
    product = station.products.get("9").id
    return [
        reading("status", ["status"], station.status, "status"),
        reading("report", [], station.items.report, "report"),
        Feature("all products", ["products"], lambda _: station.products.all()),
        reading("search the products", [], partial(station.products.search, "7"), "products?q=7"),
        reading("latest items", ["items"], latest, "items"),
        reading(
            "unsure items", ["items", "--source", "unsure"], partial(latest, source="unsure"), "items?source=unsure"
        ),
        Feature(
            f"plan a catalogue of {CATALOGUE_ROWS:,}",
            ["catalogue", catalogue, "--dry-run"],
            lambda _: station.products.import_catalogue(read_catalogue(catalogue), dry_run=True),
            lambda _: client.post(
                "catalogue", files={"file": (catalogue.name, catalogue.read_bytes())}, data={"dry_run": "true"}
            ),
        ),
        Feature(
            "rename a product",
            ["products", "9", "--name", "{}"],
            lambda name: station.products.rename("9", name=name),
            lambda name: client.post(f"products/{product}/rename", json={"name": name}),
            partial(next, (f"Renamed {number}" for number in count())),
        ),
        Feature("export decisions", ["export", beside("decisions.csv")]),
        Feature("backup", ["backup", beside("backup.zip")]),
        Feature("check", ["check"]),
        Feature("salvage", ["salvage", "{}"], prepare=lambda: beside("salvaged")),
    ]


def cpu_ms(act: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    def spent() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, result = spent(), act(*arguments)
    return 1000 * (spent() - started), result


def call_ms(act: Callable[[Any], Any], prepare: Callable[[], Any], calls: int) -> float:
    times, results = zip(*(cpu_ms(act, prepare()) for _ in range(1 + calls)), strict=True)
    for result in results:
        if isinstance(result, httpx.Response):
            result.raise_for_status()
    return median(times[1:])


def command_ms(*words: Any) -> float:
    ms, done = cpu_ms(partial(subprocess.run, capture_output=True), [sys.executable, "-m", "askless", *words])
    if done.returncode not in (0, Exit.MISMATCH, Exit.UNSURE):
        raise RuntimeError(f"{words}: {done.stderr.decode()}")
    return ms


def measure(folder: Path, files: Files, options: argparse.Namespace) -> Iterator[Row]:
    with Station(folder) as station, serve(station, port=0) as server:
        with httpx.Client(base_url=f"{server.url}/api", timeout=None, trust_env=False) as client:
            features = with_people(station, client) + with_pictures(station, client, files.small, files.large)
            features += with_scenes(station, client, files.tray) + with_records(station, client, files.catalogue)
            features = [each for each in features if re.search(options.only, each.name)]
            times = [
                [way and call_ms(way, each.prepare, options.calls) for way in (each.python, each.http)]
                for each in features
            ]
        arguments = [each.prepare() for each in features]
    for each, argument, ways in zip(features, arguments, times, strict=True):
        words = [argument if word == "{}" else word for word in each.command]
        yield each.name, [*ways, command_ms(words[0], folder, *words[1:]) if words else None]


def measure_sync(folder: Path, calls: int) -> Row:
    """To take in another station's new product. HTTP has no such call, since a server syncs by itself."""
    url, world, numbers = f"sqlite:///{folder.with_name('shared.db')}", MadeUp(size=scale.FEATURES, seed=2), count()
    with Station(folder.with_name("other"), share=url) as other:

        def teach() -> None:
            other.teach(map(scale.two_looks, world.views(name := f"shared {next(numbers)}")), name)
            other.sync()

        with Station(folder, share=url) as station:
            station.sync()
            python = call_ms(lambda _: station.sync(), teach, calls)
        teach()
    return "sync", [python, None, command_ms("share", folder, url)]


def make_files(folder: Path) -> Files:
    files = Files(*(folder / name for name in ("small.jpg", "large.jpg", "tray.jpg", "catalogue.csv")))
    (image := Image.fromarray(scale.picture())).save(files.small, quality=92)
    scale.photograph(files.large, (4000, 3000), image)
    Image.fromarray(Trays(coded=0)[0].photograph()[0]).save(files.tray, quality=92)
    files.catalogue.write_text("sku,name\n" + "".join(f"{row},Product {row}\n" for row in range(CATALOGUE_ROWS)))
    return files


def show(name: str, times: list[float | None]) -> None:
    print(f"| {name} |", " | ".join("" if ms is None else f"{ms:,.0f}" for ms in times), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=["small", "large"], nargs="+", default=["small", "large"])
    parser.add_argument("--only", default="", metavar="PATTERN", help="time the rows whose name has this")
    parser.add_argument("--calls", type=int, default=3, help="of each, after one that warms up")
    stations, options = dict(zip(["small", "large"], scale.STATIONS, strict=True)), parser.parse_args()
    for products, items in map(stations.get, options.size):
        print(scale.heading(f"{products:,} products and {items:,} items, ms", "Python", "HTTP", "Command"))
        with tempfile.TemporaryDirectory() as scratch:
            scale.fill(folder := Path(scratch, "station"), products, items, pictured=100)
            for row in measure(folder, make_files(Path(scratch)), options):
                show(*row)
            if re.search(options.only, "sync"):
                show(*measure_sync(folder, options.calls))
        print()
    print(f"askless --help: {command_ms('--help'):.0f} ms")
