"""The calibration, the limit on a label's risk, and the bounds on the measured error."""

from dataclasses import fields

import numpy as np
import pytest

from askless.learning import asking, budget
from askless.learning.memory import Check, Memory, Passage
from askless.learning.recogniser import Recogniser
from askless.learning.risk import Calibration, Trial
from askless.learning.scoring import Cues
from askless.learning.tuning import Tuning
from askless.records.learning import Lesson

CLEAR = Cues(margin=0.5, lead=0.6, gap=-1.2, thinness=0.5, rival_thinness=0.5)
FEATURES = np.ones((1, 4), np.float32)
NAMES = [f"product {at}" for at in range(20)]


def trial(target=CLEAR, decoy=None, new=0.01):
    return Trial(1, new, new, 0, target, decoy)


def rate(wrong, checks, chance=1):
    return budget.error_rate(budget.weighed([(at < wrong, chance) for at in range(checks)]))


def test_there_are_few_tuned_numbers():
    assert len(fields(Tuning)) <= 25


def test_wrong_guesses_make_the_same_margin_count_for_less_until_they_are_forgotten():
    calibration = Calibration(Tuning())
    before = calibration.chances(trial())
    lessons = [Lesson(number, str(number), "green tea", FEATURES, guess="tea") for number in range(8)]
    for lesson in lessons:
        calibration.learn(lesson, trial())
    assert calibration.chances(trial()).rival > 10 * before.rival
    for lesson in lessons:
        calibration.forget(lesson)
    assert calibration.chances(trial()) == before


def test_decoys_that_look_like_true_matches_make_the_same_match_count_for_less():
    def novelty(decoy):
        calibration, random = Calibration(Tuning()), np.random.default_rng(0)
        for number in range(1, 201):
            target, other = (Cues(*(np.array(each) + random.normal(0, 0.1, len(each)))) for each in (CLEAR, decoy))
            calibration.witness(number, str(number), "tea", trial(target, other, 0.05))
        return calibration.chances(trial(new=0.05)).new

    assert novelty(Cues(0.1, 0.1, -0.3, 0.5, 0.5)) < 0.002 < 0.03 < novelty(CLEAR)


def witnessed(guesses):
    calibration = Calibration(Tuning())
    for number, guess in enumerate(guesses, 1):
        calibration.witness(number, str(number), guess, trial())
    return calibration


def novelty(calibration, product):
    return calibration.chances(calibration.trial(product, CLEAR, 1, 0.01, len(NAMES))).new


def test_a_product_that_comes_twice_as_often_as_the_rest_is_suspected_until_it_is_checked():
    calibration = witnessed([*NAMES, NAMES[0]] * 25)
    usual = novelty(calibration, NAMES[1])
    assert novelty(calibration, NAMES[0]) > 5 * usual
    calibration.learn(Lesson(1, str(21 * 25), NAMES[0], FEATURES, guess=NAMES[0]), None)
    assert novelty(calibration, NAMES[0]) <= usual


def test_a_match_to_a_rare_product_is_likelier_to_be_new_than_one_to_a_common_product():
    shares = 1 / np.arange(1, len(NAMES) + 1)
    calibration = witnessed(np.random.default_rng(0).choice(NAMES, 300, p=shares / shares.sum()).tolist())
    common, rare = (calibration.trial(name, CLEAR, 1, 0.1, len(NAMES)).new for name in (NAMES[0], NAMES[-1]))
    assert rare > 5 * common


def test_new_products_that_looked_like_true_matches_raise_the_share_of_variants_until_they_are_forgotten():
    calibration, sure = Calibration(Tuning()), trial(CLEAR._replace(margin=1.5), new=0.1)
    before = calibration.variant_share()
    lessons = [Lesson(at, str(at), name, FEATURES, guess="tea", introduces=True) for at, name in enumerate(NAMES[:3])]
    for lesson in lessons:
        calibration.learn(lesson, sure)
    assert calibration.variant_share() > 3 * before
    for lesson in lessons:
        calibration.forget(lesson)
    assert calibration.variant_share() == before


