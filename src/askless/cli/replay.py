"""`askless replay`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askless.cli.common import count, progress, say, show_table, warn
from askless.cli.photos import Skipped
from askless.errors import InputError
from askless.system.extras import require

if TYPE_CHECKING:
    from askless.research.experiment import Experiment, Plan, Workplace

POLICY_HELP = (
    "Repeat it to compare. Names: askless, suzuki, standard, random, or module:Class. "
    "Words: askless, pillai, pillai-kernel, manual."
)
SCENARIO_HELP = "Repeat it for several: recorded, steady, head-start, skewed, unlike-tests, arrivals, repackaged."
LEARNER_HELP = "For every policy: gallery, softmax, resnet18, resnet18-small, or module:Class."
FEWEST_ITEMS = 3  # of a product on average, below which a replay shows little


def replay(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="An export, or a subfolder for each label.")],
    out: Annotated[Path, typer.Option(help="Gets report.html, results.csv and the work so far.")] = Path("replay"),
    policy: Annotated[list[str] | None, typer.Option(help=POLICY_HELP)] = None,
    scenario: Annotated[list[str] | None, typer.Option(help=SCENARIO_HELP)] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How many runs of each.")] = 1,
    first_seed: Annotated[int, typer.Option(min=0, help="The others follow it.")] = 0,
    words: Annotated[bool, typer.Option("--words", help="Replay an export's descriptions, not its labels.")] = False,
    learner: Annotated[str | None, typer.Option(help=LEARNER_HELP)] = None,
    encoder: Annotated[str | None, typer.Option(help="Your own, as module:Class.")] = None,
    items: Annotated[int | None, typer.Option(min=1, help="The most items in one run.")] = None,
    cut: Annotated[int | None, typer.Option(min=1, help="Cut long sweeps into items of this many views.")] = None,
    codes: Annotated[float | None, typer.Option(min=0, max=1, help="Show a code on this share of the items.")] = None,
    noise: Annotated[float, typer.Option(min=0, max=1, help="The share of answers that name a random product.")] = 0,
    visit: Annotated[int, typer.Option(min=1, help="Items between the operator's visits.")] = 100,
    points: Annotated[int, typer.Option(min=1, max=1000, help="How often a run is measured.")] = 10,
    setting: Annotated[list[str] | None, typer.Option("--set", help="A station's setting, as NAME=VALUE.")] = None,
    cache: Annotated[Path | None, typer.Option(help="Where features are kept.", show_default="OUT/cache")] = None,
) -> None:
    """Try askless, and other methods, on pictures whose labels are known. Run it again to resume."""
    require("matplotlib", "research")
    from askless.research.experiment import Plan, Workplace
    from askless.research.report import over_budget, write_report
    from askless.research.results import summary, write_csv

    if out.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"The results would land among the pictures in {folder}. Give another folder as --out.")
    settings = dict(map(_name_and_value, setting or ())) | ({"encoder": encoder} if encoder else {})
    if any(":" in name for name in (*(policy or ()), learner or "", settings.get("encoder", ""))):
        sys.path.append(str(Path.cwd()))
    numbers = range(first_seed, first_seed + seeds)
    plan = Plan(
        policy or ["askless"], scenario or [], [*numbers], learner, items, codes, noise, visit, points, settings
    )
    skipped = Skipped()
    place = Workplace(out / "runs", cache or out / "cache", skipped, lambda files: progress(files, "Encoding"))
    plan, experiment, notes = _prepare(folder, plan, place, words=words, cut=cut)
    for note in notes:
        warn(note, "")

    results = []
    for number, trial in enumerate(plan.trials, 1):
        warn(f"Run {number} of {len(plan.trials)}: {trial.policy} in {trial.scenario}, seed {trial.seed}", "")
        results.append(experiment.run(trial))
    write_csv(results, out / "results.csv")
    write_report(results, out / "report.html", f"Replay of {folder.resolve().name}", notes)
    show_table(*summary(results))
    for sentence in over_budget(results):
        say(sentence, "yellow")
    say(f"Wrote {out / 'report.html'} and {out / 'results.csv'}.")
    skipped.exit_if_any()


def _prepare(
    folder: Path, plan: "Plan", place: "Workplace", *, words: bool, cut: int | None
) -> tuple["Plan", "Experiment", list[str]]:
    """With the scenario that suits the folder where none was chosen, and sentences about what it holds."""
    from askless.research import layouts
    from askless.research.experiment import NameExperiment, WordExperiment
    from askless.research.shift import by_label, cut_sweeps

    layouts.check_folder(folder)
    if words or (folder / layouts.DESCRIPTIONS).exists():
        things, plan = layouts.read_words(folder), replace(plan, scenarios=plan.scenarios or ["steady"])
        notes = [f"{count(len(things), 'described object')}, of which each seed holds out a quarter."]
        return plan, WordExperiment(plan, place, things), notes

    found = layouts.read_names(folder, place.skip)
    shift = cut_sweeps(found.shift, cut) if cut else found.shift
    plan = replace(plan, scenarios=plan.scenarios or ["recorded" if found.is_ordered else "steady"])
    products, tests = len(by_label(shift.stream)), sum(len(item.views) for item in shift.tests)
    held_out = f"{count(tests, 'view')} to test on" if tests else "every fifth of a product is held out to test on"
    notes = [f"{count(len(shift.stream), 'item')} of {count(products, 'product')}; {held_out}.", *found.notes]
    if len(shift.stream) < FEWEST_ITEMS * products:
        notes.append("Few products pass more than once. If the items are long sweeps, try --cut 4.")
    return plan, NameExperiment(plan, place, shift), notes


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as max_error=0.02, not {text!r}.")
    return name.strip(), value.strip()
