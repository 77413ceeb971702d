"""What the database keeps of earlier windows, and what is shown of a gap."""

import io

import numpy as np
from sqlmodel import select

from monitor.traffic.stats import memory
from monitor.traffic.stats.profile import Profile
from monitor.traffic.tables import TrafficProfile, TrafficSample
from tests.support.traffic import is_about, labelled, records


def stored_sizes(watched):
    with watched.db.read() as session:
        query = select(TrafficProfile.packed).order_by(TrafficProfile.window_id)
        return [len(Profile.unpack(packed)) for packed in session.exec(query)]


def test_stored_windows_are_cut_down_and_dropped_and_only_the_last_has_text(watched, monkeypatch):
    monkeypatch.setattr(memory, "_RECORDS", 300)
    monkeypatch.setattr(memory, "_WINDOWS_OF_AN_ERA", 2)
    for _ in range(7):
        watched.window()
    assert stored_sizes(watched) == [150, 150, 100, 200, 200]
    with watched.db.read() as session:
        assert len(set(session.exec(select(TrafficSample.window_id)))) == 1
    assert watched.shifts() == []


def test_topics_stay_on_show_until_they_are_covered(watched, project, gold, rng):
    def topics():
        watched.send(records(rng, 120) + records(rng, 50, ["garden"]) + records(rng, 30, ["music"]))
        watched.db.now.advance(hours=1)
        watched.settle()
        return watched.traffic().uncovered_topics

    watched.window()
    for _ in range(3):
        shown = topics()
        assert len(shown) == 2
        for topic, name in zip(shown, ("garden", "music"), strict=True):
            assert all(is_about(name, text) for text in topic.terms + topic.examples)
    assert len(watched.shifts()) == 1

    project.write_gold(gold + labelled(records(rng, 40, ["garden", "music"])))
    watched.sync()
    watched.settle()
    assert (watched.traffic().uncovered, watched.traffic().uncovered_topics) == (0, [])


def test_profiles_of_the_earlier_format_carry_over(watched):
    watched.window()
    gap = watched.window(new=70).uncovered
    with watched.db.write() as session:
        for row in session.exec(select(TrafficProfile)):
            packed = io.BytesIO()
            word_counts = np.zeros(1 << 18, np.int32)
            np.savez_compressed(packed, word_counts=word_counts, **np.load(io.BytesIO(row.packed)))
            row.packed = packed.getvalue()
    assert abs(watched.window(new=70).uncovered - gap) < 0.05
    assert len(watched.shifts()) == 1
