"""Too little to go on is never read as "no gap"."""

import numpy as np
import pytest

from monitor.traffic.stats.coverage import measure_coverage
from monitor.traffic.stats.memory import Remembered
from tests.support.streams import Intents, Stream
from tests.support.traffic import coverage_of, draw, drawn_from, read_clinc


@pytest.fixture
def clinc(data):
    return read_clinc(data)


@pytest.mark.parametrize("cases", [1, 10])
def test_a_few_cases_leave_coverage_unknown_until_the_queue_is_labelled(clinc, rng, cases):
    trial = draw(clinc, rng, 0, size=500, gold=cases)
    found = coverage_of(trial.window, [trial.reference], trial.gold)
    assert (found.uncovered, found.too_few) == (None, "cases")
    labelled = drawn_from(trial.window, found)
    after = coverage_of(trial.again, [trial.reference], trial.gold, labelled)
    assert (after.uncovered, after.too_few) == (0, None)


def test_copies_do_not_make_a_gold_set_or_a_window_large_enough(clinc, rng):
    trial = draw(clinc, rng, 0, size=300)
    assert coverage_of(trial.window, [], trial.gold[:5] * 20).too_few == "cases"
    found = coverage_of(trial.window[:10] * 30, [], trial.gold)
    assert (found.uncovered, found.too_few) == (None, "records")
    labelled = trial.window[:10]
    assert coverage_of(trial.window[:10] * 30, [], trial.gold, labelled).uncovered == 0


def test_labels_on_a_new_topic_do_not_cover_the_rest_for_a_tiny_file(clinc, rng):
    trial = draw(clinc, rng, 0.3, gold=1)
    found = coverage_of(trial.window, [trial.reference], trial.gold)
    assert found.uncovered > 0.15
    labelled = drawn_from(trial.window, found)
    assert coverage_of(trial.again, [trial.reference], trial.gold, labelled).uncovered > 0.3


def test_thirty_cases_from_other_topics_never_read_as_covering(clinc):
    rng = np.random.default_rng([30, 1000])
    trials = [draw(clinc, rng, 1, gold=30) for _ in range(6)]
    readings = [coverage_of(trial.window, [], trial.gold).uncovered for trial in trials]
    assert all(reading is None or reading > 0.3 for reading in readings)


def test_traffic_that_is_all_unlike_a_fair_gold_set_is_a_gap(clinc):
    rng = np.random.default_rng([83, 100])
    trials = [draw(clinc, rng, 1, gold=100) for _ in range(12)]
    assert all(coverage_of(trial.window, [], trial.gold).uncovered > 0.3 for trial in trials)


def reading(intents, seed, new=0.0, topics=5, blur=0.0, grown=0.0, growing=1):
    """After one earlier window, with two cases on each known topic. A few may have grown."""
    stream = Stream(intents, np.random.default_rng(seed), topics, blur=blur)
    gold = stream.profile(stream.rows_about([*stream.known] * 2))
    earlier = stream.day(1000)
    mix = stream.favouring(np.arange(growing), grown) if grown else None
    window = stream.day(1000, new=new, mix=mix)
    windows = [Remembered(0, earlier), Remembered(1, window, opens_era=True)]
    return measure_coverage(windows, gold, [False] * len(gold)).uncovered


def test_a_known_topic_that_grows_is_no_gap_and_no_part_of_one(data):
    intents = Intents(data)
    assert sum(reading(intents, seed, grown=0.5) > 0 for seed in range(10)) <= 1
    beside_new = [reading(intents, seed, new=0.3, grown=0.5) for seed in range(5)]
    assert 0.2 < np.median(beside_new) < 0.4


def test_known_topics_that_have_grown_are_left_out_in_judging_a_region(data):
    intents = Intents(data)
    readings = [reading(intents, seed, new=0.3, grown=0.8, growing=5) for seed in range(8)]
    assert sum(each > 0.2 for each in readings) >= 4


def test_many_new_topics_in_the_words_of_the_old_are_a_gap(data):
    intents = Intents(data)
    assert all(reading(intents, seed, new=0.3, topics=15, blur=0.6) > 0.1 for seed in range(4))
