from collections import Counter
from copy import deepcopy
from itertools import count, permutations, product
from math import inf
from random import Random
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from monitor.canary.stats.confirm import alarm_stands, difference
from monitor.canary.stats.detector import SUSPICION_EVIDENCE, Canary
from monitor.canary.stats.findings import change_before_setup, change_during_runs, explain_alarm
from monitor.canary.stats.names import ModelNames
from monitor.canary.stats.panel import EXTRA_CALLS, Panel
from monitor.canary.stats.probes import LabelledSignals, Probe, choose_probes, repeat_noise
from monitor.canary.stats.signals import ReplySignals, oddness
from monitor.canary.stats.tokens import Streak
from monitor.core.kinds.pass_fail import PassFail
from tests.support.canary import (
    ODD_JUDGES,
    OTHER,
    MadeUp,
    calls_to_alarm,
    full_run,
    kind_of,
    learning_calls,
    lognormal,
    new_canary,
    set_up,
    shuffled,
    step,
)

counts = st.none() | st.integers(0, 100_000)
replies = st.builds(ReplySignals, st.sampled_from(["pass", "fail", None]), counts, counts)


def alone(judge):
    return {"judge": judge}


def watching(judges):
    runs = {name: full_run(judge.labels, judge) for name, judge in judges.items()}
    return set_up(runs, judges)


def probes_of(answers):
    return choose_probes(shuffled(answers), kind_of(answers), 32)


def contrary(signals):
    return signals._replace(verdict=OTHER[signals.verdict])


def changed_on(questions, judge):
    return lambda question: contrary(judge(question)) if question in questions else judge(question)


def changed(judge, change):
    return lambda question: change(judge(question))


def lenient(signals):
    return signals._replace(verdict="pass")


def pairs(labels, old, new):
    return [(answer, new(question)) for question, answer in full_run(labels, old).items()]


@given(st.lists(replies, min_size=1, max_size=4))
def test_oddness_does_not_depend_on_order(replies):
    def scored(order):
        found = oddness(order)
        return {signal: Counter(zip(order, found[signal], strict=True)) for signal in found}

    assert all(scored(order) == scored(replies) for order in permutations(replies))


def test_unreported_usage_and_a_date_in_the_prompt_are_not_odd():
    found = oddness(
        [ReplySignals("pass", 40, 500)] * 4 + [ReplySignals("pass", 0, 502), ReplySignals("pass")]
    )
    assert not any(any(scores) for scores in found.values())


@pytest.mark.parametrize("name", ODD_JUDGES)
def test_an_odd_judge_raises_no_alarm_and_few_extra_calls(name):
    judge = MadeUp(1, **ODD_JUDGES[name])
    canary, extra = watching(alone(judge)), 0
    for _ in range(1500):
        extra += not step(canary, alone(judge))
        assert not canary.alarmed
    assert extra < 75


@pytest.mark.parametrize(
    ("change", "within", "words"),
    [
        (lenient, 15, "changed verdict"),
        (lambda s: s._replace(verdict=None), 15, "changed verdict"),
        (lambda s: s._replace(output_tokens=3 * s.output_tokens), 10, "than usual"),
        (lambda s: s._replace(input_tokens=s.input_tokens + 10), 10, "input tokens"),
    ],
)
def test_each_signal_raises_an_alarm_that_a_run_confirms(change, within, words):
    calls, upheld, cleared = [], 0, 0
    for seed in range(5):
        judge = MadeUp(seed, output=lognormal(0.1))
        canary, new = watching(alone(judge)), changed(judge, change)
        calls.append(calls_to_alarm(canary, alone(new), 100)[0])
        finding, panel = explain_alarm(canary), canary.panels["judge"]
        assert words in finding or "changed length" in finding
        assert difference(pairs(judge.labels, judge, new), panel.probes)
        upheld += alarm_stands(panel.suspects, full_run(judge.labels, new))
        cleared += not alarm_stands(panel.suspects, full_run(judge.labels, judge))
    assert median(calls) <= within
    assert upheld >= 4  # A fluke from just before the change can be among the suspects.
    assert cleared >= 4  # A noisy suspect can repeat its odd reply by chance.


def test_the_finding_counts_the_replies_since_the_change():
    judge = MadeUp(0, flip=0)
    canary = watching(alone(judge))
    invalid = changed(judge, lambda s: s._replace(verdict=None))
    calls, _ = calls_to_alarm(canary, alone(invalid), 100)
    assert explain_alarm(canary) == f"{calls} of the last {calls} canary replies changed verdict"


def test_a_small_change_on_a_noisy_judge_is_not_learned_as_noise():
    caught = 0
    for seed in range(10):
        judge = MadeUp(seed, noisy_share=1, flip=0.12)
        canary = watching(alone(judge))
        moved = {probe.question for probe in canary.panels["judge"].probes[:4]}
        calls_to_alarm(canary, alone(changed_on(moved, judge)), 720)
        caught += canary.alarmed
    assert caught >= 9


