"""The heavy work on one judge's traffic. It only reads, and holds no transaction as it computes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np

from monitor.config.judge import TrafficConfig
from monitor.core.cases import Fields
from monitor.core.errors import InputError
from monitor.core.version import Version
from monitor.labels.merging import ids_of, shown_to
from monitor.labels.queries import QueueItem, labels_in_force
from monitor.store.database import Database
from monitor.store.gold import load_fields, load_members
from monitor.traffic.records import compared_fields
from monitor.traffic.stats.coverage import measure_coverage
from monitor.traffic.stats.profile import Embedded, Profile, text_key
from monitor.traffic.stats.shift import Shift, find_shift
from monitor.traffic.stats.words import SPACE, clipped
from monitor.traffic.tables import GoldWeights, TrafficSample, TrafficWindow
from monitor.traffic.windows import load_profiles, load_sample

GOLD_CASES = 2000
_FEWEST_RECORDS = 10


@dataclass
class Comparison:
    profile: bytes
    restart: bool
    """There was no reference, or none with these fields and this embedding model."""
    shift: Shift | None
    received_at: datetime
    """Of the oldest record that the shift may quote."""


@dataclass
class Findings:
    comparison: Comparison | None = None
    """None unless the window had not been compared yet."""
    uncovered: float | None = None
    """None when no compared field is one that the gold cases have."""
    shown_by: int | None = None
    queue: list[tuple[QueueItem, datetime]] = field(default_factory=list)
    weights: GoldWeights | None = None


class Study:
    """One window against the references and the gold set."""

    def __init__(
        self,
        db: Database,
        config: TrafficConfig,
        version: Version,
        gold: str,
        window: TrafficWindow,
        references: Sequence[int],
    ) -> None:
        self._version, self._gold, self._window = version, gold, window
        model = config.embeddings
        self._space = f"{model.provider}:{model.model}" if model else SPACE
        with db.read() as session:
            sample = load_sample(session, window.id)
            packed = load_profiles(session, [*references, window.id])
            members = load_members(session, gold)
            # An id is a hash, so this is a random sample, and the same one every time.
            self._members = sorted(members, key=lambda m: (not m.from_queue, m.id))[:GOLD_CASES]
            texts = load_fields(session, (member.id for member in self._members))
            self._taken = {member.id for member in members}
            self._taken.update(labels_in_force(session, window.judge))
            stored = session.get(GoldWeights, window.judge) if window.compared else None
        self._cases = [texts[member.id] for member in self._members]
        self._earlier = {key: Profile.unpack(packed[key]) for key in sorted(packed)}
        self._known = self._earlier.pop(window.id, None)
        self._fields = (
            tuple(self._known.columns) if self._known else compared_fields(version, config.fields)
        )
        self._gold_fields = [name for name in self._fields if name in version.columns]
        self._sample = [row for row in sample if row.fields.keys() >= set(self._fields)]
        self._vectors: dict[int, Any] = {}
        if stored and stored.packed:
            self._vectors = Profile.unpack(stored.packed).embeddings()
        # Not for a window that lost its text, or predates an edit of the fields or the model.
        self._possible = (
            self._known.space == self._space
            if self._known
            else len(self._sample) >= max(_FEWEST_RECORDS, len(sample) / 2)
        )

    def texts_to_embed(self) -> dict[int, str]:
        if not self._possible:
            return {}
        texts = [case[name] for case in self._cases for name in self._gold_fields]
        if self._known is None:
            texts += [row.fields[name] for row in self._sample for name in self._fields]
        # Endpoints refuse an empty text.
        wanted = {text_key(text): clipped(text).strip() or "-" for text in texts}
        return {key: text for key, text in wanted.items() if key not in self._vectors}

    def add_vectors(self, vectors: Mapping[int, Sequence[float]]) -> None:
        for key, vector in vectors.items():
            length = np.linalg.norm(vector)
            if not (len(vector) and np.isfinite(length)):
                raise InputError("The embeddings endpoint gave a vector that is empty or infinite.")
            self._vectors[key] = (np.array(vector) / (length or 1)).astype(np.float16)

    def run(self) -> Findings | None:
        if not self._possible:
            return None
        findings, window = Findings(), self._known
        if window is None:
            records = [row.fields for row in self._sample]
            window = self._profile(records, self._fields, [row.verdict for row in self._sample])
            self._earlier = {
                k: each for k, each in self._earlier.items() if window.comparable(each)
            }
            reference = self._earlier[max(self._earlier)] if self._earlier else None
            findings.comparison = Comparison(
                window.pack(),
                restart=reference is None,
                shift=find_shift(window, reference, records) if reference else None,
                received_at=min(row.received_at for row in self._sample),
            )
        if self._gold_fields and self._cases:
            self._cover(window, findings)
        return findings

    def _cover(self, window: Profile, findings: Findings) -> None:
        gold = self._profile(self._cases, self._gold_fields)
        offers = self._offers(window)
        coverage = measure_coverage(
            window,
            self._earlier,
            gold,
            [member.from_queue for member in self._members],
            [offer is not None for offer in offers],
        )
        findings.uncovered, findings.shown_by = coverage.uncovered, coverage.shown_by
        findings.queue = [offer for at in coverage.queue if (offer := offers[at])]
        findings.weights = GoldWeights(
            judge=self._window.judge,
            gold=self._gold,
            weights={
                m.id: weight for m, weight in zip(self._members, coverage.weights, strict=True)
            },
            packed=b"" if self._space == SPACE else gold.pack(),
        )

    def _offers(self, window: Profile) -> list[tuple[QueueItem, datetime] | None]:
        """For each of the window's records, the item to queue, if its text is there and wanted."""
        by_keys = {
            tuple(text_key(row.fields[name]) for name in self._fields): (item, row.received_at)
            for row, item in self._unlabelled()
        }
        keys = zip(*(column.keys.tolist() for column in window.columns.values()), strict=True)
        return [by_keys.get(key) for key in keys]

    def _unlabelled(self) -> Iterable[tuple[TrafficSample, QueueItem]]:
        taken = set(self._taken)
        for row in self._sample:
            shown = shown_to(self._version, row.fields)
            if shown and taken.isdisjoint(ids := ids_of(self._version, shown)):
                taken.update(ids)
                yield row, QueueItem(ids[0], shown)

    def _profile(
        self, records: Sequence[Fields], fields: Sequence[str], verdicts: Sequence[str | None] = ()
    ) -> Profile:
        embedded = None if self._space == SPACE else Embedded(self._space, self._vectors)
        return Profile.of(records, fields, verdicts, embedded)
