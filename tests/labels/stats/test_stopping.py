import numpy as np
import pytest

from monitor.core.areas import Area
from monitor.core.summarise import summarise
from monitor.core.track_record import TrackRecord
from monitor.core.trust import assess
from monitor.labels.stats.stopping import GIVE_UP_AFTER, Progress, area_figures, area_progress
from tests.support.label_trials import LIMITS, from_no_labels, in_a_new_area, population
from tests.support.simulated_judges import PAIRWISE, PASS_FAIL, categories, measured

GOOD_PASS, GOOD_FAIL, FALSE_PASS = ("pass", "pass"), ("fail", "fail"), ("fail", "pass")


def run_of(cases, version=PASS_FAIL, **case_fields):
    return measured(version, *zip(*cases, strict=True), **case_fields)


def standing_in_area(cases, version=PASS_FAIL):
    figures = area_figures(TrackRecord(*run_of(cases, version)))
    area = Area(found_at="2027-01-04T00:00Z", needs_evidence=True, figures=figures)
    kind = version.judge_kind
    needed = area_progress(area, kind, LIMITS, len(cases), 0).needed
    if area.faults(LIMITS):
        assert needed == max(0, 30 - len(cases))
        return "bad"
    assert bool(needed) == bool(area.doubts(kind, LIMITS))
    return "open" if needed else "sound"


def test_a_round_counts_the_labels_that_no_run_has_had():
    assert Progress(needed=3).to_offer == 10
    assert Progress(needed=90).to_offer == 30
    waiting = Progress(needed=90, given=30, unmeasured=30)
    assert (waiting.to_offer, waiting.remaining) == (0, 60)
    assert Progress(needed=90, given=195).to_offer == 5
    assert not Progress(needed=90, given=GIVE_UP_AFTER, unmeasured=5).is_too_close
    assert Progress(needed=90, given=GIVE_UP_AFTER).is_too_close


def test_labels_that_stop_when_they_look_good_must_show_more():
    def status(fails, **case_fields):
        run = run_of([GOOD_PASS] * 30 + [GOOD_FAIL] * fails, **case_fields)
        return assess(summarise(*run), PASS_FAIL, LIMITS).status

    assert status(14) == "trusted"
    assert status(14, from_queue=True) == "inconclusive"
    assert status(20, from_queue=True) == "trusted"


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ([GOOD_PASS] * 16 + [FALSE_PASS], "open"),
        ([GOOD_PASS] * 30 + [GOOD_FAIL] * 5, "open"),
        ([GOOD_PASS] * 30 + [GOOD_FAIL] * 20, "sound"),
        ([GOOD_PASS] * 20 + [GOOD_FAIL, FALSE_PASS] * 5, "bad"),
        ([GOOD_PASS] * 100, "sound"),
        ([("pass", "fail")] * 20, "bad"),
    ],
)
def test_an_area_is_settled_only_by_its_own_cases(cases, expected):
    assert standing_in_area(cases) == expected


def test_areas_of_judges_that_pass_nothing():
    assert standing_in_area([("a", "a", "b"), ("b", "b", "a")] * 15, PAIRWISE) == "sound"
    assert standing_in_area([("a", "a", "a"), ("b", "b", "a")] * 15, PAIRWISE) == "bad"
    intents = categories(["billing", "trips", "other"])
    assert standing_in_area([("trips", "trips")] * 30, intents) == "sound"
    assert standing_in_area([("trips", "trips"), ("trips", "other")] * 15, intents) == "open"


def test_labelling_until_told_to_stop():
    rng = np.random.default_rng(0)
    sound, lenient = population(0.55, 0.05, 0.1), population(0.55, 0.5, 0.1)
    gold = np.array([250, 25, 10, 215])

    def trusted(trial):
        return sum(trial().status == "trusted" for _ in range(20))

    assert trusted(lambda: in_a_new_area(gold, sound, lenient, rng)) == 0
    assert trusted(lambda: in_a_new_area(gold, sound, sound, rng)) >= 17
    assert trusted(lambda: from_no_labels(sound, rng)) >= 17
