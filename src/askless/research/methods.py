"""The policies and learners that a replay knows by name. Any other is given as "module:Class"."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from askless.errors import InputError
from askless.learning.policy import Policy
from askless.research.retrained import SoftmaxLearner
from askless.research.suzuki import NonALRandom, StandardAL, Suzuki
from askless.system.extras import require

PAPER_VIEWS = 100  # the paper's methods take the whole sweep: this is the most that a station allows


class Method(NamedTuple):
    new_policy: Callable[..., Policy] | None = None  # takes `seed`. None is the station's own
    learner: str | None = None  # None is the station's own
    reads_codes: bool = True

    @property
    def stops_line(self) -> bool:
        """The paper's methods wait for their operator at the end of each round."""
        return self.new_policy is not None


METHODS = {
    "askless": Method(),
    "suzuki": Method(Suzuki, "softmax"),
    "standard": Method(StandardAL, "softmax", reads_codes=False),
    "random": Method(NonALRandom, "softmax", reads_codes=False),
}
WORD_METHODS = {
    "askless": {"word_method": "askless", "word_labelling": "interactive"},
    "pillai": {"word_method": "paper-rgb", "word_labelling": "interactive"},
    "pillai-kernel": {"word_method": "paper-kernel", "word_labelling": "interactive"},
    "manual": {"word_method": "paper-rgb", "word_labelling": "manual"},
}
RESNET_SIDES = {"resnet18": 224, "resnet18-small": 64}  # pixels
LEARNERS = ("gallery", "softmax", *RESNET_SIDES)


def check_name(kind: str, name: str, known: tuple[str, ...], *, may_be_own: bool = False) -> None:
    if name not in known and not (may_be_own and ":" in name):
        own = ', or your own as "module:Class"' if may_be_own else ""
        raise InputError(f"There is no {kind} {name!r}. Use one of: {', '.join(known)}{own}.")


def learner_of(policy: str, learner: str | None) -> str | None:
    """None is the station's own."""
    chosen = learner or METHODS.get(policy, Method()).learner
    return None if chosen == "gallery" else chosen


def parts(policy: str, learner: str | None, seed: int, cache: Path) -> dict[str, Any]:
    """Keywords for a `Station`."""
    method = METHODS.get(policy)
    chosen: dict[str, Any] = {} if method else {"policy": policy}
    if method and method.new_policy:
        chosen = {"policy": method.new_policy(seed=seed), "max_views": PAPER_VIEWS}
    learner = learner_of(policy, learner)
    if learner in RESNET_SIDES:
        require("torch", "torch")
        from askless.research.resnet import Album, ResNetLearner

        album = Album(cache / "album", RESNET_SIDES[learner])
        return chosen | {"encoder": album, "learner": ResNetLearner(album, seed=seed)}
    if learner:
        chosen["learner"] = SoftmaxLearner() if learner == "softmax" else learner
    return chosen
