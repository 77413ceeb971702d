from dataclasses import replace

import pytest

from monitor.config.judge import Thresholds
from monitor.core.summarise import summarise
from monitor.core.trust import assess
from tests.support.simulated_judges import PAIRWISE, measured, pass_fail, scored


def trust(run, uncovered=None, **limits):
    summary = summarise(*run)
    return assess(
        summary, run.version, Thresholds(**limits), uncovered=uncovered, max_uncovered=0.1
    )


def with_new_labels(**counts):
    version, old, verdicts = pass_fail(pp=740, pf=10, fp=10, ff=740)
    new = pass_fail(**counts)
    cases = [replace(case, id=f"new {case.id}", from_queue=True) for case in new.cases]
    verdicts |= {(f"new {case}", False): verdict for (case, _), verdict in new.verdicts.items()}
    return new._replace(version=version, cases=old + cases, verdicts=verdicts)


def test_a_sound_judge_needs_no_reason():
    assert trust(pass_fail(pp=200, pf=5, fp=2, ff=200)) == ("trusted", [])


def test_false_passes_are_listed_first():
    assert trust(pass_fail(pp=30, pf=20, fp=8, ff=42)) == (
        "untrusted",
        ["false-positive rate 0.16 is above 0.10", "kappa 0.44 is below 0.60"],
    )


@pytest.mark.parametrize("scale", [2, 3, 7, 11])
def test_an_estimate_on_its_threshold_is_not_past_it(scale):
    run = pass_fail(pp=35 * scale, pf=15 * scale, fp=5 * scale, ff=45 * scale)
    status, reasons = trust(run)
    assert (status, len(reasons)) == ("trusted", 2)
    assert reasons[0].startswith(
        "false-positive rate 0.10 meets its threshold, but 0.10 lies inside"
    )


@pytest.mark.parametrize(
    ("fp", "limit", "reason"),
    [
        (101, 0.1, "0.101 is above 0.100"),
        (200, 0.125, "0.200 is above 0.125"),
        (1, 0, "0.001 is above 0.000"),
        (100, 0.099999, "0.100000 is above 0.099999"),
    ],
)
def test_a_reason_shows_enough_decimals_to_be_true(fp, limit, reason):
    run = pass_fail(pp=1000, fp=fp, ff=1000 - fp)
    assert trust(run, max_false_positive_rate=limit).reasons == [f"false-positive rate {reason}"]


def test_flips():
    run = measured(PAIRWISE, "a" * 100, "a" * 100, "a" * 15 + "b" * 85)
    assert trust(run) == ("untrusted", ["flip rate 0.15 is above 0.10"])


def test_false_passes_cannot_hide_as_invalid_replies():
    assert trust(pass_fail(pp=180, ff=16, fi=4)) == (
        "untrusted",
        ['invalid rate 0.20 is above 0.05 on cases labelled "fail"'],
    )


def test_one_invalid_reply_on_a_rare_score_is_not_a_fault():
    labels = [str(n % 101) for n in range(303)]
    assert trust(measured(scored(0, 100), labels, [None, *labels[1:]])).status == "trusted"


def test_an_invalid_reply_misses_a_critical_case():
    run = pass_fail(fi=1, ff=99, pp=100)
    run.cases[0] = replace(run.cases[0], critical=True)
    assert trust(run) == ("untrusted", ["missed 1 of 1 critical case"])


@pytest.mark.parametrize(
    ("reason", "rules", "setting"),
    [
        ("no_verdict", {}, "Set verdicts, verdict_pattern or verdict_field"),
        ("ambiguous", {"verdict_pattern": "(.)"}, "Change verdict_pattern"),
        ("no_verdict", {"verdict_field": "grade"}, "Change verdict_field"),
        ("truncated", {}, "max_tokens"),
        ("refused", {}, "rubric"),
        ("too_long", {}, "rubric"),
        ("failed", {}, "provider"),
    ],
)
def test_mostly_invalid_replies_quote_one_and_name_the_setting(reason, rules, setting):
    run = pass_fail(pi=30, fi=30, pp=5)
    summary = summarise(*run)
    summary.invalid_reasons, summary.invalid_example = {reason: 60}, "Looks\ngood to me"
    status, reasons = assess(summary, run.version.model_copy(update=rules), Thresholds())
    assert status == "untrusted"
    assert setting in reasons[-1]
    assert reasons[-1].endswith('One reads: "Looks good to me"')


