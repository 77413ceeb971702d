"""Which edits of a gold set lose so much evidence that a person must accept them.

The daemon and `compare` both go by `weigh_edit`.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from monitor.core.cases import Case
from monitor.core.gold_edit import GoldEdit, Losses, VersionCases, edit_between
from monitor.core.phrases import counted
from monitor.core.plain_words import plain_words
from monitor.core.thresholds import TrustThresholds
from monitor.core.track_record import TrackRecord
from monitor.core.trust import STATUSES, Status

_MAX_SHARE_LOST = 0.1
_MAX_WORDS_CORRECTED = 2
_MAX_PAIRS_COMPARED = 100_000


class LastRun(NamedTuple):
    """The verdicts that give a judge its status, and the thresholds by which they do."""

    record: TrackRecord
    thresholds: TrustThresholds
    lost: Sequence[TrackRecord] = ()


class WeighedEdit(NamedTuple):
    edit: GoldEdit
    losses: Losses
    """Those of this edit, and the earlier ones that it has not made good."""
    reasons: list[str]
    """Why it needs a review. Empty if it needs none."""


def weigh_edit(
    before: VersionCases,
    after: VersionCases,
    earlier: Losses | None = None,
    last: LastRun | None = None,
) -> WeighedEdit:
    """Say whether an edit needs a review. `earlier` losses count too, so that small cuts add up."""
    earlier = earlier or Losses()
    before = _still_expressible(before, after)
    edit = edit_between(before, after)
    dropped = _without_corrected(edit.removed, edit.added)

    passes = before.version.passes
    turned = [case for case, label in edit.relabelled if passes(label)]
    fails_now = _fails(after)
    losses = Losses(
        cases=(earlier.cases - _ids(after.cases)) | _ids(dropped),
        fails=(earlier.fails - fails_now) | _fails(before._replace(cases=dropped + turned)),
    )

    reasons = []
    if critical := sum(case.critical for case in dropped):
        reasons.append(f"the gold edit drops {counted(critical, 'critical case')}")
    if edit.unmarked:
        unmarked = counted(len(edit.unmarked), "case")
        reasons.append(f"the gold edit takes the critical mark from {unmarked}")
    reasons += _too_many("case", losses.cases, earlier.cases, _ids(before.cases))
    reasons += _too_many("human fail", losses.fails, earlier.fails, _fails(before))
    if last and edit.takes_away:
        reasons += _would_lift(last, before, after, edit)
    return WeighedEdit(edit, losses, reasons)


def _ids(cases: Sequence[Case]) -> set[str]:
    return {case.id for case in cases}


def _fails(gold: VersionCases) -> set[str]:
    kind = gold.version.judge_kind
    return {case.id for case in gold.cases if kind.passes(case.label) is False}


def _too_many(noun: str, lost: set[str], earlier: set[str], before: set[str]) -> Iterator[str]:
    """A reason, if the edit adds to the losses and they come to over a tenth."""
    total = len(before | earlier)
    if lost - earlier and len(lost) > _MAX_SHARE_LOST * total:
        edits = "gold edits since the last review lose" if lost & earlier else "gold edit loses"
        yield f"the {edits} {len(lost):,} of {counted(total, noun)}"


def _still_expressible(before: VersionCases, after: VersionCases) -> VersionCases:
    """Leave out the ties of a judge that has lost its word for one, which is no edit of a file."""
    kind = after.version.judge_kind
    if not kind.asks_the_same_as(before.version.judge_kind):
        return before
    return before._replace(cases=[case for case in before.cases if kind.is_class(case.label)])


def _without_corrected(removed: list[Case], added: list[Case]) -> list[Case]:
    """The removed cases that did not come back with a typo fixed: a word or two, and no number."""
    if not (removed and added) or len(removed) * len(added) > _MAX_PAIRS_COMPARED:
        return removed
    candidates: dict[Hashable, list[Counter[str]]] = defaultdict(list)
    for case in added:
        unchanging, words = _wording(case)
        candidates[unchanging].append(words)
    dropped = []
    for case in removed:
        unchanging, words = _wording(case)
        alike = candidates[unchanging]
        if corrected := next((each for each in alike if _is_correction(words, each)), None):
            alike.remove(corrected)
        else:
            dropped.append(case)
    return dropped


def _wording(case: Case) -> tuple[Hashable, Counter[str]]:
    """What fixing a typo leaves as it is, and the case's words."""
    words = plain_words(" ".join(case.fields.values()))
    numbers = sorted(word for word in words if any(map(str.isdigit, word)))
    return (case.label, case.critical, *numbers), Counter(words)


def _is_correction(old: Counter[str], new: Counter[str]) -> bool:
    if abs(len(old) - len(new)) > _MAX_WORDS_CORRECTED:
        return False
    kept = (old & new).total()
    changed = max(old.total(), new.total()) - kept
    return changed <= _MAX_WORDS_CORRECTED and kept >= 2 * changed


def _would_lift(
    run: LastRun, before: VersionCases, after: VersionCases, edit: GoldEdit
) -> Iterator[str]:
    """A reason, if the run's verdicts give a better status after the edit than before it."""
    measured = VersionCases(run.record.version, run.record.cases)

    def status_on(gold: VersionCases) -> Status:
        record = run.record._replace(cases=_as_in(gold, measured))
        return record.trust(run.thresholds, run.lost).status

    then = status_on(before)
    if then == "trusted":
        return
    now = status_on(after)
    if STATUSES.index(now) > STATUSES.index(then):
        yield (
            f"the gold edit ({_taken_by(edit)}) would lift the status from {then} to {now} "
            "with no change in the judge's verdicts"
        )


def _taken_by(edit: GoldEdit) -> str:
    """Such as "2 removed, 1 no longer critical"."""
    taken = {
        "removed": len(edit.removed),
        "relabelled": len(edit.relabelled),
        "no longer critical": len(edit.unmarked),
    }
    return ", ".join(f"{count:,} {what}" for what, count in taken.items() if count)


def _as_in(gold: VersionCases, measured: VersionCases) -> list[Case]:
    """The measured cases that this gold set keeps, with its labels and critical marks."""
    edit = edit_between(measured, gold)
    cases = {case.id: case for case in measured.cases}
    for case in edit.removed:
        del cases[case.id]
    for case, label in edit.relabelled:
        cases[case.id] = replace(case, label=label)
    for case in edit.unmarked:
        cases[case.id] = replace(cases[case.id], critical=False)
    return list(cases.values())
