"""The default policy: glance, look closer, read a code, wait, ask; and stop at the first rung that will do."""

from collections.abc import Collection
from dataclasses import replace

from askless.learning import asking, budget
from askless.learning.memory import Memory
from askless.learning.policy import Choice, Look, Ruling
from askless.settings import Settings

FIRST_VIEWS = 3  # at least, of a product that a code introduces
STRANGER, STRANGER_VIEWS = 0.9, 5  # the novelty at which more views can only find a code; so many are enough to learn
MANY_NEW = 0.15  # a share of the items
WELL_KNOWN = 5  # examples, before a product's looks may outweigh its code
THIN = 2  # examples: so few that one wrong answer may have made them
PLAUSIBLE = 3  # guesses, among which an answer surprises nobody


class Ladder:
    """It has no state of its own: all that it decides follows from the look and the memory."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._budget = settings, settings.max_error
        self._limits_at, self._limits = object(), budget.Limits(0, False, 0)

    def wants_view(self, look: Look, memory: Memory) -> bool:
        seen, views = look.assessment, len(look.features)
        limit, _, check_chance = self._limits_of(memory)
        if look.draw < max(self._settings.sweep_share, check_chance * memory.may_find_code()):
            return True  # a code in another view would check the label for free
        if look.source:  # the code has named it, so more views would only be to learn from
            return views < FIRST_VIEWS and not (look.product and memory.examples(look.product))
        if seen.novelty > STRANGER and views >= STRANGER_VIEWS:
            return memory.may_find_code()
        risk = 1 - max(seen.confidence, seen.family_confidence)
        enough = self._budget * views  # so that a sweep ends even where no view could make it sure
        return risk > (min(limit, enough) if views < FIRST_VIEWS else enough) or self._is_suspect(look, memory)

    def would_name(self, look: Look, memory: Memory) -> str | None:
        # A suspect label will be asked about anyway. And while many items are new, the risks are at their least exact.
        limit = self._limits_of(memory).risk
        if self._is_suspect(look, memory) or memory.new_share() > MANY_NEW:
            limit = min(limit, self._budget)
        return look.assessment.best if look.assessment.risk <= limit else None

    def rule(self, look: Look, memory: Memory) -> Ruling:
        if look.source and look.product:
            return self._weigh(look, look.product, memory)
        ruling = self._name(look, memory)
        if not ruling.product:  # its views show how one object varies, even though nobody knows which
            return replace(ruling, teach=look.views)
        if look.draw < (chance := self._limits_of(memory).check_chance):
            return replace(ruling, doubt="audit", check_chance=chance)
        return ruling

    def review(self, look: Look, memory: Memory) -> Ruling | None:
        if look.source == "code" and look.product:
            ruling = self._weigh(look, look.product, memory)
            return None if ruling.doubt else ruling
        seen = look.assessment
        # Only a rival unseats a label: that new products are arriving now says nothing about an item that has passed.
        if look.product and look.product == seen.best and seen.rivalry <= memory.tuning.ceiling * self._budget:
            is_cleared = look.doubt == "suspect" and not self._is_suspect(look, memory)
            return Ruling(look.product) if is_cleared else None
        ruling = self._name(look, memory)
        return ruling if ruling.product or ruling.family or look.product else None

    def choose(self, memory: Memory, *, taken: Collection[str], now: float, eager: bool) -> Choice | None:
        is_easy = self._limits_of(memory).is_easy
        return asking.choose(memory, self._settings.patience, taken=taken, now=now, eager=eager, is_easy=is_easy)

    def _name(self, look: Look, memory: Memory) -> Ruling:
        if product := self.would_name(look, memory):
            return Ruling(product, doubt="suspect" if self._is_suspect(look, memory) else None)
        if 1 - look.assessment.family_confidence <= self._limits_of(memory).risk:
            return Ruling(family=look.assessment.family)
        return Ruling(doubt="unsure")

    def _is_suspect(self, look: Look, memory: Memory) -> bool:
        """A mistake is made again and again, so a label may be safe enough and still worth a question.

        That is so if a new product may hide under it, or if the line is so easy that few other questions will come.
        """
        seen, least = look.assessment, memory.tuning.worth / asking.recurrence(memory) + asking.discount(memory)
        return (seen.risk if self._limits_of(memory).is_easy else seen.novelty) >= least

    def _weigh(self, look: Look, product: str, memory: Memory) -> Ruling:
        """Learn from a code or an answer, unless it goes against strong evidence."""
        examples = [lesson for lesson in memory.examples(product) if lesson.source != "model"]
        seen = look.assessment
        is_strange = (seen.best != product or seen.novelty > 0.5) and memory.learner.is_strange(look.features, product)
        is_unlike = is_strange and seen.best != product and asking.rechecks_pay(memory)
        if not look.confirmed:
            if look.source == "code" and is_strange and len(examples) >= WELL_KNOWN:
                return Ruling(product, doubt="conflict")
            if look.source == "code" and seen.best not in (None, product) and seen.confidence > 0.5:
                # Its looks say another well-known product. Once raised, the doubt outlasts a dip in confidence.
                is_disputed = any(each.doubt == "conflict" and each.product == product for each in memory.backlog)
                is_sure = seen.risk <= (0.1 if is_strange else max(self._budget, self._limits_of(memory).risk))
                # A look-alike that is being learned still loses to its rival, as its own examples did.
                is_alike = not is_strange or any(each.guess == seen.best and each.confidence > 0.5 for each in examples)
                is_learning = is_alike and 0 < sum(not each.studio for each in examples) < WELL_KNOWN
                if (is_sure or is_disputed) and not is_learning and len(memory.examples(seen.best)) >= WELL_KNOWN:
                    return Ruling(product, doubt="conflict")
            is_surprise = seen.risk <= self._budget and product not in dict(seen.guesses[:PLAUSIBLE])
            if look.source == "person" and (is_surprise or is_unlike):
                return Ruling(product, doubt="recheck")
        is_outweighed = is_unlike and len(examples) <= THIN
        distrust = tuple(lesson.item_id for lesson in examples if is_outweighed and lesson.source == "person")
        return Ruling(product, teach=look.views, distrust=distrust)

    def _limits_of(self, memory: Memory) -> budget.Limits:
        if self._limits_at is not memory.version:
            self._limits = budget.limits(memory, self._budget, self._settings.audit_share)
            self._limits_at = memory.version
        return self._limits
