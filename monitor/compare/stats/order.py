"""The order in which a race asks its cases."""

from collections import defaultdict
from collections.abc import Mapping
from random import Random


def race_order(classes: Mapping[str, str], seed: str) -> list[str]:
    """Shuffle the ids of cases, given each one's class, whatever order they come in.

    Each class is spread evenly, so that the first cases hold their share of the human fails.
    """
    rng = Random(seed)
    members = defaultdict(list)
    for case_id in sorted(classes):
        members[classes[case_id]].append(case_id)
    places = {}
    for ids in members.values():
        rng.shuffle(ids)
        for rank, case_id in enumerate(ids):
            places[case_id] = (rank + rng.random()) / len(ids)
    return sorted(places, key=places.__getitem__)
