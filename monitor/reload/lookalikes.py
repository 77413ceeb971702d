"""Notice a rename that the config does not declare, before it loses the judge's evidence."""

from collections.abc import Iterable

from sqlmodel import Session

from monitor.config.judge import JudgeConfig
from monitor.core.errors import InputError
from monitor.judges.standing import Standing
from monitor.labels.history import labels_in_force
from monitor.reload.definitions import Definition
from monitor.telemetry.logs import log


def refuse_undeclared_rename(session: Session, new: Definition, left: Iterable[Standing]) -> None:
    """Raise InputError if a new judge would shed the evidence against one that has left."""
    for former in left:
        if not _looks_like(new, former):
            continue
        fix = f'If it was renamed, set renamed_from = "{former.name}".'
        if evidence := _evidence_at_stake(session, new, former):
            raise InputError(
                f'Judge "{new.name}" looks like "{former.name}", which has left the config '
                f'with {evidence}. {fix} If it is another judge, set renamed_from = "".'
            )
        log.warning("a new judge looks like one that has left", judge=new.name, fix=fix)


def _looks_like(new: Definition, former: Standing) -> bool:
    """Whether the two have their version, their gold cases or a gold file in common."""
    return (
        new.version.hash == former.judge.version
        or new.file_gold == former.judge.file_gold
        or (former.config is not None and _read_the_same_labels(new.config, former.config))
    )


def _read_the_same_labels(new: JudgeConfig, former: JudgeConfig) -> bool:
    """Whether they have a gold file in common. Siblings always do, so need a label column too."""
    if set(map(str, new.gold.path)).isdisjoint(map(str, former.gold.path)):
        return False
    are_siblings = new.criterion_of is not None and new.criterion_of == former.criterion_of
    return not (are_siblings and set(new.gold.label).isdisjoint(former.gold.label))


def _evidence_at_stake(session: Session, new: Definition, former: Standing) -> str | None:
    """What counts against the former judge that the new one's first run might not find again."""
    if labels := labels_in_force(session, former.name):
        return f"its labels from the queue ({len(labels):,})"
    if former.judge.gold_review:
        return "a gold edit under review"
    if former.lost_evidence:
        return "cases set aside that it got wrong"
    last, version = former.last, former.last_version
    trust = former.trust_of(last, version) if last and version else None
    if trust is None or trust.status == "trusted":
        return None
    if trust.status == "inconclusive" and _is_unedited(new, former):
        return None
    return f"the status {trust.status}"


def _is_unedited(new: Definition, former: Standing) -> bool:
    return (new.version.hash, new.file_gold) == (former.judge.version, former.judge.file_gold)
