"""Find the judges in force that a name stands for, where it may be that of a parent."""

from monitor.judges.standing import Standing
from monitor.judges.standings import Standings


def criteria_of(standings: Standings, parent: str | None) -> list[Standing]:
    """The criteria of the judge that has or had this name, by name. Empty if it has none."""
    if parent is None:
        return []
    current = [each for each in standings.all() if each.judge.criterion_of == parent]
    if current:
        return current
    stored = standings.ever_stored()
    if parent in stored and stored[parent].judge.active:
        return []
    for former in (each.judge for each in stored.values()):
        if former.criterion_of == parent and former.renamed_to:
            renamed = standings.one(former.renamed_to, removed_too=True).judge.criterion_of
            return [
                each for each in standings.all() if renamed and each.judge.criterion_of == renamed
            ]
    return []


def judges_named(standings: Standings, name: str) -> list[Standing]:
    """A parent's criteria, or else the one judge. Raises UnknownJudgeError if there is none."""
    return criteria_of(standings, name) or [standings.one(name)]
