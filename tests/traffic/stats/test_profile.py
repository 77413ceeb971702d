"""A stored profile has its records' features, and no others."""

import io

import numpy as np

from monitor.traffic.stats.profile import Profile
from tests.support.traffic import profile


def features_by_text(of):
    features = of.columns["text"].vectors
    return [features.used[positions].tolist() for positions in features.by_text]


def test_a_vocabulary_too_large_for_two_bytes_is_stored_whole(rng):
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (100, 1000))
    records = [{"text": "".join(row)} for row in letters]
    stored = Profile.unpack(profile(records).pack())
    assert len(stored.columns["text"].vectors.used) > 1 << 16
    assert features_by_text(stored)[-1:] == features_by_text(profile(records[-1:]))


def test_a_profile_that_is_cut_down_stores_nothing_of_the_records_it_lost():
    kept = [{"text": "where is my parcel"}, {"text": ""}]
    cut = profile([*kept, {"text": "a private matter"}]).take(slice(2))
    stored, expected = (dict(np.load(io.BytesIO(each.pack()))) for each in (cut, profile(kept)))
    np.testing.assert_equal(stored, expected)
