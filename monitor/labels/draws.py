"""A judge's draws, and how far people have come with each. The judge must be locked."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from random import Random

from sqlmodel import Session, col, select

from monitor.core.gold import SKIP
from monitor.core.queue_status import Purpose
from monitor.labels.history import labels_in_force
from monitor.labels.merging import ids_of
from monitor.labels.queue import Offer, drop_undrawn_items, item_ranks, store_items
from monitor.labels.tables import Draw
from monitor.store.gold import load_labels
from monitor.store.judges import load_version
from monitor.store.runs import last_complete
from monitor.store.tables import Judge


class Draws:
    """One transaction's view of a judge that has been read. It loads only what is asked for."""

    def __init__(self, session: Session, judge: Judge, now: datetime) -> None:
        assert judge.config
        assert judge.version
        self.session = session
        self.judge = judge
        self.now = now
        self.rng = Random(f"{judge.name} {now.isoformat()}")
        self.config = judge.config
        self.version = load_version(session, judge.version)
        self.last_run = last_complete(session, judge)
        oldest_first = select(Draw).where(Draw.judge == judge.name).order_by(col(Draw.id))
        self._all = list(session.exec(oldest_first))

    @staticmethod
    def are_possible(judge: Judge) -> bool:
        return bool(judge.config and judge.version and judge.gold)

    def of(self, purpose: Purpose) -> list[Draw]:
        """The draws for one purpose, oldest first."""
        return [draw for draw in self._all if draw.purpose == purpose]

    def begin(self, purpose: Purpose) -> Draw:
        """Add an empty draw."""
        draw = Draw(
            judge=self.judge.name, purpose=purpose, version=self.version.hash, drawn_at=self.now
        )
        self.session.add(draw)
        self.session.flush()
        self._all.append(draw)
        return draw

    def extend(self, draw: Draw, offers: Sequence[Offer]) -> None:
        """Add records, which must be in random order, to the end of a draw."""
        store_items(self.session, self.judge.name, offers, self.now)
        items = [offer.item.id for offer in offers]
        self._with_text.update(items)
        draw.items = list(dict.fromkeys([*draw.items, *items]))

    def drop(self, draw: Draw) -> None:
        """Forget a draw. Its labels stay."""
        self.session.delete(draw)
        self._all.remove(draw)
        drawn = {item for each in self._all for item in each.items}
        drop_undrawn_items(self.session, self.judge.name, drawn)

    def open_items(self, draw: Draw) -> list[str]:
        """The draw's items that could take a label now, in its order."""
        return [item for item in draw.items if item in self._with_text and self.is_new(item)]

    def labelled(self, draw: Draw) -> list[str]:
        return [item for item in draw.items if item in self.labels]

    def is_new(self, item: str) -> bool:
        """Whether the item is no gold case, and nobody has labelled or skipped it."""
        return item not in self._answers and item not in self.gold_labels

    def unmeasured(self, draw: Draw) -> int:
        """How many of the draw's items are gold cases that the last complete run did not have."""
        return len(self._unmeasured.intersection(draw.items))

    def distinct(self, offers: Iterable[Offer], besides: Draw | None = None) -> list[Offer]:
        """The offers that would each make a new case, and are not waiting in that draw."""
        seen = set(self.open_items(besides) if besides else ())
        found = []
        for offer in offers:
            ids = ids_of(self.version, offer.item.fields)
            if seen.isdisjoint(ids) and all(map(self.is_new, ids)):
                found.append(offer)
            seen.update(ids)
        return found

    @property
    def is_measured(self) -> bool:
        """Whether the last complete run is of the version and gold set in force."""
        run, judge = self.last_run, self.judge
        return run is not None and (run.version, run.gold) == (judge.version, judge.gold)

    @cached_property
    def gold_labels(self) -> Mapping[str, str]:
        assert self.judge.gold
        return load_labels(self.session, self.judge.gold)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The class of each gold case, and of each labelled item that makes none."""
        given = {item: label for item, label in self._answers.items() if label != SKIP}
        return {**given, **self.gold_labels}

    @cached_property
    def _answers(self) -> dict[str, str]:
        return labels_in_force(self.session, self.judge.name)

    @cached_property
    def _with_text(self) -> set[str]:
        return set(item_ranks(self.session, self.judge.name))

    @cached_property
    def _unmeasured(self) -> set[str]:
        if self.last_run is None or self.last_run.gold == self.judge.gold:
            return set()
        return self.gold_labels.keys() - load_labels(self.session, self.last_run.gold).keys()
