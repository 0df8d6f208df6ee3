"""How fast an answer about words is learned; and, given a data folder, how well beside the method of Pillai et al.

The folder holds `images/KIND/KIND_N/*.png`, `descriptions.csv` (object, text) and `truth.csv` (object, words). Each N
is held back in turn. Precision is mean average precision on the held-back views, over the true words that at least a
tenth of the descriptions of their objects use. Descriptions and questions are a share of the views shown.
"""

import argparse
import csv
import itertools
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from askless import Sighting, Station
from askless.research.conversation import average_precision
from askless.research.operator import Operator

WORDS, DESCRIPTIONS, ANSWERS = 500, 2000, 40
METHODS = ("askless", "paper-rgb", "paper-kernel")


def speed(folder):
    """Made-up features of the default encoder's size. Each word is a direction, and an item the sum of its words'."""
    random = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = list({"".join(random.choice(syllables, 5)): None for _ in range(2 * WORDS)})[:WORDS]
    meanings = random.standard_normal((WORDS, 677), np.float32)

    def thing():
        chosen = random.choice(WORDS, 4, replace=False)
        return Sighting(np.zeros((8, 8, 3), np.uint8), meanings[chosen].sum(axis=0) / 52), [words[i] for i in chosen]

    with Station(folder, learn="words") as station:
        for view, said in (thing() for _ in range(DESCRIPTIONS)):
            station.teach(view, description="This is a " + " ".join(said))
        print(f"{len(station.words.all())} words, {DESCRIPTIONS} descriptions")
        spans = defaultdict(list)

        def timed(name, act, *arguments):
            start = np.array([time.perf_counter(), time.process_time()])
            result = act(*arguments)
            spans[name].append(np.array([time.perf_counter(), time.process_time()]) - start)
            return result

        def learn(question, text, view):
            station.answer(question.id, text)
            return station.describe(view)  # the model is refitted when it is next used

        for _ in range(250):
            station.observe(thing()[0])
        for _ in range(ANSWERS):
            question = timed("choose a question", lambda: station.next_question(eager=True))
            view, said = thing()
            timed(
                "answer, refit, describe",
                learn,
                question,
                " ".join(said) if question.kind == "describe" else True,
                view,
            )
            timed("find", station.find, said[0])
    for name, taken in spans.items():
        (wall, cpu), slow = 1000 * np.median(taken, axis=0), 1000 * np.percentile(taken, 95, axis=0)[0]
        print(f"{name:<24} median {wall:4.0f} ms ({cpu:.0f} ms of CPU), 95th percentile {slow:.0f} ms")


class Data:
    def __init__(self, folder, station):
        self.views, self.texts = defaultdict(list), defaultdict(list)
        for path in sorted(folder.glob("images/*/*/*.png")):
            self.views[path.parent.name].append(station.perceive(path))
        for row in rows(folder / "descriptions.csv"):
            self.texts[row["object"]].append(row["text"])
        self.truth = {row["object"]: set(row["words"].split()) for row in rows(folder / "truth.csv")}
        true_of = {
            word: [name for name in self.truth if word in self.truth[name]]
            for word in set().union(*self.truth.values())
        }
        self.words = [word for word, names in true_of.items() if self.is_said(word, names)]

    def is_said(self, word, names):
        return (
            np.mean([word in re.findall(r"[\w-]+", text.lower()) for name in names for text in self.texts[name]]) >= 0.1
        )

    def reply(self, question, name, random):
        if question.kind == "describe":
            return str(random.choice(self.texts[name]))
        if question.word in self.words:
            return question.word in self.truth[name]
        return True if self.is_said(question.word, [name]) else None


def rows(path):
    return csv.DictReader(path.read_text("utf-8").splitlines())


def trial(station, data, held_back, is_manual, random):
    scenes = [(name, view) for name, views in data.views.items() if name not in held_back for view in views]
    asked, names = [], {}
    if is_manual:
        for name in sorted(data.views.keys() - held_back):
            station.teach(data.views[name], description=str(random.choice(data.texts[name])))
            asked.append("describe")
    else:
        operator = Operator(station, lambda question: data.reply(question, names[question.item_id], random))
        for name, view in (scenes[i] for i in random.permutation(len(scenes))):
            names[station.observe(view).id] = name
            operator.visit()
        asked += operator.asked.elements()
    tests = [(data.truth[name], station.describe(view)) for name in held_back for view in data.views[name]]
    precisions = []
    for word in data.words:
        fits, scores = np.array([(word in truth, said.get(word, 0)) for truth, said in tests]).T
        precisions += [average_precision(fits > 0, scores)] if fits.any() else []
    return asked.count("describe") / len(scenes), len(asked) / len(scenes), np.mean(precisions)


def accuracy(data_folder, scratch, seeds, methods, interactive):
    with Station(scratch / "encoder") as station:
        data = Data(data_folder, station)
    folds = defaultdict(set)
    for name in data.views:
        folds[name.rpartition("_")[2]].add(name)
    for is_manual, method in [*((True, each) for each in methods), *((False, each) for each in interactive)]:
        figures = []
        for seed, (number, held_back) in itertools.product(seeds, enumerate(folds.values())):
            with Station(tempfile.mkdtemp(dir=scratch), learn="words", word_method=method) as station:
                figures.append(trial(station, data, held_back, is_manual, np.random.default_rng([seed, number])))
        descriptions, questions, precision = 100 * np.mean(figures, axis=0)
        print(
            f"{'one an object' if is_manual else 'interactive':<14}{method:<13}"
            f"descriptions {descriptions:3.0f}%  questions {questions:3.0f}%  precision {precision:.1f}%",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?", help="without it, measure speed")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS, help="to give one description each")
    parser.add_argument("--interactive", nargs="*", choices=METHODS, default=METHODS[:1], help="the paper's are slow")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if arguments.data:
            accuracy(arguments.data, Path(temporary), arguments.seeds, arguments.methods, arguments.interactive)
        else:
            speed(Path(temporary))