def test_rechecks_stop_while_they_only_confirm_and_go_on_while_they_find_slips():
    def pay(outcomes):
        memory = Memory(Recogniser())
        for at, confirms in enumerate(outcomes):
            memory.set_lessons(str(at), [Lesson(at, str(at), "tea", FEATURES, confirms=confirms)])
        return asking.rechecks_pay(memory)

    assert (pay([]), pay([True] * 4), pay([True, False] * 4), pay([True] * 4 + [None] * 100)) == (
        True,
        False,
        True,
        True,
    )


@pytest.mark.parametrize(("comes_again", "share"), [(True, 0), (False, 0.1)])
def test_products_seen_only_once_say_that_more_are_coming(comes_again, share):
    memory = Memory(Recogniser())
    for number in range(300):
        product = f"rare {number % 30}" if comes_again or number < 30 else "tea"
        memory.witness(Passage(number, str(number), None, "model", 0, 0))
        memory.relabel(str(number), product, None)
        if number < 30:
            memory.set_lessons(str(number), [Lesson(number, str(number), product, np.ones((1, 4)), introduces=True)])
    assert memory.new_share() == pytest.approx(share, abs=0.01)


def test_the_limit_follows_the_budget_and_tightens_when_checks_fail():
    memory = Memory(Recogniser())
    for number, risk in enumerate(np.geomspace(1e-4, 0.5, 200)):
        memory.witness(Passage(number, str(number), None, "model", risk, 0))
    limits = [budget.limits(memory, max_error, 0).risk for max_error in (0.002, 0.01, 0.05)]
    assert limits == sorted(set(limits))
    assert np.mean([each.risk for each in memory.passages if each.risk < limits[1]]) <= Tuning().aim * 0.01 < 0.007
    for number in range(100):
        memory.set_check(str(number), Check(number, wrong=number < 5))
    assert budget.limits(memory, 0.01, 0).risk < limits[1] / 10


def test_checks_thin_out_as_they_pass_and_are_dense_again_after_a_failure_or_a_change():
    memory, chances = Memory(Recogniser()), []
    for number in range(1, 41):
        chances.append(budget.check_chance(memory, 0.002))
        memory.set_check(str(number), Check(number, wrong=False))
    assert chances == sorted(chances, reverse=True)
    assert (chances[0] >= 0.1, chances[-1]) == (True, 0.002)
    memory.changed_at = 50
    assert budget.check_chance(memory, 0.002) == chances[0]
    memory.changed_at = 0
    memory.set_check("late", Check(60, wrong=True))
    assert budget.check_chance(memory, 0.002) == chances[0]
    assert budget.check_chance(memory, 0) == 0


def test_so_many_clean_checks_show_one_percent():
    needed = budget.clean_checks_needed(0.01)
    assert rate(0, needed - 1).high > 0.01 >= rate(0, needed).high
    assert (rate(0, 0).rate, rate(0, 0).high) == (None, 1)
    assert rate(5, 100, chance=0.1) == rate(5, 100)


def test_a_rarely_chosen_check_stands_for_more_labels():
    measured = budget.error_rate(budget.weighed([(True, 0.5)] * 10 + [(False, 0.05)] * 9))
    assert (measured.wrong, measured.checks, measured.rate) == (10, 19, pytest.approx(20 / 200))


@pytest.mark.parametrize("truth", [0.01, 0.1])
def test_the_bounds_hold_though_they_are_looked_at_after_every_few_checks(truth):
    random, misled = np.random.default_rng(0), 0
    for _ in range(100):
        wrong = np.cumsum(random.random(2000) < truth)
        seen = [budget.error_rate(budget.Tally(wrong[at], at + 1, wrong[at], at + 1)) for at in range(0, 2000, 10)]
        misled += any(not each.low <= truth <= each.high for each in seen)
    assert misled <= 5
    assert seen[-1].high < 2.5 * truth