def test_ambiguous_replies_name_their_setting_even_when_few():
    run = pass_fail(pi=4, fi=4, pp=46, ff=46)
    summary = summarise(*run)
    summary.invalid_reasons = {"truncated": 7, "ambiguous": 1}
    assert assess(summary, run.version, Thresholds()).reasons[-1] == (
        "some replies name more than one verdict. Set verdict_pattern to match only the final one, "
        "or verdict_field if the judge answers in JSON"
    )


def test_only_a_strongly_negative_kappa_suggests_inverted_labels():
    def suggested(run):
        return any("inverted" in reason for reason in trust(run).reasons)

    assert suggested(pass_fail(pf=45, fp=45, pp=5, ff=5))
    assert suggested(pass_fail(pf=88, fp=9, pp=2, ff=1))
    assert suggested(measured(scored(1, 5), "12345" * 10, "54321" * 10))
    assert suggested(measured(PAIRWISE, "a" * 50, "b" * 50, "a" * 50))
    assert not suggested(pass_fail(pf=28, fp=28, pp=22, ff=22))
    assert not suggested(pass_fail(pf=50, ff=50))
    assert not suggested(measured(scored(1, 5), "12345" * 10, [None] * 50))


def test_too_little_evidence_says_what_to_label():
    assert trust(pass_fail(pp=20, ff=4)) == (
        "inconclusive",
        [
            "only 24 cases, and min_cases is 30: label 6 more",
            "false-positive rate 0.00 on 4 human fails does not rule out 0.20: "
            "label about 10 more that should fail",
        ],
    )
    assert trust(pass_fail(pp=4, ff=40)).reasons == [
        "only 4 verdicts on cases that humans pass: label at least 6 more that should pass"
    ]


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (
            pass_fail(pp=60, fp=2, ff=21),
            "false-positive rate 0.09 on 23 human fails does not rule out 0.20: "
            "label about 18 more that should fail",
        ),
        (
            measured(PAIRWISE, "a" * 31, "a" * 31, "a" * 3 + "b" * 28),
            "flip rate 0.10 on 31 pairs does not rule out 0.20: label about 17 more, of any class",
        ),
        (
            pass_fail(pp=6, pf=4, fp=2, ff=60),
            "kappa 0.62 on 72 cases does not rule out 0.40: label about 10 more that should pass",
        ),
        (
            measured(scored(1, 5), "4555" * 10, "4555" * 10),
            "kappa 1.00 on 40 cases does not rule out 0.40: "
            "label about 40 more, from both ends of the scale",
        ),
    ],
)
def test_a_figure_that_cannot_rule_out_a_bad_judge_names_the_labels_that_would(run, reason):
    assert trust(run) == ("inconclusive", [reason])


def test_a_pair_with_an_invalid_reply_is_no_evidence_against_flips():
    def status(pairs):
        second = [None] * 2 + ["b"] * (pairs - 2)
        run = measured(PAIRWISE, "a" * pairs, "a" * pairs, second)
        return trust(run, min_cases=1, min_kappa=0, max_invalid_rate=0.2).status

    assert (status(15), status(16)) == ("inconclusive", "trusted")


def test_an_unknown_rate_is_not_zero():
    no_fails = measured(scored(1, 5, 2), "2345" * 50, "2345" * 50)
    assert trust(no_fails).reasons == [
        "only 0 verdicts on cases that humans fail: label at least 10 more that should fail"
    ]
    one_order = measured(PAIRWISE, "ab" * 50, "ab" * 50, [None] * 100)
    assert trust(one_order, min_kappa=0, max_invalid_rate=1).status == "inconclusive"


