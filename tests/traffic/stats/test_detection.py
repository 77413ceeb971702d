import numpy as np
import pytest

from monitor.core.summary import PassCounts
from monitor.core.version import Version
from monitor.traffic.stats import similarity
from monitor.traffic.stats.pass_rate import corrected_pass_rate
from monitor.traffic.stats.topics import describe
from tests.support.traffic import (
    USUAL,
    coverage_of,
    draw,
    is_about,
    profile,
    questions,
    read_clinc,
    shift_between,
    shift_of,
)


def asked(rng, count, topics=USUAL):
    return [{"text": text} for text in questions(rng, count, topics)]


def terms_of(shift, window):
    (topic,) = describe(profile(window), shift.is_new, dict(enumerate(window)), [], 1)
    return topic.terms


def test_a_few_usual_records_in_a_gap_are_no_topic(rng):
    window = asked(rng, 50, ["garden"]) + asked(rng, 30, ["music"]) + asked(rng, 120, ["account"])
    in_gap = np.arange(len(window)) < 85
    garden, music = describe(profile(window), in_gap, dict(enumerate(window)), [])
    assert is_about("garden", garden.examples[0])
    assert is_about("music", music.examples[0])


def test_repeats_are_not_a_shift(rng):
    reference = asked(rng, 300)
    assert shift_between(reference, reference) is None
    assert shift_between(reference, asked(rng, 60) * 5) is None
    assert shift_between(reference, asked(rng, 200) + asked(rng, 1, ["music"]) * 100) is None


@pytest.mark.parametrize("text", ["", "same", "\0"])
def test_featureless_traffic_is_quiet(text):
    same = [{"text": text}] * 20
    assert shift_between(same, same) is None
    assert coverage_of(same, [same], same[:1]).uncovered == 0


def test_new_canned_texts_are_a_gap_that_labelling_them_closes(rng):
    usual, new = asked(rng, 30), asked(rng, 12, ["music"])
    reference, window = usual * 10, usual * 7 + new * 7
    assert "about 29%" in shift_between(reference, window).findings
    assert coverage_of(window, [reference], usual).uncovered == pytest.approx(0.29, abs=0.01)
    assert coverage_of(window, [reference], usual, new).uncovered == 0


def test_a_new_topic_is_named_in_a_language_without_spaces(rng):
    def chinese(words, count):
        return [{"text": "请问" + "".join(rng.choice(words.split(), 4))} for _ in range(count)]

    money, weather = (
        "退款 发票 账单 付款 折扣 余额 订单 价格",
        "天气 下雨 温度 台风 晴朗 湿度 预报 大雪",
    )
    window = chinese(money, 240) + chinese(weather, 60)
    terms = terms_of(shift_between(chinese(money, 300), window), window)
    assert set(terms[:4]) <= set(weather.split())


def test_length_and_verdicts_shift_alone(rng):
    reference, window = asked(rng, 400), asked(rng, 400)
    twice = [{"text": f"{row['text']} {row['text']}"} for row in window]
    assert shift_between(reference, twice).findings.startswith('the length of "text"')

    def with_passes(rows, passes):
        return profile(rows, ["pass"] * passes + ["fail"] * (len(rows) - passes))

    before = with_passes(reference, 320)
    assert shift_of(before, with_passes(window, 310)) is None
    assert "from 80% to 50%" in shift_of(before, with_passes(window, 200)).findings


def test_a_gold_set_that_never_covered_the_traffic_is_told_from_a_small_one(rng):
    window = asked(rng, 160, ["garden"]) + asked(rng, 240)
    found = coverage_of(window, [], asked(rng, 60))
    assert found.uncovered == pytest.approx(0.4, abs=0.08)
    assert np.mean(np.flatnonzero(found.in_gap) < 160) >= 0.8
    assert coverage_of(window[160:], [], asked(rng, 30)).uncovered == 0
    assert coverage_of(window[160:], [], asked(rng, 12)).uncovered is None


