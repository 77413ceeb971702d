"""Store one person's labels. It never changes a label that someone else gave."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, col, select

from monitor.core.cases import Case
from monitor.core.errors import InputError
from monitor.core.gold import SKIP
from monitor.core.text import shorten
from monitor.core.version import Version
from monitor.labels.handouts import hand_back
from monitor.labels.history import corrections_in_force, gold_labels, in_force, labelled_items
from monitor.labels.merging import ids_of, shown_to
from monitor.labels.queue import find_item
from monitor.labels.tables import QueuedItem
from monitor.store.gold import AcceptedGold, load_fields, load_labels, save_cases
from monitor.store.labels import Label
from monitor.store.tables import Judge

_NAMED_PROBLEMS = 20


@dataclass
class Ballot:
    """One person's turn at a judge's labels. The judge must be locked."""

    session: Session
    judge: Judge
    version: Version
    by: str
    now: datetime
    blind: bool
    """They see no earlier label, so what they give is a vote and corrects nothing."""

    def cast(self, labels: Mapping[str, str | None], why: Mapping[str, str]) -> int:
        """Record each id's class, `skip` or withdrawal, and return how many are changes."""
        file_labels: Mapping[str, str] = {}
        before: Mapping[str, str] = {}
        if not self.blind:
            file_labels = self.file_labels()
            before = gold_labels(self.session, self.judge.name, self.version, file_labels)
        rows = [
            Label(
                judge=self.judge.name,
                item=item,
                label=label,
                by=self.by,
                at=self.now,
                why=why.get(item, "").strip() or None,
                was=before.get(item),
                file_label=None if label == SKIP else file_labels.get(item),
            )
            for item, label in labels.items()
        ]
        votes = [row for row in rows if row.file_label is None]
        self._move_to_their_items([row for row in votes if row.was])
        self._keep_texts(votes)
        if self.version.is_recorded:
            self._keep_verdicts(votes)

        corrected = {each.item for each in corrections_in_force(self.session, self.judge.name)}
        changes = [row for row in rows if not _repeats_the_file(row, corrected) and self._add(row)]
        hand_back(self.session, self.judge.name, [row.item for row in rows if row.label])
        if changes:
            self.judge.label_edits += 1
        return len(changes)

    def file_labels(self) -> Mapping[str, str]:
        """Each case's label in the gold files."""
        accepted = self.session.get_one(AcceptedGold, self.judge.name)
        return load_labels(self.session, accepted.file_gold)

    def _move_to_their_items(self, votes: list[Label]) -> None:
        """Put a vote on a case with the others for it, whose item may have had another id."""
        if not votes:
            return
        items = labelled_items(self.session, self.judge.name)
        item_ids = {each.item for each in items}
        strays = {vote.item: vote for vote in votes if vote.item not in item_ids}
        kind = self.version.judge_kind
        for item, fields, _ in items if strays else ():
            shown = shown_to(self.version, fields)
            if shown is None:
                continue
            for swapped, case_id in zip(kind.orders, ids_of(self.version, shown), strict=True):
                if vote := strays.pop(case_id, None):
                    vote.item = item
                    vote.label = vote.label and kind.presented_label(vote.label, swapped)

    def _keep_texts(self, votes: list[Label]) -> None:
        """Store the text of each item that is given a class. Raises InputError for unknown ids."""
        ids = [vote.item for vote in votes if vote.item.isascii() and vote.item.isalnum()]
        earlier = select(Label.item).where(Label.judge == self.judge.name, col(Label.item).in_(ids))
        answered = set(self.session.exec(earlier))
        texts = load_fields(self.session, answered)
        for item in set(ids) - texts.keys():
            if queued := find_item(self.session, self.judge.name, item):
                texts[item] = queued.fields

        known = answered | texts.keys()
        classed = {vote.item: vote.label for vote in votes if vote.label and vote.label != SKIP}
        unknown = [v for v in votes if v.item not in (texts if v.item in classed else known)]
        if unknown:
            raise InputError(*map(_why_refused, unknown[:_NAMED_PROBLEMS]))
        save_cases(self.session, (Case(item, texts[item], name) for item, name in classed.items()))

    def _keep_verdicts(self, votes: list[Label]) -> None:
        """Copy production's verdicts from the queue, where they last only until retention ends."""
        for vote in votes:
            queued = self.session.get(QueuedItem, (self.judge.name, vote.item))
            vote.recorded = queued.verdict if queued else None

    def _add(self, new: Label) -> bool:
        """Put a label in place of the person's earlier one. False if that changes nothing."""
        own = select(Label).where(
            in_force(self.judge.name), Label.item == new.item, Label.by == self.by
        )
        earlier = list(self.session.exec(own))
        if new.label is None and not earlier:
            return False
        if new.label is not None:
            # Their vote in the queue outlives their correction of the file that it was exported to.
            earlier = [each for each in earlier if bool(each.file_label) == bool(new.file_label)]
        if any(_says_the_same(new, each) for each in earlier):
            return False
        for each in earlier:
            each.replaced = True
        self.session.add(new)
        return True


def _repeats_the_file(row: Label, corrected: Collection[str]) -> bool:
    """Whether it gives a case the files' own label, which nobody disputes, and no reason for it."""
    is_the_same = row.label is not None and row.label == row.file_label
    return is_the_same and row.item not in corrected and not row.why


def _says_the_same(new: Label, earlier: Label) -> bool:
    return new.label == earlier.label and new.why in (None, earlier.why) and not earlier.lapsed


def _why_refused(vote: Label) -> str:
    if vote.was:
        return (
            f'Case "{vote.item}" is a row of the gold files, so it cannot be skipped. '
            "Give it a label, or take it out of the files."
        )
    return (
        f'There is no item or case "{shorten(vote.item, 40)}", or its text has passed retention. '
        "Take ids from the label queue, or from a run's judgments."
    )
