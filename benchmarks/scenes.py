"""How well and how fast objects are found in pictures of several, and how many orders then pass unaided.

A folder holds `images/`, `truth.csv` (image, label, left, top, right, bottom) and, from a fixed camera, `empty.jpg`:
`render_trays.py` makes one. For `find`, it may instead hold `NAME_{rgb.jpg,depth.png,label.png}`, as for `cutout.py`.

find     the finder alone. An object is found if a box overlaps its own by half (intersection over union). Spurious
         boxes are for each 100 objects. A picture is exact if all are found and none is spurious.
speed    `observe_scene` on the trays nearest to six objects, at a station that was taught from the others. With --grid,
         also SAM 2's own 32 x 32 points in transformers, which needs `pip install torch torchvision transformers`.
orders   an empty station sees trays while an operator answers. Then nobody does, and it checks true orders, and then
         orders with an item added, left out or swapped. A tray is "sure but miscounted" if no object is in doubt, and
         yet the labels are not what it holds: some false order would pass.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cutout import KINECT
from PIL import Image

from askless import NotAnItem, Station, View
from askless.perception.images import load_image
from askless.perception.objects import Finder
from askless.perception.regions import corners
from askless.perception.weights import SAM

MAX_PIXELS = 100_000_000


class Tray(NamedTuple):
    path: Path
    labels: list[str]
    boxes: list[tuple[float, ...]]


def box_of(mask):
    return tuple(corners(mask).ravel() + 0.5)


def read_trays(folder):
    if not (folder / "truth.csv").exists():
        marked = {path: np.asarray(Image.open(beside(path, "label"))) for path in sorted(folder.glob("*_rgb.jpg"))}
        return [Tray(path, [], [box_of(ids == n) for n in np.unique(ids[ids > 1])]) for path, ids in marked.items()]
    trays = {}
    with (folder / "truth.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            tray = trays.setdefault(row["image"], Tray(folder / "images" / row["image"], [], []))
            tray.labels.append(row["label"])
            tray.boxes.append(tuple(float(row[side]) for side in ("left", "top", "right", "bottom")))
    return [trays[name] for name in sorted(trays)]


def beside(path, kind):
    return path.with_name(path.name.replace("rgb.jpg", f"{kind}.png"))


def overlap(a, b):
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


def match(boxes, truth):
    """For each box that fits a true one, the index of that."""
    fits = sorted((overlap(box, true), at, which) for at, box in enumerate(boxes) for which, true in enumerate(truth))
    matched = {}
    for fit, at, which in reversed(fits):
        if fit >= 0.5 and at not in matched and which not in matched.values():
            matched[at] = which
    return matched


def true_labels(scene, tray):
    """By item id. None for a spurious one."""
    matched = match([item.box for item in scene.items], tray.boxes)
    return {item.id: tray.labels[matched[at]] if at in matched else None for at, item in enumerate(scene.items)}


def timed(times, act, *args, **keywords):
    started = time.perf_counter(), time.process_time()
    result = act(*args, **keywords)
    times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
    return result


def seconds(times):
    return "{:.2f} s, {:.2f} s of CPU".format(*np.median(times, axis=0))


def find(args):
    finder, trays = Finder(threads=args.threads), read_trays(args.folder)[: args.trays]
    ways = {"plain": lambda _: {}}
    if (empty := args.folder / "empty.jpg").exists():
        ways["bench"] = lambda _: {"background": load_image(empty, MAX_PIXELS)}
        print("objects on the empty tray:", len(finder(load_image(empty, MAX_PIXELS))))
    elif not trays[0].labels:
        ways["depth"] = lambda path: {
            "depth": np.asarray(Image.open(beside(path, "depth")), np.float32) / 1000,
            "intrinsics": KINECT,
        }
    for way, extras in ways.items():
        counts, times = Counter(), []
        for tray in trays:
            masks = timed(times, finder, load_image(tray.path, MAX_PIXELS), **extras(tray.path))
            found = len(match([box_of(mask) for mask in masks], tray.boxes))
            counts.update(true=len(tray.boxes), found=found, spurious=len(masks) - found)
            counts["exact"] += found == len(masks) == len(tray.boxes)
        print(
            f"{way}: found {counts['found'] / counts['true']:.1%} of {counts['true']},",
            f"spurious {100 * counts['spurious'] / counts['true']:.1f}, exact {counts['exact']} of {len(trays)},",
            seconds(times),
            flush=True,
        )


def speed(args):
    trays = sorted(read_trays(args.folder), key=lambda tray: abs(len(tray.boxes) - 6))
    trays, others, taught = trays[: args.trays], trays[args.trays :], Counter()
    with tempfile.TemporaryDirectory() as folder, Station(folder, threads=args.threads) as station:
        for tray in others:
            for label, box in zip(tray.labels, tray.boxes, strict=True):
                taught[label] += 1
                if taught[label] <= args.examples:
                    station.teach(View(tray.path, box=box), label=label)
        station.scenes.prepare()
        for way in ("plain", "bench"):
            if way == "bench":
                station.scenes.set_bench(args.folder / "empty.jpg")
            station.observe_scene(others[-1].path)  # loads the models
            times = []
            for tray in trays:
                timed(times, station.observe_scene, tray.path, expect=tray.labels)
            print(f"{way}:", seconds(times), flush=True)
    if args.grid:
        print("transformers' grid:", seconds(grid_times(trays[0].path, args.threads)))


def grid_times(path, threads):
    import torch
    from transformers import pipeline

    torch.set_num_threads(threads)
    generate, times = pipeline("mask-generation", SAM.repository, revision=SAM.revision, device="cpu"), []
    timed(times, generate, Image.open(path), points_per_batch=16)
    return times


def falsified(labels, products, random):
    first, *rest = map(str, random.permutation(labels))
    other = str(random.choice([product for product in products if product != first]))
    return [rest, [first, first, *rest], [other, *rest]][random.integers(3)]


def orders(args):
    trays, random = read_trays(args.folder), np.random.default_rng(args.seed)
    if len(trays) < (needed := args.attended + args.true + args.false):
        raise SystemExit(f"{args.folder} holds {len(trays)} trays, and {needed} are needed.")
    products, truth, counts = sorted({label for tray in trays for label in tray.labels}), {}, defaultdict(Counter)
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, Station(folder, threads=args.threads) as station:
        station.scenes.set_bench(args.folder / "empty.jpg")
        phases = ["attended"] * args.attended + ["true"] * args.true + ["false"] * args.false
        for phase, tray in zip(phases, trays, strict=False):
            order = falsified(tray.labels, products, random) if phase == "false" else tray.labels
            scene = timed(times[phase], station.observe_scene, tray.path, expect=order)
            truth |= (labels := true_labels(scene, tray))
            count = counts[phase]
            count.update([scene.verdict, "trays"])
            count["exactly found"] += None not in labels.values() and len(labels) == len(tray.labels)
            is_right = Counter(item.label for item in scene.items) == Counter(tray.labels)
            count["sure but miscounted"] += not (scene.doubtful or is_right)  # so some false order would pass
            count["objects"] += len(labels)
            count["named"] += sum(item.label is not None for item in scene.items)
            count["wrong"] += sum(item.label not in (None, labels[item.id]) for item in scene.items)
            while phase == "attended" and (question := station.next_question()):
                station.answer(question.id, truth.get(question.item_id) or NotAnItem())
                count["answers"] += 1
    for phase, count in counts.items():
        print(f"{phase}:", ", ".join(f"{name} {number}" for name, number in sorted(count.items())), end="; ")
        print("a tray takes", seconds(times[phase]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["find", "speed", "orders"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--trays", type=int, help="for find and speed: how many. The default is all, or 10")
    parser.add_argument("--examples", type=int, default=10, help="for speed: taught of each product")
    parser.add_argument("--grid", action="store_true", help="for speed")
    for name in ("attended", "true", "false"):
        parser.add_argument(f"--{name}", type=int, default=200, help="for orders: trays")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.check == "speed":
        args.trays = args.trays or 10
    {"find": find, "speed": speed, "orders": orders}[args.check](args)
