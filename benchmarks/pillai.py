"""Draws Figures 2 to 4 of Pillai et al. DATA holds descriptions.csv, truth.csv and the pictures that they name.

Each seed holds out another quarter of the objects. A view's colour is right if, of the colour words, the one that fits
it best is true of it.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from askless import Station
from askless.research import charts
from askless.research.conversation import FOLDS, Conversation
from askless.research.experiment import Plan, WordExperiment, Workplace
from askless.research.layouts import read_words
from askless.research.methods import WORD_METHODS
from askless.research.results import Result, kept, mean_text, over_seeds, versions

POLICIES = "askless", "pillai", "manual"
COLOURS = "green", "red", "yellow", "blue", "purple", "orange"  # six, as in the paper
# As the paper's Figure 2, with this data's words for shapes and kinds.
KEYWORDS = "arch", "banana", "blue", "block", "cylinder", "green", "half", "object", "cube", "red", "triangle", "yellow"
POINTS = 9


def run(trial):
    curve = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Station(folder, learn="words", **WORD_METHODS[trial.policy]) as station,
    ):
        talk = Conversation(experiment.things, station, trial.seed)
        for outcome in talk.play(POINTS):
            truth, fits = talk.test(COLOURS + KEYWORDS)
            truth, colours = truth[:, : len(COLOURS)], fits[:, : len(COLOURS)]
            is_right = truth[np.arange(len(truth)), colours.argmax(axis=1)] & (colours.max(axis=1) > 0)
            curve.append(vars(outcome) | {"accuracy": is_right[truth.any(axis=1)].mean()})
    sums = {"fits": (truth.T @ fits[:, len(COLOURS) :]).tolist(), "views": truth.sum(axis=0).tolist()}
    return Result(trial, sums, versions(), curve)


def figure_2(runs, path):
    fits, views = (np.sum([run.settings[name] for run in runs], axis=0) for name in ("fits", "views"))
    means = (fits / views[:, None])[:4]
    with charts.panels(1) as (figure, (panel,)):
        figure.set_size_inches(7.6, 2.1)
        panel.imshow(means, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        panel.set(xticks=range(len(KEYWORDS)), xticklabels=KEYWORDS, yticks=range(4), yticklabels=COLOURS[:4])
        panel.set(xlabel="Keyword's classifier", ylabel="True colour")
        panel.grid(visible=False)
        for (row, column), mean in np.ndenumerate(means):
            panel.text(column, row, f"{mean:.2f}", ha="center", va="center", color="white" if mean > 0.6 else "black")
        figure.savefig(path, dpi=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="a folder for the features, the runs and the figures")
    options = parser.parse_args()
    runs = options.out / "runs"
    experiment = WordExperiment(Plan(), Workplace(runs, options.out / "cache"), read_words(options.data))
    trials = Plan(POLICIES, seeds=range(FOLDS)).trials
    results = [kept(runs, trial, {"data": str(options.data)}, lambda trial=trial: run(trial)) for trial in trials]

    figure_2(over_seeds(results)["steady", "pillai"], options.out / "pillai-figure-2.png")
    for number, (x, y) in ((3, ("descriptions", "accuracy")), (4, ("items", "descriptions"))):
        with charts.curves(results, x, y) as figure:
            figure.savefig(options.out / f"pillai-figure-{number}.png", dpi=80)
    forms = {"descriptions": ".0f", "answers": ".0f", "accuracy": ".1%", "precision": ".1%"}
    print("| Method | Descriptions | All answers | Colour right | Precision |\n" + "| --- " * 5 + "|")
    for (_, policy), some in over_seeds(results).items():
        cells = (mean_text([run.curve[-1][name] for run in some], form) for name, form in forms.items())
        print("|", " | ".join([policy, *cells]), "|")
