"""How quick the operator's page is at 5,000 products and 100,000 items, while the generated belt runs.

    python benchmarks/page.py FOLDER

The station in FOLDER is filled on the first run and reused afterwards. Its history is MADE UP: random features and a
few repeated pictures, written straight into the ledger. That says nothing of accuracy. The belt, the encoder, the
server and Chromium (found on PATH) are real, and share the machine. Times are taken in the browser.
"""

import argparse
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event, Thread

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from askless import CatalogueEntry, Sighting, Station
from askless.demo import Belt
from askless.ledger import facts, schema
from askless.ledger.crops import crop_path
from askless.ledger.database import Database
from askless.perception.encoder import DinoColourEncoder
from askless.records.views import unit
from askless.web import serve

PRODUCTS, ITEMS = 5000, 100_000
EXAMPLES = 2  # of each product
DESCRIBED = 300  # items, each by the last words of its name
SECONDS_APART = 6  # made-up items: a week in all
BELT_PACE = 1.0  # seconds for each real item
NOISE = 0.25  # between made-up views of one product, against 1 between products
KEY_HELD = 80  # milliseconds, as by a finger
READING = 700  # milliseconds that the operator looks at each question
SCREENS = ["live", "bench", "questions", "products", "products?q=soda", "words", "words?view=colours", "history"]
SCREENS += ["history?source=unsure", "report"]

# Resolves once `isDone` holds and the pictures in view have loaded, at the next frame.
SHOWN = """window.shown = async (isDone) => {
  const inView = (image) => image.getBoundingClientRect().top < innerHeight;
  while (!isDone() || [...document.images].some((image) => !image.complete && inView(image)))
    await new Promise(requestAnimationFrame);
  return performance.now();
}"""
OPENED = "shown(() => document.querySelector('.screen[aria-busy=false]'))"
SWITCH = """async (screen) => {
  const [began, before] = [performance.now(), document.querySelector('.screen')];
  location.hash = `#/${screen}`;
  return await shown(() => ![null, before].includes(document.querySelector('.screen[aria-busy=false]'))) - began;
}"""
ARM = """() => {
  const asked = () => document.querySelector('[data-question]')?.dataset.question, before = asked();
  window.took = new Promise((resolve) => addEventListener('keydown', async ({ timeStamp }) => {
    while (asked() === before) await new Promise(requestAnimationFrame);
    const times = [performance.now(), await shown(() => true)];
    times.push(await shown(() => document.querySelector('.screen[aria-busy=false]')));
    resolve(times.map((time) => time - timeStamp));
  }, { once: true }));
}"""


def fill(folder: Path, samples: list[Sighting], means: np.ndarray, items: int) -> None:
    rng, count = np.random.default_rng(1), len(means)
    names = [good.name for good in Belt(count).goods]
    with Station(folder) as station:
        station.products.import_catalogue([CatalogueEntry(f"M-{n:04}", name) for n, name in enumerate(names)])
        products = station.products.all()
    for index, sample in enumerate(samples):
        Image.fromarray(sample.crop).save(folder / f"made-up-{index}.jpg", quality=92)
    database, encoder = Database(folder), DinoColourEncoder().fingerprint
    with database.write(durable=False) as db:
        facts.put(db, "encoder", encoder)
        for first in range(0, items, count):
            is_taught = first < EXAMPLES * count
            chosen = np.arange(count) if is_taught else (count * rng.random(count) ** 2).astype(int)
            vectors = unit(means[chosen] + NOISE * unit(rng.standard_normal(means.shape, np.float32)))
            rows = []
            for number, (index, vector) in enumerate(zip(chosen, vectors, strict=True), first + 1):
                source = "code" if is_taught else ("code", "model", None)[np.searchsorted([0.3, 0.98], rng.random())]
                when = time.time() - (items - number) * SECONDS_APART
                rows.append(made_up_rows(number, when, products[index], source, vector, encoder, is_taught=is_taught))
                path = crop_path(folder, rows[-1][0]["id"], 0)
                path.parent.mkdir(parents=True, exist_ok=True)
                os.link(folder / f"made-up-{index % len(samples)}.jpg", path)
            tables = schema.items, schema.views, schema.features, schema.evidence
            for table, values in zip(tables, zip(*rows, strict=True), strict=True):
                db.execute(table.insert(), list(values))
    database.close()
    with Station(folder) as station:
        station.items.prune()  # nothing goes, but its books are then as on a station that has run all along
        for item in station.items.latest(DESCRIBED, source="code"):
            station.words.add(item.id, " ".join(item.name.split()[-2:]))


