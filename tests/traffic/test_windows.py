import random

import numpy as np
import pytest
from sqlmodel import SQLModel, select

from monitor.core.errors import InputError
from monitor.labels.gold import labels_set_aside
from monitor.labels.history import label_history
from monitor.labels.intake import give_labels
from monitor.traffic import windows as store
from monitor.traffic.tables import TrafficSample
from tests.support.replica import Replica
from tests.support.traffic import RUBRIC, label_of, labelled, records


def configure(project, watched, **traffic):
    project.config["judges"]["support"]["traffic"].update(traffic)
    project.save()
    watched.sync()


def everything_stored(db):
    with db.read() as session:
        return repr([session.execute(t.select()).all() for t in SQLModel.metadata.sorted_tables])


def test_the_sample_is_uniform_and_bounded_in_rows_and_bytes(watched, monkeypatch):
    def sample():
        with watched.db.read() as session:
            return session.exec(select(TrafficSample)).all()

    random.seed(1)
    monkeypatch.setattr(store, "SAMPLE_ROWS", 400)
    for start, end in ((0, 10), (10, 3000), (3000, 3500), (3500, 4000)):
        watched.send([{"question": str(n), "secret": "x"} for n in range(start, end)])
    quarters = np.bincount([int(row.fields["question"]) // 1000 for row in sample()])
    assert quarters.sum() == 400
    assert quarters.min() > 70
    assert watched.traffic().window_records == 4000
    assert all(list(row.fields) == ["question"] for row in sample())

    monkeypatch.setattr(store, "SAMPLE_BYTES", 10_000)
    watched.send([{"question": "é" * 500}] * 1000)
    assert 8000 < sum(row.size for row in sample()) <= 10_000


def test_a_shift_queues_one_run_across_replicas(watched, project, rng):
    other = Replica(project.path, watched.db)
    watched.window()
    watched.send(records(rng, 199, ["garden", "billing"]))
    watched.db.now.advance(hours=2)
    watched.settle(other)
    assert watched.traffic().window_records == 199

    watched.send(records(rng, 1))
    for replica in (watched, other):
        replica.sync()
    watched.settle(other)
    watched.send(records(rng, 200, ["garden", "billing"]))
    watched.db.now.advance(hours=1)
    watched.settle(other)
    assert len(watched.shifts()) == 1
    assert watched.traffic().uncovered > 0.3


def test_retention_leaves_no_text_but_keeps_the_reference(watched, project):
    configure(project, watched, retention="1d")
    watched.window()
    watched.window(new=70)
    assert "tulip" in everything_stored(watched.db)
    watched.db.now.advance(days=1)
    watched.settle()
    assert "tulip" not in everything_stored(watched.db)
    assert not any(b"tulip" in f.read_bytes() for f in project.folder.glob("data/monitor.db*"))
    assert watched.traffic().to_label == 0
    assert watched.window(new=70).uncovered > 0.2
    (evidence,) = watched.shifts()
    assert "unlike the reference" in evidence
    assert watched.window(new=0).uncovered == 0


def test_traffic_that_ended_long_ago_is_no_longer_expected_but_its_gap_stays(watched):
    watched.window()
    gap = watched.window(new=70).uncovered
    for days, expected in ((29, True), (1, False)):
        watched.db.now.advance(days=days)
        watched.settle()
        assert watched.traffic().expected == expected
    assert watched.traffic().uncovered == gap > 0


def test_embeddings_restart_the_reference_and_a_failure_stops_one_judge(
    watched, project, provider, gold
):
    project.add_judge("broken", gold, RUBRIC, traffic={"window": "1h"})
    project.config["judges"]["broken"]["traffic"]["embeddings"] = {
        "provider": "anthropic",
        "model": "m",
    }
    watched.window(new=100)
    configure(project, watched, embeddings={"model": "m"})
    assert "no embeddings" in watched.window(name="broken").problem
    watched.window()
    assert watched.shifts() == []
    assert watched.window(new=70).uncovered > 0.2
    assert len(watched.shifts()) == 1

    provider.embedded.clear()
    item = watched.queue()[0]
    give_labels(watched.ctx, "support", [(item.id, "pass")], "ann")
    watched.settle()
    assert provider.embedded == [item.fields["question"]]


def test_labels_can_be_corrected_withdrawn_outranked_and_set_aside(watched, project, gold):
    def give(*labels):
        return give_labels(watched.ctx, "support", labels, "ann")

    def standing():
        return watched.ctx.standings.one("support")

    watched.window()
    watched.window(new=70)
    first, second, *_ = watched.queue()
    without = standing().judge.gold
    with pytest.raises(InputError, match="no item"):
        give((first.id, "pass"), ("nul\0", "pass"))
    assert standing().judge.gold == without
    assert [give((first.id, word)) for word in ("yes", "pass", "fail", None)] == [1, 0, 1, 1]
    give((second.id, "skip"))
    assert standing().judge.gold == without
    assert first in watched.queue()
    assert second not in watched.queue()
    with watched.db.read() as session:
        history = label_history(session, "support", 10, 0)
    assert [row.label for row in history] == ["skip", None, "fail", "pass"]

    give((first.id, label_of(first.fields)))
    agreed = standing().judge.gold
    give((first.id, "fail" if label_of(first.fields) == "pass" else "pass"))
    assert standing().judge.gold != agreed
    project.write_gold(gold + labelled([first.fields]))
    watched.sync()
    assert standing().judge.gold == agreed

    project.write_gold([row | {"context": "shop"} for row in gold])
    project.write("support.md", RUBRIC + " {{context}}")
    watched.sync()
    watched.settle()
    with watched.db.read() as session:
        set_aside = labels_set_aside(session, standing().name, standing().version)
    assert list(set_aside) == [first.id]
    assert '"context"' in set_aside[first.id]
    assert watched.queue() == []


def test_cutting_the_gold_set_to_one_case_leaves_coverage_unknown(watched, project, gold):
    assert watched.window().uncovered == 0
    project.write_gold(gold[:1])
    watched.sync()
    watched.settle()
    traffic = watched.traffic()
    assert (traffic.uncovered, traffic.to_label) == (None, 50)
    assert "too few distinct cases" in traffic.why_unknown


def test_decimal_verdicts_are_kept_whole_but_counted_in_a_few_bands(watched, project, gold):
    rows = [row | {"label": 1 + at % 5} for at, row in enumerate(gold)]
    project.add_judge("score", rows, RUBRIC, kind="score", scale=[1, 5])
    watched.sync()
    scores = [1 + step / 100 for step in range(401)]
    watched.send([{"question": "q", "answer": "a", "verdict": score} for score in scores], "score")
    with watched.db.read() as session:
        window = store.open_window(session, "score")
        kept = {float(row.verdict) for row in store.load_sample(session, window.id)}
    assert kept == {round(score, 2) for score in scores}
    assert sorted(window.verdicts) == list("12345")
