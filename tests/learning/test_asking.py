"""Which question is chosen, from a backlog that is set by hand."""

import numpy as np

from askless.learning import asking
from askless.learning.backlog import Waiting
from askless.learning.memory import Memory, Passage
from askless.learning.recogniser import Recogniser
from askless.records.learning import Guess, Lesson

LOOKS = np.eye(8, dtype=np.float32)
PASSED = 500  # items


def line(code_every=0):
    memory = Memory(Recogniser())
    for at, product in enumerate(["tea", "milk"]):
        memory.set_lessons(product, [Lesson(at, product, product, LOOKS[[at]])])
    for number in range(1, PASSED + 1):
        source = "code" if code_every and number % code_every == 0 else "model"
        memory.witness(Passage(number, str(number), "tea", source, 0, 0))
    return memory


def wait(memory, name, look, *, new=0.0, rival=0.0, age=450, doubt="unsure"):
    guesses = Guess("tea", 1 - new - rival), Guess("milk", rival)
    memory.backlog.set(name, Waiting(name, PASSED - age, LOOKS[[look]], None, None, frozenset(), doubt, guesses))


def chosen(memory, taken=(), eager=False):
    choice = asking.choose(memory, 400, taken=taken, now=0, eager=eager, is_easy=False)
    return choice and choice.item_id


def test_the_largest_group_of_strangers_comes_first_and_one_operator_has_it():
    memory = line()
    for name, look in {"lone": 2, "first": 3, "second": 3}.items():
        wait(memory, name, look, new=0.9)
    assert (chosen(memory), chosen(memory, taken={"second"})) == ("first", "lone")


def test_a_conflict_comes_before_any_group_and_an_audit_after():
    memory = line()
    wait(memory, "audit", 0, doubt="audit")
    wait(memory, "stranger", 2, new=0.9)
    wait(memory, "conflict", 1, doubt="conflict")
    assert [chosen(memory, taken) for taken in ((), {"conflict"}, {"conflict", "stranger"})] == [
        "conflict",
        "stranger",
        "audit",
    ]


def test_a_doubt_between_rivals_is_left_to_codes_where_they_come():
    plain, coded = line(), line(code_every=2)
    for memory in (plain, coded):
        wait(memory, "close", 0, rival=0.4)
    assert (chosen(plain), chosen(coded), chosen(coded, eager=True)) == ("close", None, "close")


def test_a_stranger_waits_for_a_code_only_so_long():
    young, old = line(code_every=2), line(code_every=2)
    wait(young, "stranger", 2, new=0.9, age=10)
    wait(old, "stranger", 2, new=0.9, age=450)
    assert (chosen(young), chosen(old)) == (None, "stranger")
