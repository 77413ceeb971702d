"""What a daemon knows of a judge beyond its files: people's labels, new areas and the audit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlmodel import Session

from monitor.compare.stored import StoredJudges
from monitor.config.judge import JudgeConfig
from monitor.core.areas import Area
from monitor.core.cases import Case
from monitor.core.summary import LostEvidence, Summary
from monitor.core.track_record import TrackRecord
from monitor.core.traffic_status import traffic_doubts
from monitor.core.trust import Trust, assess
from monitor.core.version import Version
from monitor.judges.standing import Standing
from monitor.labels.draws import Draws
from monitor.labels.gaps import area_of, ids_in_area
from monitor.labels.history import corrected_labels, queue_cases
from monitor.labels.stats.stopping import area_figures
from monitor.store.database import utc_now
from monitor.store.tables import Judge


class AreaCases(NamedTuple):
    """A new area of traffic, with the ids of the cases that it is judged by."""

    area: Area
    ids: set[str]

    def measured_by(self, record: TrackRecord) -> Area:
        """The area with the figures of these verdicts, in place of the daemon's."""
        figures = area_figures(record.only(self.ids))
        return self.area.model_copy(update={"figures": figures})


class DaemonView(NamedTuple):
    """What bears on a side's status besides its cases. It is empty if no daemon has the judge."""

    standing: Standing | None = None
    areas: Sequence[AreaCases] = ()
    why_unknown: str | None = None
    """A warning, if a daemon may know more than this."""

    def trust(
        self, record: TrackRecord, summary: Summary, lost: LostEvidence | None, config: JudgeConfig
    ) -> Trust:
        """The status that a daemon would give these verdicts. `summary` has their figures."""
        version, thresholds = record.version, config.thresholds
        judge = self.standing.judge if self.standing else None
        trust = assess(
            summary,
            version,
            thresholds,
            lost=lost,
            uncovered=judge.traffic.uncovered if judge and judge.traffic else None,
            max_uncovered=config.traffic.max_uncovered,
        )
        if judge is None:
            return trust
        faults, doubts = [], []
        if judge.production and judge.production.version == version.hash:
            faults += judge.production.faults(thresholds)
        for area in (each.measured_by(record) for each in self.areas):
            faults += area.faults(thresholds)
            doubts += area.doubts(version.judge_kind, thresholds)
        doubts += traffic_doubts(judge.traffic, judge.rejected_traffic)
        return trust.with_more(faults, doubts)

    def warnings(self, trusted: Sequence[str]) -> list[str]:
        """What the statuses cannot show, given the hashes of the versions that came out trusted."""
        standing = self.standing
        if standing is None:
            return [self.why_unknown] if self.why_unknown else []
        status = standing.trust(utc_now()).status
        if standing.judge.version in trusted and status != "trusted":
            return [_HELD_BACK.format(status=status)]
        return [_NOT_AUDITED] if trusted and standing.audit_is_failing else []


_HELD_BACK = (
    "The daemon has the configured judge as {status}, for reasons that these verdicts cannot show, "
    "and that may hold for a candidate too. `judge-monitor status` gives them."
)
_NOT_AUDITED = (
    "The configured judge fails its audit of production. That audit says nothing of a candidate, "
    "so only the next one can show whether it does better there."
)
_UNREADABLE = (
    "The database could not be read. This result leaves out people's labels and corrections, new "
    "areas of traffic and the audit, so a daemon may give other figures and statuses."
)
ACROSS_BRANCHES = DaemonView(
    why_unknown="These statuses are by the gold files alone. A daemon also counts people's labels, "
    "new areas of traffic and the audit."
)


def as_the_daemon_has_it(
    stored: StoredJudges, name: str, version: Version, in_files: list[Case]
) -> tuple[list[Case], DaemonView]:
    """A judge's gold set with people's labels, and all else that a daemon knows of it."""

    def read(session: Session, standing: Standing) -> tuple[list[Case], DaemonView]:
        cases = _with_peoples_labels(session, standing.name, version, in_files)
        return cases, DaemonView(standing, _areas(session, standing.judge, version))

    if found := stored.read(name, read):
        return found
    return in_files, DaemonView(why_unknown=_UNREADABLE if stored.is_unreadable else None)


def _with_peoples_labels(
    session: Session, name: str, version: Version, in_files: Sequence[Case]
) -> list[Case]:
    """The files' cases as corrected, and then those that only the label queue has."""
    file_labels = {case.id: case.label for case in in_files}
    corrected = corrected_labels(session, name, version, file_labels)
    cases = {case.id: replace(case, label=corrected.get(case.id, case.label)) for case in in_files}
    for case in queue_cases(session, name, version, cases).cases:
        cases[case.id] = replace(cases.get(case.id, case), from_queue=True)
    return list(cases.values())


def _areas(session: Session, judge: Judge, version: Version) -> list[AreaCases]:
    """The judge's new areas, with the ids that their cases have under this version."""
    if not (judge.areas and Draws.are_possible(judge)):
        return []
    draws = Draws(session, judge, utc_now())
    return [
        AreaCases(area_of(draws, draw), ids_in_area(draws, draw, version))
        for draw in draws.of("gap")
    ]
