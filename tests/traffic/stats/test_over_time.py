"""Evidence adds up over windows, and traffic that has been seen before is no shift."""

import numpy as np
import pytest

from monitor.traffic.stats import memory
from monitor.traffic.stats.coverage import measure_coverage
from monitor.traffic.stats.memory import Remembered, trimmed
from tests.support.streams import Intents, Stream
from tests.support.traffic import Watch, coverage_of, drawn_from, profile, questions, shift_of


@pytest.fixture
def intents(data):
    return Intents(data)


def asked(rng, count, *topics):
    return [{"text": text} for text in questions(rng, count, topics)]


def test_a_topic_too_small_for_one_window_is_found_over_several_and_reported_once(intents, rng):
    stream, watch = Stream(intents, rng, new_topics=15), Watch()
    calm = [stream.day(200, wobble=0.3) for _ in range(7)]
    assert not any(map(watch.add, calm))
    days = [stream.day(200, new=0.1, wobble=0.3) for _ in range(10)]
    assert not any(shift_of(calm[0], day) for day in days[:3])
    (shift,) = filter(None, [watch.add(day) for day in days])
    assert "windows is unlike the reference" in shift.findings
    assert 7 <= shift.began_in <= 8


def test_a_weekend_shifts_once_in_topics_lengths_and_verdicts(rng):
    def day(is_weekend):
        if is_weekend:
            rows = [{"text": row["text"] * 2} for row in asked(rng, 200, "shipping", "garden")]
        else:
            rows = asked(rng, 200, "billing", "shipping", "account")
        passes = rng.random(200) < (0.5 if is_weekend else 0.9)
        return profile(rows, list(np.where(passes, "pass", "fail")))

    watch = Watch()
    shifts = {at: shift for at in range(21) if (shift := watch.add(day(at % 7 >= 5)))}
    assert list(shifts) == [5]
    assert all(word in shifts[5].findings for word in ("unlike", "rare", "length", "verdicts"))


def test_a_swing_among_close_topics_is_learned(intents, rng):
    def shifts_on_the_first_and_third_saturday():
        stream, watch = Stream(intents, rng), Watch()
        weekend = stream.favouring(np.arange(12), 0.8)
        mixes = [weekend if at % 7 >= 5 else None for at in range(20)]
        days = [stream.day(300, wobble=0.3, mix=mix) for mix in mixes]
        for day in days[:-1]:
            watch.add(day, test=False)
        return bool(shift_of(days[0], days[5])), bool(watch.add(days[-1]))

    first, third = np.sum([shifts_on_the_first_and_third_saturday() for _ in range(5)], axis=0)
    assert (first, third) == (5, 0)


def test_slow_drift_adds_up(rng):
    watch = Watch()
    for at in range(40):
        passes = round(400 * (0.95 - 0.01 * at))
        rows = asked(rng, 400, "billing")
        shift = watch.add(profile(rows, ["pass"] * passes + ["fail"] * (400 - passes)), at == 39)
    assert "verdicts went from" in shift.findings


def test_memory_is_bounded_and_keeps_the_first_era_and_that_of_a_gap(rng, monkeypatch):
    monkeypatch.setattr(memory, "_RECORDS", 600)
    window = profile(asked(rng, 200, "billing"))
    kept = []
    for key in range(300):
        kept = [*trimmed(kept, needed_era=40), Remembered(key, window, opens_era=key % 20 == 0)]
    assert [each.key for each in kept if each.opens_era] == [0, 40, 220, 240, 260, 280]
    assert sum(len(each.profile) for each in kept) <= 2 * 600 + 200


@pytest.mark.parametrize("cases", [150, 1000])
def test_cases_that_stray_into_a_close_topic_do_not_cover_it(intents, rng, cases):
    stream = Stream(intents, rng, new_topics=8)
    gold, earlier = stream.rows(cases), stream.day(1000)
    rows = stream.rows(1000, new=0.3, wobble=0.3)

    def coverage(window, labelled):
        windows = [Remembered(0, earlier), Remembered(1, window, opens_era=True)]
        from_queue = [False] * cases + [True] * len(labelled)
        return measure_coverage(windows, stream.profile(np.r_[gold, labelled]), from_queue)

    found = coverage(stream.profile(rows), rows[:0])
    assert 0.2 <= found.uncovered <= 0.4
    assert stream.is_new(rows[found.in_gap]).mean() > 0.75
    assert coverage(stream.day(1000, new=0.3), rows[found.in_gap][:40]).uncovered == 0
    skewed = stream.day(1000, mix=stream.favouring(np.arange(5), 0.8))
    assert coverage(skewed, rows[:0]).uncovered == 0


@pytest.mark.parametrize("covered", ["garden", "music"])
def test_the_cases_of_one_new_topic_do_not_cover_another(rng, covered):
    def window(**counts):
        rows = [row for topic, count in counts.items() for row in asked(rng, count, topic)]
        return rows + asked(rng, 400 - len(rows), "billing", "shipping")

    earlier, now = [window(), window(garden=100)], window(garden=100, music=100)
    found = coverage_of(now, earlier, window()[:60], asked(rng, 40, covered))
    assert found.uncovered == pytest.approx(0.25, abs=0.05)
    labelled = asked(rng, 40, covered) + drawn_from(now, found, 25)
    assert coverage_of(now, earlier, window()[:60], labelled).uncovered == 0