def made_up_rows(number, when, product, source, vector, encoder, *, is_taught):
    item_id = schema.new_id()
    named, view = product.id if source else None, {"item_id": item_id, "position": 0}
    item = {"number": number, "id": item_id, "origin": "camera", "time": when, "view_count": 1, "waiting": False}
    item |= {"decided_label": source and product.label, "decided_source": source, "decided_confidence": 1.0}
    item |= {"guess": product.id, "check_of": named if source == "code" and not is_taught else None}
    item |= {"standing": number, "product_id": named, "source": source, "reference": "made up"}
    claim = {"number": number, "item_id": item_id, "claim": "is" if source else "unsure", "product_id": named}
    claim |= {"source": source or "model", "reason": "passed", "retracted": False, "time": when}
    claim |= {"teaches": [0] if is_taught else None, "guesses": [[product.id, 0.999 if source else 0.6]]}
    return item, view, view | {"fingerprint": encoder, "vector": vector.astype("<f2").tobytes()}, claim


def add_doubts(station: Station, samples: list[Sighting], means: np.ndarray, groups: int) -> None:
    """Groups of three items that lie between two made-up products."""
    rng = np.random.default_rng(station.status().items)
    for group in range(groups):
        between = unit(means[rng.choice(len(means), 2, replace=False)].sum(axis=0))
        for _ in range(3):
            views = unit(between + NOISE * unit(rng.standard_normal((4, means.shape[1]))))
            station.observe(Sighting(samples[group % len(samples)].crop, view) for view in views)


@contextmanager
def running(station: Station, belt: Belt) -> Iterator[list[int]]:
    stop, passed = Event(), []

    def run() -> None:
        for passing in belt:
            began = time.monotonic()
            passed.append(station.observe(passing.views()).views)
            if stop.wait(began + BELT_PACE - time.monotonic()):
                return

    thread = Thread(target=run)
    thread.start()
    try:
        yield passed
    finally:
        stop.set()
        thread.join()


def time_answers(page: Page, url: str, answers: int) -> np.ndarray:
    page.goto(f"{url}/#/questions")
    page.evaluate(OPENED)
    times = []
    for _ in range(answers):
        if (anyway := page.get_by_text("Ask me anyway")).count():
            anyway.click()
        page.wait_for_selector(".suggestion")
        page.wait_for_timeout(READING)
        page.evaluate(ARM)
        page.keyboard.press("1", delay=KEY_HELD)
        times.append(page.evaluate("took"))
    return np.array(times)


def new_page(browser: Browser) -> Page:
    """With an empty cache."""
    page = browser.new_page()
    page.add_init_script(SHOWN)
    return page


def time_opening(page: Page, url: str) -> float:
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    return page.evaluate(OPENED)


def time_switching(page: Page, screen: str) -> float:
    """From another screen, as by the bar."""
    page.evaluate(SWITCH, "live" if screen == "bench" else "bench")
    return page.evaluate(SWITCH, screen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--answers", type=int, default=50)
    parser.add_argument("--products", type=int, default=PRODUCTS, help="for a new FOLDER; give it again on later runs")
    parser.add_argument("--items", type=int, default=ITEMS, help="for a new FOLDER")
    arguments = parser.parse_args()
    folder, belt = arguments.folder, Belt()
    is_new = not folder.exists()
    if not is_new and not (folder / "made-up-0.jpg").exists():
        parser.error(f"{folder} was not made by this benchmark. Give a folder that does not exist yet.")
    with Station(folder) as station:
        samples = [station.perceive(belt.show(good).view(1)) for good in belt.goods]
    means = unit(np.random.default_rng(0).standard_normal((arguments.products, len(samples[0].features))))
    if is_new:
        began = time.monotonic()
        fill(folder, samples, means, arguments.items)
        print(f"Filled {folder} with made-up history in {time.monotonic() - began:.0f} s.")

    with Station(folder) as station, serve(station, port=0, camera=lambda: samples[0].crop) as server:
        add_doubts(station, samples, means, arguments.answers)
        status = station.status()
        print(f"{status.products:,} products, {status.items:,} items, {status.waiting:,} waiting.")
        with sync_playwright() as playwright, running(station, belt) as passed:
            began = time.monotonic()
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            print("Opening a screen with its pictures, from a blank tab or from another screen, in ms (goal: 1,000):")
            for screen in (*SCREENS, f"products/{station.products.get('M-0000').id}"):
                with closing(new_page(browser)) as page:
                    first, again = (time_opening(page, f"{server.url}/#/{screen}") for _ in range(2))
                    switched = time_switching(page, screen)
                print(f"  {screen[:24]:<24} first visit {first:5.0f}   again {again:5.0f}   by the bar {switched:5.0f}")
            times = time_answers(new_page(browser), server.url, arguments.answers)
            print(f"Key press to next question, {len(times)} answers, in ms (goal: 100 at the 95th percentile):")
            for caption, column in zip(
                ("drawn", "with all its pictures", "the answer saved too"), times.T, strict=True
            ):
                print(f"  {caption:<24} median {np.median(column):5.0f}   95th {np.percentile(column, 95):6.0f}")
            print(f"The belt passed {len(passed)} items, {sum(passed)} views, in {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()
