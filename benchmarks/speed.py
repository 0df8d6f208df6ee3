"""Times askless against the usual pipelines, in one run and on the same cores.

Needs `pip install torch transformers openvino scikit-learn`, then `pip uninstall openvino-telemetry`.
DATA is as for `pools.py`, and holds `coil100` and `shelf`.
The paper's method is charged only for its views through transformers, not for its classifier or its storage.
The time that it takes to make the shift's pictures, which a camera would not spend, is given apart.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import openvino
import pools
import torch
from PIL import Image
from scale import photograph, timed
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits
from transformers import AutoModel, SiglipVisionModel

from askless import Station, View
from askless.learning.recogniser import Recogniser
from askless.perception.barcodes import read_barcodes
from askless.perception.dino_graph import PIXEL_MEAN, PIXEL_SPREAD
from askless.perception.encoder import SiglipEncoder
from askless.perception.images import load_grey, load_image
from askless.perception.weights import DINO, SIGLIP_VISION
from askless.records.learning import Lesson
from askless.system.hub import silence_telemetry

ITEMS = 2000
PAPER_VIEWS = 3.44  # for each item of this shift
LAST_LESSONS = 128  # enough to take in a refit of the metric


class ClassToken(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(DINO.repository, revision=DINO.revision)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model(pixels).pooler_output


def mean_ms(act: Callable[[Any], Any], inputs: Iterable[Any]) -> float:
    """The first input only warms up."""
    times: list[float] = []
    for each in inputs:
        timed(times, act, each)
    return float(np.mean(times[1:]))


def prepared(path: Path, mean: Any = PIXEL_MEAN, spread: Any = PIXEL_SPREAD) -> np.ndarray:
    pixels = np.asarray(Image.open(path).convert("RGB").resize((224, 224), Image.Resampling.BICUBIC), np.float32)
    return np.ascontiguousarray(((pixels - mean) / spread).transpose(2, 0, 1)[None])


def pipelines(scratch: Path) -> dict[str, Callable[[Path], Any]]:
    silence_telemetry()
    import onnxruntime

    model, exported = ClassToken().eval().requires_grad_(False), scratch / "dino.onnx"
    torch.onnx.export(model, (torch.zeros(1, 3, 224, 224),), exported, input_names=["pixels"], dynamo=False)
    session = onnxruntime.InferenceSession(exported)
    compiled = openvino.compile_model(exported, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return {
        "transformers": lambda path: model(torch.from_numpy(prepared(path))),
        "ONNX Runtime": lambda path: session.run(None, {"pixels": prepared(path)}),
        "OpenVINO": lambda path: compiled(prepared(path)),
    }


def hard_look_ms(photos: list[Path]) -> tuple[float, float]:
    """Ours, and transformers'."""
    published = SIGLIP_VISION.model
    model = SiglipVisionModel.from_pretrained(published.repository, revision=published.revision).requires_grad_(False)
    ours = mean_ms(lambda path: SiglipEncoder().encode(load_image(path, 10**8)), photos)
    return ours, mean_ms(lambda path: model(torch.from_numpy(prepared(path, 127.5, 127.5))), photos)


class Shift(NamedTuple):
    """Times are milliseconds."""

    item: float  # with its share of the questions and answers
    pictures: float  # to make those of an item, on top of that
    views: float
    answers: list[float]


def shift(station: Station, data: Path) -> Shift:
    random, truth, making, answers = np.random.default_rng(0), {}, [], []

    def views(label: str, pictures: Iterator[Any]) -> Iterator[View]:
        code_at = random.integers(2 * pools.VIEWS)
        for at in range(pools.VIEWS):
            yield View(timed(making, next, pictures), code=label if at == code_at else None)

    started = time.perf_counter()
    for _, label, pictures in islice(pools.sources(data, "coil100"), ITEMS):
        truth[station.observe(views(label, pictures())).id] = label
        while len(truth) % 100 == 0 and (question := station.next_question()):
            timed(answers, station.answer, question.id, truth[question.item_id])
    spent, count = 1000 * (time.perf_counter() - started), len(truth)
    return Shift((spent - sum(making)) / count, sum(making) / count, len(making) / count, answers)


def learning_ms(station: Station) -> tuple[float, float]:
    """On the station's own examples: to take in one more and judge an item, and to refit logistic regression."""
    with station._engine.snapshot() as (_, memory):
        held = (lesson for product in station.products.all() for lesson in memory.examples(product.id))
        lessons = [replace(lesson, features=memory.glance(lesson.features), trace=None) for lesson in held]
    learner = Recogniser()

    def learn(lesson: Lesson) -> None:
        learner.learn(lesson)
        learner.assess(lesson.features[:1])

    lessons.sort(key=lambda lesson: lesson.number)
    for lesson in lessons[:-LAST_LESSONS]:
        learner.learn(lesson)
    with threadpool_limits(1):  # as a station runs it
        ours = mean_ms(learn, lessons[-LAST_LESSONS:])
    labels = [lesson.product for lesson in lessons for _ in lesson.features]
    features = np.vstack([lesson.features for lesson in lessons])
    return ours, mean_ms(lambda model: model.fit(features, labels), [LogisticRegression(C=100, max_iter=1000)] * 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    photos = sorted((data / "shelf").glob("test/*/*.jpg"))[:400:10]
    with (
        tempfile.TemporaryDirectory() as name,
        Station(Path(name, "a")) as belt,
        Station(Path(name, "b"), look_harder=False) as glancing,
    ):
        others = {name: mean_ms(pipeline, photos) for name, pipeline in pipelines(Path(name)).items()}
        usual = others["transformers"]
        belt.perceive(photos[0])  # loads the model
        run = shift(belt, data)
        for path in photos:
            glancing.teach(path, path.parent.name)
        others |= {"predict, 224 px": mean_ms(glancing.predict, photos)}
        for what, ms in others.items():
            print(f"{what}: {ms:.1f} ms, {usual / ms:.1f} times transformers")
        paper, answer, (learn, refit) = PAPER_VIEWS * usual, np.median(run.answers), learning_ms(belt)
        print(f"An item of {run.views:.2f} views: {run.item:.1f} ms, {paper / run.item:.1f} times the paper's method")
        print(f"With making its pictures: {(made := run.item + run.pictures):.1f} ms, {paper / made:.1f} times")
        print(f"Learning an example: {learn:.1f} ms, {refit / learn:.0f} times as fast as refitting ({refit:.0f} ms)")
        print(f"A whole answer, the median of {len(run.answers)}: {answer:.1f} ms, {refit / answer:.0f} times")

        large = photograph(Path(name, "large.jpg"), (4000, 3000), Image.open(photos[0]))
        whole = mean_ms(glancing.predict, [large] * 8)
        codes = mean_ms(lambda path: read_barcodes(load_grey(path, 10**8)), [large] * 8)
        beyond = (whole - codes) / others["predict, 224 px"]
        print(f"12 megapixels in {large.stat().st_size / 1e6:.1f} MB: {whole:.0f} ms; its codes alone {codes:.0f} ms")
        print(f"Beyond its codes: {beyond:.1f} times a small picture")

    ours, theirs = hard_look_ms(photos)
    print(f"A hard look: {ours:.0f} ms, {theirs / ours:.1f} times transformers ({theirs:.0f} ms)", flush=True)
    # In a process of its own, so that torch takes no part in its memory.
    subprocess.run(
        [sys.executable, Path(__file__).with_name("scale.py"), "--passing", "400", "--large-only"], check=True
    )
