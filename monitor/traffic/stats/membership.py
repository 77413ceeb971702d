"""Tell which gold cases belong to an area of traffic, from records that are known to."""

from collections.abc import Sequence

import numpy as np

from monitor.core.cases import Fields
from monitor.traffic.stats.graph import Mask, build_graphs
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.region import find_region

_WAY_TO_INSIDE = 0.6
"""Over half, since a stray case dilutes the area, and a missed one only leaves it less evidence."""


def lie_in_area(
    cases: Sequence[Fields],
    inside: Sequence[Fields],
    outside: Sequence[Fields],
    fields: Sequence[str],
) -> Mask:
    """Whether each case is, by its words, more like the records inside an area than those outside.

    Of the fields, together or one alone, those decide that best tell the two apart. Once
    the area's records have all expired, any case may lie in it.
    """
    records = [*cases, *inside, *outside]  # They may be from rubrics that used other columns.
    fields = [name for name in fields if all(name in record for record in records)]
    if not (inside and fields):
        return np.full(len(cases), bool(fields))
    profiles = [Profile.of(each, fields) for each in (cases, inside, outside)]
    graphs = build_graphs(profiles)
    is_case, is_inside, is_outside = (graphs[0].sample_of == at for at in range(len(profiles)))
    regions = [find_region(graph, is_inside, is_outside) for graph in graphs]
    score = max(regions, key=lambda region: region.share).score
    usual_inside, usual_outside = np.median(score[is_inside]), np.median(score[is_outside])
    edge = usual_outside + _WAY_TO_INSIDE * (usual_inside - usual_outside)
    point_of = graphs[0].point_of
    is_a_copy = np.isin(point_of[is_case], point_of[is_outside])
    return np.asarray((score[is_case] >= edge) & ~is_a_copy)