def test_judges_pool_a_change_that_touches_one_prompt_of_each():
    judges = {f"judge-{seed}": MadeUp(seed, noisy_share=1, flip=0.05) for seed in range(6)}
    canary = watching(judges)
    new = {
        name: changed_on({canary.panels[name].probes[0].question}, judge)
        for name, judge in judges.items()
    }
    calls_to_alarm(canary, new, 2 * 6 * 13)
    assert canary.alarmed


@pytest.mark.parametrize(
    "change", [contrary, lambda s: s._replace(output_tokens=3 * s.output_tokens)]
)
def test_a_change_of_one_judge_among_many_is_followed_up_and_named(change):
    judges = {f"judge-{seed}": MadeUp(seed, flip=0) for seed in range(20)}
    canary = watching(judges)
    new = judges | {"judge-7": changed(judges["judge-7"], change)}
    calls, _ = calls_to_alarm(canary, new, 1000)
    assert calls < 60
    assert explain_alarm(canary).endswith(', for "judge-7"')


def test_criteria_that_read_the_same_replies_count_as_one_judge():
    judge = MadeUp(0, noisy_share=1, flip=0.1)
    run = shuffled(full_run(judge.labels, judge))
    one, three = (
        Canary([{name: Panel.start(run, PassFail(), 1) for name in names}])
        for names in ("a", "abc")
    )
    for _ in range(300):
        calls = [each.next_call("a", scheduled=True) for each in (one, three)]
        signals = judge(calls[0].question)
        one.observe(calls[0], {"a": signals})
        three.observe(calls[1], dict.fromkeys("abc", signals))
    assert one.verdict_evidence.sum() > 0
    assert three.verdict_evidence == pytest.approx(one.verdict_evidence)


def test_all_that_a_canary_knows_is_in_its_panels():
    judges = {f"judge-{seed}": MadeUp(seed, cases=4, noisy_share=0.5) for seed in range(3)}
    canary = watching(judges)
    for _ in range(900):
        step(canary, judges)
    stored = TypeAdapter(list[dict[str, Panel]])
    again = Canary(stored.validate_json(stored.dump_json(canary.families)))
    assert again.verdict_evidence == pytest.approx(canary.verdict_evidence)
    assert again.next_call(judges, scheduled=True) == canary.next_call(judges, scheduled=True)


@pytest.mark.parametrize(
    ("judges", "cases", "calls"), [(1, 1, 12), (1, 10, 120), (1, 5000, 198), (6, 100, 6 * 80)]
)
def test_setting_up_is_bounded(judges, cases, calls):
    made_up = {str(seed): MadeUp(seed, cases=cases, noisy_share=1) for seed in range(judges)}
    assert watching(made_up).clock == calls


def test_suspicion_cannot_spend_without_end():
    judges = {str(seed): MadeUp(seed, flip=0) for seed in range(3)}
    canary, extra = watching(judges), 0
    for _ in range(1000):
        for panel in canary.panels.values():
            panel.streaks["length"] = Streak(2 * SUSPICION_EVIDENCE)
        extra += not step(canary, judges)
    assert EXTRA_CALLS < extra <= EXTRA_CALLS + 100


def test_the_panel_favours_hard_cases_and_covers_every_verdict():
    answers = {
        (str(n), False): LabelledSignals(
            "fail" if n < 200 else "pass", ReplySignals("fail" if n < 100 else "pass")
        )
        for n in range(1000)
    }
    probes = probes_of(answers)
    kinds = Counter((probe.hard, probe.first.verdict) for probe in probes)
    assert kinds == {(True, "pass"): 20, (False, "pass"): 6, (False, "fail"): 6}
    assert sum(probe.weight for probe in probes) == pytest.approx(1000)


def test_a_pair_that_flips_is_hard():
    answers = {
        ("flips", False): LabelledSignals("a", ReplySignals("a")),
        ("flips", True): LabelledSignals("b", ReplySignals("a")),
        ("steady", False): LabelledSignals("a", ReplySignals("a")),
        ("steady", True): LabelledSignals("b", ReplySignals("b")),
    }
    assert {p.question[0] for p in probes_of(answers) if p.hard} == {"flips"}


def test_repeat_noise_is_weighted_back_to_the_whole_run():
    hard, easy = (
        Probe(("h", False), ReplySignals("a"), True, 1),
        Probe(("e", False), ReplySignals("a"), False, 9),
    )
    assert repeat_noise([hard, easy]) is None
    for verdict in "aaab":
        hard.add(ReplySignals(verdict), time=0)
        easy.add(ReplySignals("a"), time=0)
    assert repeat_noise([hard, easy]).value == pytest.approx(0.1 * 3 / 6)


def findings_after_setup(run, model):
    canary = set_up(alone(run), alone(model))
    return change_during_runs(canary, 1), change_before_setup(list(canary.panels.values()))


