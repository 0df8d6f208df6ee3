"""All that a policy may know: the learners, the backlog, the last decisions and the checks on them."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from askless.learning.backlog import Backlog
from askless.learning.learner import Learner
from askless.learning.tuning import Tuning
from askless.learning.two_looks import TwoLooks
from askless.records.history import Conditions
from askless.records.learning import CHECKS, Assessment, Lesson, Source
from askless.records.views import Features

PASSAGES = 800
RECENT = 100  # items over which the share with a code is measured, and the glance's misses
LEAST_CODES = 5  # among them
CODE_SILENCE = 600  # seconds without a code, after which none is expected
FEW = 8  # examples without a hard look, which it can do without
SHORT_RUN, LONG_RUN = 30, 400  # items over which the share of new products is measured


class Passage(NamedTuple):
    """An item as it passed."""

    number: int
    item_id: str
    guess: str | None  # from a glance at its first view
    source: Source | None
    risk: float
    time: float
    evidence: int = 0  # the number of its first evidence: lessons with a lower one came before it
    is_hard: bool = False  # it got a hard look


class Check(NamedTuple):
    """A model label that a code or a random audit has borne out, or not."""

    number: int  # the item's
    wrong: bool | None  # None until the audit is answered


class Memory:
    def __init__(self, learner: Learner, tuning: Tuning | None = None) -> None:
        self.learner, self.tuning = learner, tuning or Tuning()
        self.backlog = Backlog()
        self.passages: deque[Passage] = deque(maxlen=PASSAGES)
        self.labels: dict[str, str | None] = {}  # by item: the product that each of the passages is now taken for
        self.risks: dict[str, float] = {}  # by item: of those passages that the model has labelled, as it last did
        self.answers: dict[int, Lesson] = {}  # by number: the lessons that people gave about passing items
        self.checks: dict[str, Check] = {}  # by item
        self.conditions: Conditions = "steady"
        self.changed_at = 0  # the number of the item at which conditions last changed
        self.met_at = 0  # and that at which another station's examples last began to arrive
        self.recurring: set[str] = set()  # the products that have passed more than one station
        self.has_unreviewed_answers = False
        self.version = object()  # a new one whenever any of the above changes
        self._of_item: dict[str, Sequence[Lesson]] = {}
        self._of_product: defaultdict[str | None, dict[int, Lesson]] = defaultdict(dict)
        self._new_share_at, self._new_share = object(), 0.0
        self._pays_at, self._pays = object(), False

    @property
    def last_number(self) -> int:
        """Of the last item that passed."""
        return self.passages[-1].number if self.passages else 0

    def code_share(self, now: float = 0) -> float:
        """Of recent items; 0 unless codes are in fact arriving."""
        recent = list(islice(reversed(self.passages), RECENT))
        times = [passage.time for passage in recent if passage.source == "code"]
        is_arriving = len(times) >= LEAST_CODES and now - times[0] < CODE_SILENCE
        return len(times) / len(recent) if is_arriving else 0.0

    def may_find_code(self) -> bool:
        """Whether more views might show one. At first nobody can know."""
        return len(self.passages) <= RECENT / LEAST_CODES or self.code_share() > 0

    def assess(self, features: Features, *, without: Collection[str] = (), vouched_only: bool = False) -> Assessment:
        return self.learner.assess(features, without=without, new_share=self.new_share(), vouched_only=vouched_only)

    def new_share(self) -> float:
        """The chance that the next item is of a new product, before it is seen.

        Over the last many items, it is the share that still wait and may be new, or whose product has come only that
        once (Good and Turing's estimate). A few plain strangers among the very last raise it at once.
        """
        if self._new_share_at is not self.version:
            recent = [each.item_id for each in islice(reversed(self.passages), LONG_RUN)]
            waiting = [each.novelty if each and not each.named else 0 for each in map(self.backlog.get, recent)]
            counts = Counter(map(self.labels.get, recent))
            firsts = (each.product for each in map(self._example, recent) if each and each.introduces)
            once = sum(counts[product] == 1 and product not in self.recurring for product in firsts)
            usual = (sum(waiting) + once + self.tuning.first_new * SHORT_RUN) / (len(recent) + SHORT_RUN)
            share = max(usual, sum(novelty**2 for novelty in waiting[:SHORT_RUN]) / SHORT_RUN)
            self._new_share_at, self._new_share = self.version, min(share, 0.9)
        return self._new_share

    def hard_look_pays(self) -> bool:
        """Where examples come from elsewhere, or the glance often guesses wrongly, or conditions have just changed."""
        if not isinstance(self.learner, TwoLooks):
            return False
        if self.learner.taught or self.learner.names or 0 < self.changed_at > self.last_number - RECENT:
            return True
        if self._pays_at is not self.version:
            misses = sum(map(self._glance_missed, islice(reversed(self.passages), RECENT)))
            self._pays_at, self._pays = self.version, misses > self.tuning.glance_misses * RECENT
        return self._pays

    def _glance_missed(self, passage: Passage) -> bool:
        """It took a product that was known for another, and more glances did not mend that."""
        label = self.labels[passage.item_id]
        if label in (None, passage.guess) or (passage.source == "model" and not passage.is_hard):
            return False
        first = min(self._of_product.get(label, ()), default=None)
        return first is not None and first < passage.evidence

    def glance(self, features: Features) -> Features:
        """Less any hard look's part."""
        return self.learner.glance(features) if isinstance(self.learner, TwoLooks) else features

    def usable(self, features: Features) -> Features:
        return features if self.looks_harder() else self.glance(features)

    def looks_harder(self) -> bool:
        """It pays, and nearly all examples have had one."""
        return isinstance(self.learner, TwoLooks) and len(self.learner.lacking) <= FEW and self.hard_look_pays()

    def witness(self, passage: Passage) -> None:
        if len(self.passages) == PASSAGES:
            del self.labels[self.passages[0].item_id]
            self.risks.pop(self.passages[0].item_id, None)
        self.passages.append(passage)
        self.labels[passage.item_id] = None
        self.version = object()

    def relabel(self, item_id: str, product: str | None, risk: float | None) -> None:
        """`risk` is None unless the label is the model's."""
        self.risks.pop(item_id, None)
        self.version = object()
        if item_id in self.labels:
            self.labels[item_id] = product
            if risk is not None:
                self.risks[item_id] = risk

    def set_check(self, item_id: str, check: Check | None) -> None:
        self.checks.pop(item_id, None)
        self.version = object()
        if check:
            self.checks[item_id] = check
        if len(self.checks) > CHECKS:
            del self.checks[min(self.checks, key=self.checks.__getitem__)]

    def set_lessons(self, item_id: str, lessons: Sequence[Lesson]) -> None:
        """Make the learner hold exactly these lessons from this item."""
        old, new = (
            {(lesson.number, lesson.product, lesson.features.shape): lesson for lesson in some}
            for some in (self._of_item.pop(item_id, ()), lessons)
        )
        for lesson in (old[key] for key in old.keys() - new.keys()):
            self.learner.forget(lesson.number)
            del self._of_product[lesson.product][lesson.number]
            self.answers.pop(lesson.number, None)
        for lesson in sorted((new[key] for key in new.keys() - old.keys()), key=lambda lesson: lesson.number):
            self.learner.learn(lesson)
            self._of_product[lesson.product][lesson.number] = lesson
            if lesson.source == "person" and not lesson.taught:
                self.answers[lesson.number] = lesson
        self.version = object()
        if new:
            self._of_item[item_id] = [old.get(key, lesson) for key, lesson in new.items()]

    def taught_product(self, item_id: str) -> str | None:
        """The product that this item is an example of."""
        return example.product if (example := self._example(item_id)) else None

    def _example(self, item_id: str) -> Lesson | None:
        for lesson in self._of_item.get(item_id, ()):
            if lesson.product and not lesson.negative:
                return lesson
        return None

    def examples(self, product: str | None) -> list[Lesson]:
        """Oldest first. With None, the lessons that name no product."""
        return [lesson for _, lesson in sorted(self._of_product.get(product, {}).items()) if not lesson.negative]

    def products(self) -> list[str]:
        """At least those that have examples."""
        return [product for product in self._of_product if product]

    def count_lessons(self, product: str | None) -> int:
        return len(self._of_product.get(product, ()))

    def count_products(self) -> int:
        """At least those that have examples."""
        return len(self._of_product)
