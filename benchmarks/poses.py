"""How many further views an arm takes on the rendered belt, with its poses in a fixed order and chosen for each item.

DATA and CACHE are as for pools.py. An item's first view is from overhead, and each of its others is a pose.
"""

import tempfile
from dataclasses import replace

import numpy as np
import pools
from shifts import CASES

from askless import Station
from askless.research.replay import play
from askless.station.sweeping import sweep


class Choosing(Station):
    def observe(self, views):
        sides = {f"P{number}": replace(view, pose=f"P{number}") for number, view in enumerate(views[1:], 1)}
        inspection = self.begin()
        inspection.add(views[0])
        sweep(self, inspection, views[0], list(sides), sides.get)
        return inspection.finish()


if __name__ == "__main__":
    parser = pools.arguments(__doc__, ["rendered"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[11])
    options = parser.parse_args()
    for seed in options.seeds:
        shift = CASES["rendered"].shift(pools.load(options.data, options.cache, options.sets[0]), seed)
        for name, kind in {"fixed order": Station, "chosen": Choosing}.items():
            with tempfile.TemporaryDirectory() as folder, kind(folder, seed=seed, look_harder=False) as station:
                (end,) = play(shift, station, np.random.default_rng(seed))
            print(
                f"seed {seed}, {name}: {end.views - 1:.2f} further views an item, {end.wrong:.1%} wrong as passed, "
                f"{end.stored:.1%} as stored, {end.answers} answers, {end.coverage:.0%} of the last quarter named",
                flush=True,
            )
