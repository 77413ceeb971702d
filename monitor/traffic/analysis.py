"""Compare one window with the references and the gold set. It only reads the database."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from monitor.core.cases import Fields
from monitor.labels.gaps import cases_of_stalled_areas
from monitor.store.database import Database
from monitor.store.gold import load_fields, load_members
from monitor.traffic.assignment import Assignment
from monitor.traffic.embedding import Vectors, space_of
from monitor.traffic.queueing import SampledRecord
from monitor.traffic.records import compared_fields
from monitor.traffic.stats.coverage import TooFew, measure_coverage
from monitor.traffic.stats.profile import Embedded, Profile, text_key
from monitor.traffic.stats.shift import Shift, find_shift
from monitor.traffic.stats.words import SPACE, clipped
from monitor.traffic.tables import GoldWeights
from monitor.traffic.windows import load_profiles, load_sample

GOLD_CASES = 2000
_FEWEST_RECORDS = 10
_WHY_UNKNOWN: dict[TooFew, str] = {
    "cases": "the gold set has too few distinct cases: label those in the label queue",
    "records": (
        "the last window had too few distinct records: "
        "label those in the label queue, or raise traffic.min_records"
    ),
}


@dataclass
class ShiftTest:
    """The result of holding a new window against the reference."""

    profile: bytes
    restart: bool
    """There was no reference, or none with these fields and this embedding model."""
    shift: Shift | None
    received_at: datetime
    """Of the oldest record that the shift may quote."""


@dataclass
class Findings:
    shift_test: ShiftTest | None = None
    """None for a window that had been compared before."""
    uncovered: float | None = None
    """None when it is unknown, and when no compared field is one that the gold cases have."""
    why_unknown: str | None = None
    gap_window: int | None = None
    """The reference that showed the uncovered traffic."""
    sample: list[SampledRecord] = field(default_factory=list)
    """The window's records that still have their text, in random order."""
    weights: GoldWeights | None = None


class Analysis:
    """The heavy work on one window. All is loaded first, so that it holds no transaction."""

    def __init__(self, db: Database, assignment: Assignment) -> None:
        self._assignment = assignment
        version, window = assignment.version, assignment.window
        model = assignment.config.embeddings
        self._space = space_of(model) if model else SPACE
        with db.read() as session:
            sample = load_sample(session, window.id)
            packed = load_profiles(session, [*assignment.references, window.id])
            members = load_members(session, assignment.gold) if assignment.gold else []
            stalled = cases_of_stalled_areas(session, window.judge)
            members = [member for member in members if member.id not in stalled]
            # An id is a hash, so this is a random sample, and the same one every time.
            self._members = sorted(members, key=lambda m: (not m.from_queue, m.id))[:GOLD_CASES]
            texts = load_fields(session, (member.id for member in self._members))
            weights = session.get(GoldWeights, window.judge) if window.compared else None

        self._cases = [texts[member.id] for member in self._members]
        self._references = {key: Profile.unpack(packed[key]) for key in sorted(packed)}
        self._stored_profile = self._references.pop(window.id, None)
        """Only for a window that has been compared before."""
        if self._stored_profile:
            self._fields = tuple(self._stored_profile.columns)
        else:
            self._fields = compared_fields(version, assignment.config.fields)
        self._gold_fields = [name for name in self._fields if name in version.columns]
        self._sample = [row for row in sample if row.fields.keys() >= set(self._fields)]
        self._usable = self._is_usable(len(sample))
        self._vectors: Vectors = {}
        if weights and weights.packed:
            self._vectors = Profile.unpack(weights.packed).embeddings()

    def texts_to_embed(self) -> dict[int, str]:
        """The texts, by key, whose vectors must be given to `add_vectors` before `run`."""
        if not self._usable:
            return {}
        texts = [case[name] for case in self._cases for name in self._gold_fields]
        if self._stored_profile is None:
            texts += [row.fields[name] for row in self._sample for name in self._fields]
        # Endpoints refuse an empty text.
        wanted = {text_key(text): clipped(text).strip() or "-" for text in texts}
        return {key: text for key, text in wanted.items() if key not in self._vectors}

    def add_vectors(self, vectors: Vectors) -> None:
        self._vectors |= vectors

    def run(self) -> Findings | None:
        """Test a new window for a shift, and measure coverage. None if the window is unusable."""
        if not self._usable:
            return None
        findings = Findings()
        window = self._stored_profile
        if window is None:
            records = [row.fields for row in self._sample]
            window = self._profile(records, self._fields, [row.verdict for row in self._sample])
            findings.shift_test = self._test_for_shift(window, records)
        in_gap = [False] * len(window)
        if not self._cases:
            findings.why_unknown = _WHY_UNKNOWN["cases"]
        elif self._gold_fields:
            in_gap = self._add_coverage(window, findings)
        findings.sample = self._sampled_records(window, in_gap)
        return findings

    def _is_usable(self, sampled: int) -> bool:
        """False for a window that lost its text, or predates an edit of the fields or the model."""
        if self._stored_profile:
            return self._stored_profile.space == self._space
        return len(self._sample) >= max(_FEWEST_RECORDS, sampled / 2)

    def _test_for_shift(self, window: Profile, records: list[Fields]) -> ShiftTest:
        references = self._references.items()
        self._references = {key: each for key, each in references if window.comparable(each)}
        newest = self._references[max(self._references)] if self._references else None
        return ShiftTest(
            window.pack(),
            restart=newest is None,
            shift=find_shift(window, newest, records) if newest else None,
            received_at=min(row.received_at for row in self._sample),
        )

    def _add_coverage(self, window: Profile, findings: Findings) -> list[bool]:
        """Returns whether each of the window's records lies in a gap."""
        assert self._assignment.gold
        gold = self._profile(self._cases, self._gold_fields)
        coverage = measure_coverage(
            window,
            self._references,
            gold,
            [member.from_queue for member in self._members],
        )
        findings.uncovered = coverage.uncovered
        findings.why_unknown = _WHY_UNKNOWN[coverage.too_few] if coverage.too_few else None
        findings.gap_window = coverage.shown_by
        case_ids = [member.id for member in self._members]
        findings.weights = GoldWeights(
            judge=self._assignment.window.judge,
            gold=self._assignment.gold,
            weights=dict(zip(case_ids, coverage.weights, strict=True)),
            packed=b"" if self._space == SPACE else gold.pack(),
        )
        return coverage.in_gap

    def _sampled_records(self, window: Profile, in_gap: Sequence[bool]) -> list[SampledRecord]:
        """Records are matched by their text, since retention may have removed some."""
        keys = zip(*(column.keys.tolist() for column in window.columns.values()), strict=True)
        uncovered = {key for key, inside in zip(keys, in_gap, strict=True) if inside}
        return [
            SampledRecord(
                row.fields,
                row.verdict,
                row.received_at,
                in_gap=tuple(text_key(row.fields[name]) for name in self._fields) in uncovered,
            )
            for row in self._sample
        ]

    def _profile(
        self, records: Sequence[Fields], fields: Sequence[str], verdicts: Sequence[str | None] = ()
    ) -> Profile:
        embedded = None if self._space == SPACE else Embedded(self._space, self._vectors)
        return Profile.of(records, fields, verdicts, embedded)
