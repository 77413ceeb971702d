from collections import Counter
from random import Random

import numpy as np
import pytest

from monitor.labels.stats.audit import Audit, AuditedRecord, Stratum, draw_audit
from monitor.labels.stats.production import audit_figures, difference_from_production
from tests.support.label_trials import KIND, audited, population
from tests.support.simulated_judges import PAIRWISE, scored


def sample_of(verdicts, in_gap=False):
    return [AuditedRecord(str(n), False, verdict, in_gap) for n, verdict in enumerate(verdicts)]


def draw(sample, size, seed=0, labelled=(), kind=KIND):
    verdicts = Counter(record.verdict for record in sample)
    return draw_audit(kind, sample, verdicts, labelled, size, Random(seed))


def worked_audit():
    """Production passes 70%. Humans reject 5 of 30 passes, and accept 4 of 20 fails."""
    sample = sample_of(["pass"] * 30 + ["fail"] * 20)
    labels = ["fail"] * 5 + ["pass"] * 29 + ["fail"] * 16
    audit = Audit(
        records={record.case: [record] for record in sample},
        sizes=[(Stratum(True, False), 70_000), (Stratum(False, False), 30_000)],
    )
    return audit, dict(zip(audit.records, labels, strict=True))


def test_every_record_has_the_same_chance_and_the_order_hides_the_verdicts():
    sample = sample_of(["pass"] * 93 + ["fail"] * 7)
    audits = [draw(sample, 20, seed) for seed in range(400)]
    fails = [[int(item) >= 93 for item in audit.records] for audit in audits]
    assert set(np.sum(fails, axis=1)) == {1, 2}
    assert np.mean(fails) == pytest.approx(0.07, abs=0.005)
    assert np.mean(fails, axis=0).min() > 0.03


def test_figures_worked_by_hand():
    figures = audit_figures(KIND, *worked_audit())
    assert figures.pass_rate.value == pytest.approx(0.7 * 25 / 30 + 0.3 * 4 / 20)
    assert figures.wrong_pass_share.value == pytest.approx(5 / 30)
    assert figures.false_positive_rate.value == pytest.approx(0.7 / 6 / (0.7 / 6 + 0.3 * 0.8))
    assert figures.agreement.value == pytest.approx(0.7 * 25 / 30 + 0.3 * 0.8)


@pytest.mark.parametrize(
    ("window", "passes", "fails", "expected", "interval"),
    [
        ((1400, 600), (35, 6), (15, 3), 0.64, (0.5328, 0.7472)),
        ((1800, 200), (90, 4), (10, 5), 0.91, (0.8604, 0.9596)),
        ((1030, 970), (155, 17), (145, 36), 0.57892992, (0.5347, 0.6235)),
    ],
)
def test_the_pass_rate_is_that_of_ppi_python(window, passes, fails, expected, interval):
    """`passes` and `fails` count the labelled verdicts, and then the wrong ones among them.

    ppi-python 0.2.3 gave `expected`, by `ppi_mean_pointestimate(lam=1)` in each stratum, and
    `interval`, by `ppi_mean_ci(alpha=0.05)` on both together. Its intervals are normal ones.
    """
    sample = sample_of(["pass"] * passes[0] + ["fail"] * fails[0])
    labels = ["fail" if n < passes[1] else "pass" for n in range(passes[0])]
    labels += ["pass" if n < fails[1] else "fail" for n in range(fails[0])]
    audit = Audit(
        records={record.case: [record] for record in sample},
        sizes=[(Stratum(True, False), window[0]), (Stratum(False, False), window[1])],
    )
    rate = audit_figures(KIND, audit, dict(zip(audit.records, labels, strict=True))).pass_rate
    assert rate.value == pytest.approx(expected, abs=1e-8)
    assert (rate.low, rate.high) == pytest.approx(interval, abs=0.02)


def test_the_pass_rate_follows_later_windows_at_the_audited_error_rates():
    audit, labels = worked_audit()
    before = audit_figures(KIND, audit, labels)
    on_good = 0.7 * 25 / 30 / before.pass_rate.value
    passed = round(100_000 * (0.3 * on_good + 0.7 * before.false_positive_rate.value))
    audit.since = (passed, 100_000 - passed)
    assert audit_figures(KIND, audit, labels).pass_rate.value == pytest.approx(0.3, abs=1e-3)


def test_a_window_that_the_audited_error_rates_cannot_explain_has_no_pass_rate():
    audit, labels = worked_audit()  # It passes a third of even the bad answers.
    audit.since = (10_000, 90_000)
    figures = audit_figures(KIND, audit, labels)
    assert figures.pass_rate is None
    assert figures.wrong_pass_share.value == pytest.approx(5 / 30)


def test_repeated_and_known_records_count_without_a_label_of_their_own():
    canned = [AuditedRecord("canned", False, "pass", False)] * 500
    sample = Random(0).sample(canned + sample_of(["pass"] * 500), 1000)
    audit = draw(sample, 50, labelled={"canned"})
    assert len(audit.records) == 50
    assert "canned" not in audit.records
    half_done = dict.fromkeys(list(audit.records)[:25], "pass") | {"canned": "fail"}
    assert audit_figures(KIND, audit, half_done).pass_rate.value == pytest.approx(0.5, abs=0.15)


def test_labels_from_the_gap_alone_say_nothing_of_production():
    sample = [record._replace(in_gap=int(record.case) < 30) for record in sample_of(["pass"] * 100)]
    audit = draw(sample, 50)
    labels = {item: "fail" for item in audit.records if int(item) < 30}
    assert audit_figures(KIND, audit, labels).pass_rate is None


def test_other_kinds():
    pairs = draw(
        [AuditedRecord(str(n), True, "b", False) for n in range(20)], 20, kind=PAIRWISE.judge_kind
    )
    figures = audit_figures(PAIRWISE.judge_kind, pairs, dict.fromkeys(pairs.records, "a"))
    assert (figures.agreement.value, figures.pass_rate) == (1, None)

    marked = scored(1, 5, 4).judge_kind
    scores = draw(sample_of(["5"] * 20), 20, kind=marked)
    figures = audit_figures(marked, scores, dict.fromkeys(scores.records, "4"))
    assert (figures.agreement.value, figures.pass_rate.value) == (0, 1)


@pytest.mark.parametrize(
    ("differing", "noise", "differs"), [(5, 0, False), (6, 0, True), (10, 0.15, False)]
)
def test_a_difference_must_be_more_than_noise(differing, noise, differs):
    audit = draw(sample_of(["pass"] * 50), 50)
    audit.monitored = {
        item: ["fail" if int(item) < differing else "pass"] for item in audit.records
    }
    difference, found = difference_from_production(KIND, audit, noise)
    assert (difference.value, found) == (differing / 50, differs)


def test_the_interval_holds_the_truth_when_people_skip():
    rng = np.random.default_rng(0)
    audits = (
        audited(population(0.9, 0.13, 0.17), 50, rng, records=300, skipped=0.3) for _ in range(150)
    )
    rates = [audit_figures(KIND, *each).pass_rate for each in audits]
    assert np.mean([rate.low <= 0.9 <= rate.high for rate in rates]) >= 0.92
