from monitor.core.advice.second_look import LabelHistory, second_look
from monitor.core.cases import Case
from monitor.core.comparison import Measured
from monitor.core.figure import Figure
from monitor.core.version import Version

CASES = [Case(name, {}, "pass") for name in "abcdefgh"]
VERDICTS = {(case.id, False): "fail" if case.id in "abc" else "pass" for case in CASES}
SPLIT = "2 for pass, 1 for fail"


def listed(history, kappa=0.6, numbers=()):
    version = Version(scale=(0, 1), pass_mark=0.5) if numbers else Version()
    figure = Figure(value=kappa, low=0, high=1)
    found = second_look(Measured(version, CASES, VERDICTS), numbers, figure, history)
    return {each.case_id: each.why for each in found.labels} if found else {}


def test_one_verdict_against_a_label_is_not_enough():
    assert listed(LabelHistory()) == {}


def test_a_disputed_label_is_listed_beside_one_that_the_judge_agrees_with():
    assert listed(LabelHistory({"b": SPLIT, "g": SPLIT}), kappa=0.1) == {
        "b": f"raters were split ({SPLIT}), and the judge contradicts it",
        "g": f"raters were split ({SPLIT}), and the judge agrees",
    }


def test_the_judge_must_contradict_it_every_time_and_be_worth_hearing():
    history = LabelHistory({"c": SPLIT}, earlier=[VERDICTS | {("a", False): "pass"}])
    assert list(listed(history)) == ["c", "b", "d", "e"]
    assert list(listed(history, kappa=0.3)) == ["c", "d"]


def test_a_number_from_the_far_end_counts():
    found = listed(LabelHistory(), numbers=[0.45, 0.2, 0.0, *[0.9] * 5])
    assert list(found)[:3] == ["c", "b", "d"]
    assert found["c"] == "the judge contradicts it, giving 0"


def test_a_label_that_a_person_has_checked_is_not_listed_again():
    assert listed(LabelHistory({"b": SPLIT}, checked={"b"})) == {}
