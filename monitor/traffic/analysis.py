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
from monitor.traffic.embedding import VectorsByKey, space_of
from monitor.traffic.findings import Findings, Quotes, ShiftTest
from monitor.traffic.queueing import SampledRecord
from monitor.traffic.records import compared_fields
from monitor.traffic.stats.coverage import TooFew, measure_coverage
from monitor.traffic.stats.graph import Mask
from monitor.traffic.stats.membership import lie_in_area
from monitor.traffic.stats.memory import Remembered, after_shift, with_window
from monitor.traffic.stats.profile import Embedded, Profile, text_key
from monitor.traffic.stats.shift import find_shift
from monitor.traffic.stats.topics import describe
from monitor.traffic.stats.words import SPACE, clipped
from monitor.traffic.tables import GoldWeights, TrafficSample, TrafficWindow
from monitor.traffic.windows import load_profile, load_sample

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
    """The heavy work on one window. It holds no transaction while it computes.

    A sample's text is large, so it is let go once it is profiled, and read again at the end.
    """

    def __init__(self, db: Database, assignment: Assignment) -> None:
        self._db = db
        self._assignment = assignment
        version, window = assignment.version, assignment.window
        model = assignment.config.embeddings
        self._space = space_of(model) if model else SPACE
        with db.read() as session:
            members = load_members(session, assignment.gold) if assignment.gold else []
            stalled = cases_of_stalled_areas(session, window.judge)
            counted = [member for member in members if member.id not in stalled]
            # An id is a hash, so this is a random sample, and the same one every time.
            self._members = sorted(counted, key=lambda m: (not m.from_queue, m.id))[:GOLD_CASES]
            texts = load_fields(session, (member.id for member in self._members))
            self._added = list(cases_to_place(session, window.judge, members))
            weights = session.get(GoldWeights, window.judge) if window.compared else None

        self._stored = self._load_profile(window) if window.compared else None
        """The window's profile, if it has been compared before."""
        self._cases = [texts[member.id] for member in self._members]
        if self._stored:
            self._fields = tuple(self._stored.columns)
        else:
            self._fields = compared_fields(version, assignment.config.fields)
        self._gold_fields = [name for name in self._fields if name in version.columns]
        sample = [] if self._stored else self._load_sample()
        self._to_profile = self._with_all_fields(sample)
        self._usable = self._is_usable(len(sample))
        self._vectors: VectorsByKey = {}
        if weights and weights.packed:
            self._vectors = Profile.unpack(weights.packed).embeddings()

    def texts_to_embed(self) -> dict[int, str]:
        """The texts, by key, whose vectors must be given to `add_vectors` before `run`."""
        if not self._usable:
            return {}
        texts = [case[name] for case in self._cases for name in self._gold_fields]
        texts += [row.fields[name] for row in self._to_profile for name in self._fields]
        # Endpoints refuse an empty text.
        wanted = {text_key(text): clipped(text).strip() or "-" for text in texts}
        return {key: text for key, text in wanted.items() if key not in self._vectors}

    def add_vectors(self, vectors: VectorsByKey) -> None:
        self._vectors |= vectors

    def run(self) -> Findings | None:
        """Test a new window for a shift, and measure coverage. None if the window is unusable."""
        if not self._usable:
            return None
        window = self._stored or self._profile_sample()
        findings = Findings()
        is_new, in_gap = self._compare(findings, window)
        if self._cases and self._gold_fields:
            findings.in_areas = [self._only_in_area(added) for added in self._added]
        self._add_text(findings, window, is_new, in_gap)
        return findings

    def _compare(self, findings: Findings, window: Profile) -> tuple[Mask, Mask]:
        """Hold the window against the memory and the gold set.

        Returns which of its records are about something new, and which lie in a gap.
        """
        memory = self._load_memory(window)
        if self._stored:
            return np.zeros(len(window), bool), self._add_coverage(findings, memory)

        key = self._assignment.window.id
        stored_sizes = {each.key: len(each.profile) for each in memory}
        memory = with_window(memory, key, window, self._assignment.gap_window)
        shift = find_shift(memory)
        if shift:
            memory = after_shift(memory, shift.began_in)
        in_gap = self._add_coverage(findings, memory)

        changed = [each for each in memory if len(each.profile) != stored_sizes.get(each.key)]
        findings.shift_test = ShiftTest(
            remembered=[each.key for each in memory],
            profiles={each.key: each.profile.pack() for each in changed},
            era_openers=[each.key for each in memory if each.opens_era],
            shift=shift.findings if shift else None,
        )
        return shift.is_new if shift else np.zeros(len(window), bool), in_gap

    def _load_memory(self, window: Profile) -> list[Remembered]:
        """The compared windows, less those of other fields or another embedding model."""
        shifted_at = self._assignment.shifted_at
        memory = []
        for each in self._assignment.compared:
            assert each.closed_at
            is_this_one = each.id == self._assignment.window.id
            profile = window if is_this_one else self._load_profile(each)
            if window.comparable(profile):
                accounted_for = shifted_at is not None and each.closed_at <= shifted_at
                memory.append(Remembered(each.id, profile, each.reference, accounted_for))
        return memory

    def _load_profile(self, window: TrafficWindow) -> Profile:
        with self._db.read() as session:
            packed = load_profile(session, window.id)
        return self._in_bands(Profile.unpack(packed))

    def _load_sample(self) -> list[TrafficSample]:
        with self._db.read() as session:
            return load_sample(session, self._assignment.window.id)

    def _with_all_fields(self, rows: list[TrafficSample]) -> list[TrafficSample]:
        return [row for row in rows if row.fields.keys() >= set(self._fields)]

    def _is_usable(self, sampled: int) -> bool:
        """False for a window that lost its text, or predates an edit of the fields or the model."""
        if self._stored:
            return self._stored.space == self._space
        return len(self._to_profile) >= max(_FEWEST_RECORDS, sampled / 2)

    def _profile_sample(self) -> Profile:
        """Profile a new window, and let go of its text."""
        rows, self._to_profile = self._to_profile, []
        verdicts = [row.verdict for row in rows]
        return self._profile([row.fields for row in rows], self._fields, verdicts)

    def _add_coverage(self, findings: Findings, memory: Sequence[Remembered]) -> Mask:
        """Returns whether each of the last window's records lies in a gap."""
        if not self._cases:
            findings.why_unknown = _WHY_UNKNOWN["cases"]
        if not (self._cases and self._gold_fields):
            return np.zeros(len(memory[-1].profile), bool)
        assert self._assignment.gold
        gold = self._profile(self._cases, self._gold_fields)
        from_queue = [member.from_queue for member in self._members]
        coverage = measure_coverage(memory, gold, from_queue)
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

    def _add_text(self, findings: Findings, window: Profile, is_new: Mask, in_gap: Mask) -> None:
        """Add the findings that hold the traffic's text: its sample, and what is new in it."""
        rows = self._rows_by_position(window)
        texts = {at: row.fields for at, row in rows.items()}
        findings.sample = [
            SampledRecord(row.fields, row.verdict, row.received_at, bool(in_gap[at]))
            for at, row in rows.items()
        ]
        arrivals = [record.received_at for record in findings.sample if record.in_gap]
        findings.topics = [
            Topic(**description._asdict(), received_at=min(arrivals))
            for description in describe(window, in_gap, texts, self._cases)
        ]
        new = describe(window, is_new, texts, self._cases, most_topics=1)
        if findings.shift_test and new:
            oldest = min(row.received_at for row in rows.values())
            findings.shift_test.quotes = Quotes(new[0].in_words(), oldest)

    def _rows_by_position(self, window: Profile) -> dict[int, TrafficSample]:
        """The sample's rows, matched to the profile by text, as retention may have taken some."""
        keys = zip(*(column.keys.tolist() for column in window.columns.values()), strict=True)
        positions: dict[tuple[int, ...], deque[int]] = defaultdict(deque)
        for at, key in enumerate(keys):
            positions[key].append(at)
        return {
            positions[tuple(text_key(row.fields[name]) for name in self._fields)].popleft(): row
            for row in self._with_all_fields(self._load_sample())
        }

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