def test_a_change_between_the_run_and_the_setup_is_found():
    judge = MadeUp(0, flip=0)
    run = full_run(judge.labels, judge)
    longer = changed(judge, lambda s: s._replace(output_tokens=2 * s.output_tokens))
    assert "did not come again" in findings_after_setup(run, changed(judge, contrary))[0]
    assert "between the last run" in findings_after_setup(run, longer)[1]
    assert findings_after_setup(run, judge) == (None, None)


def after_setup(reply, judges):
    """Panels of easy probes, where `reply` gives a run's reply and then six of the canary's."""
    clock = count(1)
    panels = []
    for _ in range(judges):
        probes = [Probe((str(n), False), reply(0), hard=False, weight=1) for n in range(8)]
        for probe, nth in product(probes, range(1, 7)):
            probe.add(reply(nth), next(clock))
        panels.append(Panel(probes))
    return panels


def test_many_steady_judges_do_not_add_up_to_a_change_before_the_setup():
    chance = Random(0).random

    def thinks_now_and_then(_):
        return ReplySignals("pass", 500 if chance() < 0.2 else 3)

    def was_right_in_the_run(nth):
        return ReplySignals(None if nth and chance() < 0.25 else "pass")

    assert change_before_setup(after_setup(thinks_now_and_then, judges=50)) is None
    assert change_before_setup(after_setup(was_right_in_the_run, judges=50)) is None


def test_judges_pool_their_token_counts_before_the_setup_but_criteria_count_once():
    panels = after_setup(lambda nth: ReplySignals("pass", 9 if nth else 3), judges=3)
    assert "24 of 24 replies grew longer" in change_before_setup(panels)
    assert change_before_setup([deepcopy(panels[0]) for _ in range(3)]) is None


def test_witnesses_of_one_judge_among_many_need_more_evidence():
    judge = MadeUp(0, flip=0)
    run = full_run(judge.labels, judge)
    new = changed_on(set(list(shuffled(run))[:80:8]), judge)
    assert change_during_runs(set_up(alone(run), alone(new)), families=1)
    assert change_during_runs(set_up(alone(run), alone(new)), families=1000) is None


@pytest.mark.parametrize("calls_before", [64, 100, 150])
def test_a_mild_change_during_the_setup_is_not_learned_as_noise(calls_before):
    judge = MadeUp(0, flip=0)
    canary = new_canary(alone(shuffled(full_run(judge.labels, judge))))
    new = changed_on({probe.question for probe in canary.panels["judge"].probes[:5]}, judge)
    while calls := learning_calls(canary):
        for call in calls:
            step(canary, alone(new if call.time > calls_before else judge), call)
    calls_to_alarm(canary, alone(new), 100)
    assert canary.alarmed


@pytest.mark.parametrize("name", ODD_JUDGES)
def test_two_runs_of_one_model_do_not_differ(name):
    for seed in range(5):
        judge = MadeUp(seed, **ODD_JUDGES[name])
        canary = watching(alone(judge))
        panel = canary.panels["judge"]
        assert difference(pairs(judge.labels, judge, judge), panel.probes) is None
        assert change_before_setup([panel]) is None
        assert change_during_runs(canary, 1) is None
        assert not canary.alarmed


def test_a_one_way_change_needs_no_noise_floor():
    judge = MadeUp(0)
    found = difference(pairs(judge.labels, judge, changed(judge, lenient)), [])
    assert "of 100 replies" in found


def test_a_balanced_change_shows_only_against_the_noise_floor():
    random = Random(0)
    labels = {(str(n), False): random.choice("ab") for n in range(200)}
    old, new = (
        {question: ReplySignals(random.choice("ab")) for question in labels}.get for _ in range(2)
    )
    steady = set_up(alone(full_run(labels, old)), alone(old)).panels["judge"]
    assert difference(pairs(labels, old, new), []) is None
    assert difference(pairs(labels, old, new), steady.probes).endswith("changed verdict")


def test_a_name_that_comes_and_goes_is_news_once_and_again_if_it_stays():
    names = ModelNames("old")
    assert sum(names.note_served(name) for name in ["old", None, "new"] * 100) == 1
    assert sum(names.note_served("new") for _ in range(100)) == 1


def test_a_cleared_alarm_forgets_only_the_probes_in_doubt():
    judge = MadeUp(0, flip=0)
    canary = watching(alone(judge))
    panel = canary.panels["judge"]
    moved = {probe.question for probe in panel.probes[:12]}
    new = changed_on(moved, judge)
    calls_to_alarm(canary, alone(new), 100)
    explain_alarm(canary)
    assert 0 < len(panel.suspects) < len(moved)
    panel.clear_alarm(full_run(judge.labels, new))
    assert {probe.question for probe in panel.probes if not probe.history} == moved
    assert calls_to_alarm(Canary(canary.families), alone(new), 300) == (inf, inf)
