"""Compare one window with earlier traffic and the gold set. It only reads the database."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from monitor.core.cases import Fields
from monitor.core.traffic_status import Topic
from monitor.labels.added_cases import AddedCases, cases_to_place
from monitor.labels.gaps import cases_of_stalled_areas
from monitor.store.database import Database
from monitor.store.gold import load_fields, load_members
from monitor.traffic.assignment import Assignment
from monitor.traffic.embedding import Vectors, space_of
from monitor.traffic.findings import Findings, ShiftTest
from monitor.traffic.queueing import SampledRecord
from monitor.traffic.records import compared_fields
from monitor.traffic.stats.coverage import TooFew, measure_coverage
from monitor.traffic.stats.graph import Mask
from monitor.traffic.stats.membership import lie_in_area
from monitor.traffic.stats.memory import Remembered, after_shift, trimmed
from monitor.traffic.stats.profile import Embedded, Profile, text_key
from monitor.traffic.stats.shift import find_shift
from monitor.traffic.stats.topics import describe
from monitor.traffic.stats.words import SPACE, clipped
from monitor.traffic.tables import GoldWeights, TrafficSample, TrafficWindow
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


class Analysis:
    """The heavy work on one window. All is loaded first, so that it holds no transaction."""

    def __init__(self, db: Database, assignment: Assignment) -> None:
        self._assignment = assignment
        version, window = assignment.version, assignment.window
        model = assignment.config.embeddings
        self._space = space_of(model) if model else SPACE
        with db.read() as session:
            sample = load_sample(session, window.id)
            packed = load_profiles(session, [each.id for each in assignment.compared])
            members = load_members(session, assignment.gold) if assignment.gold else []
            stalled = cases_of_stalled_areas(session, window.judge)
            counted = [member for member in members if member.id not in stalled]
            # An id is a hash, so this is a random sample, and the same one every time.
            self._members = sorted(counted, key=lambda m: (not m.from_queue, m.id))[:GOLD_CASES]
            texts = load_fields(session, (member.id for member in self._members))
            self._added = list(cases_to_place(session, window.judge, members))
            weights = session.get(GoldWeights, window.judge) if window.compared else None

        self._cases = [texts[member.id] for member in self._members]
        self._memory = [self._remembered(each, packed[each.id]) for each in assignment.compared]
        self._stored_profile = self._memory[-1].profile if window.compared else None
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
        if self._stored_profile:
            self._forget_what_is_unlike(self._stored_profile)
        else:
            findings.shift_test = self._test_for_shift()
        window = self._memory[-1].profile
        in_gap = np.zeros(len(window), bool)
        if not self._cases:
            findings.why_unknown = _WHY_UNKNOWN["cases"]
        elif self._gold_fields:
            in_gap = self._add_coverage(findings)
            findings.in_areas = [self._only_in_area(added) for added in self._added]
        rows = self._rows_by_position(window)
        findings.topics = self._topics(window, in_gap, rows)
        findings.sample = [
            SampledRecord(row.fields, row.verdict, row.received_at, bool(in_gap[at]))
            for at, row in rows.items()
        ]
        return findings

    def _remembered(self, window: TrafficWindow, packed: bytes) -> Remembered:
        assert window.closed_at
        shifted_at = self._assignment.shifted_at
        return Remembered(
            window.id,
            self._in_bands(Profile.unpack(packed)),
            opens_era=window.reference,
            accounted_for=shifted_at is not None and window.closed_at <= shifted_at,
        )

    def _is_usable(self, sampled: int) -> bool:
        """False for a window that lost its text, or predates an edit of the fields or the model."""
        if self._stored_profile:
            return self._stored_profile.space == self._space
        return len(self._sample) >= max(_FEWEST_RECORDS, sampled / 2)

    def _forget_what_is_unlike(self, window: Profile) -> None:
        """Leave out the windows of other fields or another embedding model."""
        self._memory = [each for each in self._memory if window.comparable(each.profile)]

    def _test_for_shift(self) -> ShiftTest:
        """Hold the new window against the memory, and then add it."""
        key = self._assignment.window.id
        records = [row.fields for row in self._sample]
        window = self._profile(records, self._fields, [row.verdict for row in self._sample])
        self._forget_what_is_unlike(window)
        sizes = {each.key: len(each.profile) for each in self._memory}
        earlier = self._memory = trimmed(self._memory, self._assignment.gap_window)
        self._memory = [*earlier, Remembered(key, window, opens_era=not earlier)]
        shift = find_shift(self._memory) if earlier else None

        changed = [each for each in self._memory if len(each.profile) != sizes.get(each.key)]
        test = ShiftTest(
            remembered=[each.key for each in self._memory],
            profiles={each.key: each.profile.pack() for each in changed},
            opens_era=None if earlier else key,
            received_at=min(row.received_at for row in self._sample),
        )
        if shift:
            self._memory = after_shift(self._memory, shift.began_in)
            test.opens_era = shift.began_in
            test.shift = shift.findings
            new = describe(window, shift.is_new, dict(enumerate(records)), self._cases, 1)
            test.quotes = new[0].in_words() if new else None
        return test

    def _add_coverage(self, findings: Findings) -> Mask:
        """Returns whether each of the window's records lies in a gap."""
        assert self._assignment.gold
        gold = self._profile(self._cases, self._gold_fields)
        from_queue = [member.from_queue for member in self._members]
        coverage = measure_coverage(self._memory, gold, from_queue)
        findings.uncovered = coverage.uncovered
        findings.why_unknown = _WHY_UNKNOWN[coverage.too_few] if coverage.too_few else None
        findings.gap_window = coverage.came_with
        case_ids = [member.id for member in self._members]
        findings.weights = GoldWeights(
            judge=self._assignment.window.judge,
            gold=self._assignment.gold,
            weights=dict(zip(case_ids, coverage.weights, strict=True)),
            packed=b"" if self._space == SPACE else gold.pack(),
        )
        return coverage.in_gap

    def _only_in_area(self, added: AddedCases) -> AddedCases:
        fields = self._gold_fields
        found = lie_in_area(list(added.cases.values()), added.inside, added.outside, fields)
        return added._replace(cases=dict(compress(added.cases.items(), found)))

    def _rows_by_position(self, window: Profile) -> dict[int, TrafficSample]:
        """The sample's rows, matched to the profile by text, as retention may have taken some."""
        keys = zip(*(column.keys.tolist() for column in window.columns.values()), strict=True)
        positions: dict[tuple[int, ...], deque[int]] = defaultdict(deque)
        for at, key in enumerate(keys):
            positions[key].append(at)
        return {
            positions[tuple(text_key(row.fields[name]) for name in self._fields)].popleft(): row
            for row in self._sample
        }

    def _topics(self, window: Profile, in_gap: Mask, rows: dict[int, TrafficSample]) -> list[Topic]:
        texts = {at: row.fields for at, row in rows.items()}
        arrivals = [row.received_at for at, row in rows.items() if in_gap[at]]
        return [
            Topic(**description._asdict(), received_at=min(arrivals))
            for description in describe(window, in_gap, texts, self._cases)
        ]

    def _profile(
        self, records: Sequence[Fields], fields: Sequence[str], verdicts: Sequence[str | None] = ()
    ) -> Profile:
        embedded = None if self._space == SPACE else Embedded(self._space, self._vectors)
        return self._in_bands(Profile.of(records, fields, verdicts, embedded))

    def _in_bands(self, profile: Profile) -> Profile:
        """The profile with its verdicts in the few classes by which they are counted."""
        kind = self._assignment.version.judge_kind
        names, codes = np.unique(profile.verdicts, return_inverse=True)
        bands = [kind.band_of(name) if kind.is_class(name) else name for name in names.tolist()]
        return replace(profile, verdicts=np.array(bands)[codes])