def test_verdicts_shift_on_canned_texts_but_not_with_the_size_of_the_window(rng):
    def graded(rows, passing):
        return profile(rows, ["pass" if row in passing else "fail" for row in rows])

    canned = asked(rng, 30)
    before = graded(canned * 10, canned[:27])
    shift = shift_of(before, graded(canned * 10, canned[:9]))
    assert "from 90% to 30%" in shift.findings
    assert shift_of(before, graded(canned * 60, canned[:27])) is None


def test_a_tag_on_every_gold_case_is_not_a_gap(data):
    trial = draw(read_clinc(data), np.random.default_rng(1), 0, size=500)
    tagged = [{"text": f"{row['text']} (gold case)"} for row in trial.gold]
    assert coverage_of(trial.window, [], tagged).uncovered == 0


def test_a_field_of_two_values_in_another_mix_is_not_a_gap(rng):
    def rows(count, right):
        answers = rng.choice(["right", "wrong"], count, p=[right, 1 - right])
        return [
            row | {"answer": each} for row, each in zip(asked(rng, count), answers, strict=True)
        ]

    assert not any(coverage_of(rows(400, 0.7), [], rows(200, 0.53)).uncovered for _ in range(15))


def test_most_gaps_that_were_there_from_the_first_window_are_found(data, rng):
    clinc = read_clinc(data)
    trials = [draw(clinc, rng, 0.3) for _ in range(20)]
    assert sum(coverage_of(t.window, [], t.gold).uncovered > 0.1 for t in trials) >= 15


def test_the_gap_keeps_to_the_new_topic_where_the_gold_set_shows_a_wider_gap(data):
    clinc, rng = read_clinc(data), np.random.default_rng([78, 30])
    trials = [draw(clinc, rng, 0.3) for _ in range(15)]
    for trial in (trials[6], trials[13], trials[14]):  # The draws in which its gap is the wider.
        found = coverage_of(trial.window, [trial.reference], trial.gold)
        assert found.came_with == 1
        assert np.mean(np.flatnonzero(found.in_gap) < trial.new) >= 0.8


def test_past_the_budget_of_features_the_commonest_go_and_a_topic_still_shows(rng, monkeypatch):
    def features():
        vectors = profile(window).columns["text"].vectors
        return similarity.field_vectors([vectors], np.arange(len(window))).nnz

    window = asked(rng, 240) + asked(rng, 60, ["music"])
    budget = features() // 2
    monkeypatch.setattr(similarity, "_MOST_ENTRIES", budget)
    assert 0 < features() <= budget
    assert "unlike the reference" in shift_between(asked(rng, 300), window).findings


def test_a_topic_that_leaves_is_not_taken_for_a_new_one(rng):
    usual, with_music = asked(rng, 500), asked(rng, 300) + asked(rng, 200, ["music"])
    left = shift_between(with_music, usual)
    assert left.findings.startswith("what made up about 4")
    assert not left.is_new.any()
    window = usual[:300] + asked(rng, 200, ["garden"])
    replaced = shift_between(with_music, window)
    assert "become rare" in replaced.findings
    assert is_about("garden", " ".join(terms_of(replaced, window)))


def test_weights_follow_the_traffic(rng):
    gold = asked(rng, 30, ["billing"]) + asked(rng, 30, ["music"])
    weights = coverage_of(
        asked(rng, 240, ["billing"]) + asked(rng, 60, ["music"]), [], gold
    ).weights
    assert sum(weights[:30]) / sum(weights) == pytest.approx(0.8, abs=0.08)


def test_the_corrected_pass_rate_undoes_known_errors():
    gold = PassCounts(true_passes=90, false_fails=10, false_passes=20, true_fails=80)
    figure = corrected_pass_rate(Version(), {"pass": 620, "fail": 380, "invalid": 50}, gold)
    assert figure.value == pytest.approx((0.62 - 0.2) / (0.9 - 0.2))
    assert figure.low < 0.55 < 0.65 < figure.high
    coin = PassCounts(true_passes=26, false_fails=24, false_passes=25, true_fails=25)
    assert corrected_pass_rate(Version(), {"pass": 620, "fail": 380}, coin) is None