@pytest.mark.parametrize(
    ("limits", "fewest"),
    [
        ({}, 14),
        ({"max_false_positive_rate": 0}, 59),
        ({"max_false_positive_rate": 0.02}, 42),
        ({"max_false_positive_rate": 1, "min_kappa": -1}, 10),
        ({"strict": True}, 29),
        ({"strict": True, "max_false_positive_rate": 1, "min_kappa": -1}, 10),
    ],
)
def test_the_fewest_fails_that_earn_trust(limits, fewest):
    status, remarks = trust(pass_fail(pp=100, ff=fewest), **limits)
    assert status == "trusted"
    assert all("lies inside its interval" in remark for remark in remarks)
    status, [reason] = trust(pass_fail(pp=100, ff=fewest - 1), **limits)
    assert status == "inconclusive"
    assert reason.endswith(" 1 more that should fail")


@pytest.mark.parametrize(
    "limit", [{"max_false_positive_rate": 0}, {"min_kappa": 1}, {"max_invalid_rate": 0}]
)
def test_strict_cannot_rule_out_a_threshold_of_perfection(limit):
    status, [reason] = trust(pass_fail(pp=200, ff=200), strict=True, **limit)
    assert status == "inconclusive"
    assert reason.endswith("improve the judge or ease the threshold")


def test_strict_must_rule_out_each_threshold():
    run = pass_fail(pp=75, pf=21, pi=4, fp=8, ff=89, fi=3)
    assert trust(run).status == "trusted"
    status, reasons = trust(run, strict=True)
    assert status == "inconclusive"
    assert [reason.split("rule out ")[1][:4] for reason in reasons] == ["0.10", "0.60", "0.05"]


def test_labels_of_one_class_are_inconclusive():
    status, reasons = trust(pass_fail(pp=45, pf=5))
    assert status == "inconclusive"
    assert "kappa is undefined" in reasons[-1]


def test_a_fault_outranks_too_little_evidence():
    assert trust(pass_fail(pp=5, fp=5), uncovered=0.5).status == "untrusted"


def test_uncovered_traffic():
    run = pass_fail(pp=100, ff=100)
    assert trust(run, uncovered=0.1).status == "trusted"
    assert trust(run, uncovered=0.3) == (
        "inconclusive",
        ["uncovered share of traffic 0.30 is above 0.10: label the cases in the label queue"],
    )


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ({"fp": 20}, "false-positive rate 1.00 is above 0.10 on the 20"),
        ({"fp": 20, "ff": 5, "pp": 25}, "false-positive rate 0.80 is above 0.10 on the 50"),
        ({"pf": 20}, "false-negative rate 1.00 is above 0.20 on the 20"),
        ({"pf": 20, "pp": 30}, "false-negative rate 0.40 is above 0.20 on the 50"),
        ({"pf": 20, "pp": 25, "ff": 5}, "kappa 0.20 is below 0.60 on the 50"),
        ({"pi": 10, "fi": 10}, "kappa 0.00 is below 0.60 on the 20"),
    ],
)
def test_twenty_new_failures_cannot_hide_among_1500_old_cases(new, reason):
    status, reasons = trust(with_new_labels(**new))
    assert status == "untrusted"
    assert reasons[0] == f"{reason} newly labelled cases"


@pytest.mark.parametrize(
    "new",
    [
        {"fp": 1, "pp": 2},
        {"pf": 1, "ff": 2},
        {"pi": 1, "pp": 2},
        {"fp": 1, "ff": 4, "pp": 45},
        {"pf": 1, "pp": 49},
        {"pf": 4, "pp": 45, "ff": 1},
        {"fp": 1, "pp": 49},
        {"fp": 1, "pf": 2, "pp": 197},
    ],
)
def test_stray_errors_among_new_labels_condemn_nobody(new):
    assert trust(with_new_labels(**new)).status == "trusted"
