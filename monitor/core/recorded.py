"""Recorded verdicts: those that a judge gave elsewhere, and that its gold files hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, partial

from monitor.core.cases import Case, Origin, case_id
from monitor.core.gold import LabelValues, given_verdict_reader, label_word
from monitor.core.gold_rows import FileRow, SortedRows, texts_of, with_unlabelled
from monitor.core.phrases import counted
from monitor.core.raters import LabelledRow, Merger
from monitor.core.text import digest, shorten
from monitor.core.verdict import ReadVerdict, VerdictReader
from monitor.core.version import Version

_ID_LENGTH = len(case_id({}))
_LONGEST_VALUE = 200


def recorded_reader(version: Version) -> Callable[[str], ReadVerdict]:
    """A function that reads a recorded verdict: a value such as `1` or `yes`, or a whole reply."""
    read_value = given_verdict_reader(version, {})
    read_reply = VerdictReader(version).read

    @cache
    def read(text: str) -> ReadVerdict:
        name = read_value(text) if len(text) <= _LONGEST_VALUE else None
        return ReadVerdict(name, None) if name else read_reply(text)

    return read


def number_reader(version: Version) -> Callable[[str], float | None]:
    """A function that gives the number behind a recorded verdict, or None if it has none."""
    if not version.judge_kind.cuts_a_number:
        return lambda _: None
    scale = version.judge_kind.verdict_forms.scale
    read_reply = VerdictReader(version).read_with_number

    @cache
    def read(text: str) -> float | None:
        number = scale.read(label_word(text)) if scale and len(text) <= _LONGEST_VALUE else None
        return float(number) if number else read_reply(text).number

    return read


def recorded_numbers(version: Version, cases: Sequence[Case]) -> list[float | None]:
    """The number behind each case's recorded verdict. Empty unless the verdicts hide one."""
    if not version.judge_kind.cuts_a_number:
        return []
    read = number_reader(version)
    return [read(case.recorded or "") for case in cases]


def in_the_judges_words(version: Version, values: LabelValues) -> Callable[[str], str]:
    """A function that turns a cell that only `gold.values` explains into its class's own word."""
    with_values, without = given_verdict_reader(version, values), given_verdict_reader(version, {})
    words = version.judge_kind.verdict_forms.words

    @cache
    def reply(cell: str) -> str:
        name = with_values(cell) if values and len(cell) <= _LONGEST_VALUE else None
        if name is None or name == without(cell):
            return cell
        return words[name][0] if name in words else name

    return reply


def recorded_cases(
    rows: Iterable[FileRow], version: Version, values: LabelValues, *, by_rater: bool
) -> SortedRows:
    """One case for each row, since each is a verdict of its own even where its text repeats.

    In a file with a row for each rater, the rows with the same text and verdict are one case.
    """
    as_reply = in_the_judges_words(version, values)
    originals = _without_copies(list(rows))
    read = [FileRow(row, origin, as_reply(cell or "")) for row, origin, cell in originals]
    groups = _by_text_and_verdict(read) if by_rater else [[each] for each in read]

    maker = _CaseMaker(groups)
    merger = Merger(version, raters_share_rows=any(len(each.row.votes) > 1 for each in read))
    for group in groups:
        merger.add([each.row for each in group], partial(maker.case_of, group[0]))
    blank = [each for each in read if not each.row.votes]
    return with_unlabelled(merger.gold_set(), maker.origins, maker.voted, blank, version)


def _without_copies(rows: list[FileRow]) -> list[FileRow]:
    """Leave out what an export copied from another of the files."""
    files = {each.row.file for each in rows}
    return [
        each for each in rows if each.row.origin == each.row.file or each.row.origin not in files
    ]


def _by_text_and_verdict(rows: list[FileRow]) -> list[list[FileRow]]:
    groups: dict[Hashable, list[FileRow]] = defaultdict(list)
    for each in rows:
        groups[texts_of(each.row.fields), each.recorded].append(each)
    return list(groups.values())


class _CaseMaker:
    """Makes cases whose ids do not depend on the order of the rows, and notes where each is.

    The id is that of the text, as for any judge. Cases that share their text are told apart by
    all else that their rows say, and those that are the same in every way are numbered.
    """

    def __init__(self, groups: list[list[FileRow]]) -> None:
        labelled = (group for group in groups if any(each.row.votes for each in group))
        self.voted = Counter(texts_of(group[0].row.fields) for group in labelled)
        """How many labelled cases have each text."""
        self.origins: dict[str, Origin] = {}
        self._copies: Counter[str] = Counter()

    def case_of(self, first: FileRow, row: LabelledRow, label: str) -> Case:
        if self.voted[texts_of(row.fields)] > 1:
            content = digest([row.fields, label, row.critical, row.slices, first.recorded])
            self._copies[content] += 1
            name = digest([content, self._copies[content]], _ID_LENGTH)
        else:
            name = case_id(row.fields)
        self.origins[name] = first.origin
        return Case(
            name, row.fields, label, row.critical, row.slices, row.from_queue, first.recorded
        )


def unreadable_verdicts(version: Version, cases: Sequence[Case]) -> Iterator[str]:
    """A warning, if any of the cases has a recorded verdict that would count as invalid."""
    read = recorded_reader(version)
    replies = Counter(case.recorded for case in cases if case.recorded is not None)
    unread = Counter({text: n for text, n in replies.items() if not read(text).verdict})
    if unread:
        examples = [f'"{shorten(text, 40)}"' for text, _ in unread.most_common(3)]
        yield (
            f"{unread.total():,} of {counted(len(cases), 'recorded verdict')} cannot be read, such "
            f"as {', '.join(examples)}, and will count as invalid. Fill them in, or set "
            f"{version.judge_kind.verdict_key}, verdict_field or verdict_pattern."
        )


def has_new_verdicts(before: Sequence[Case], after: Sequence[Case]) -> bool:
    """Whether `after` is a fresh export, and not only `before` with rows removed or relabelled.

    Where rows look alike, a smaller export looks like a removal, so any change counts.
    """
    if not any(case.recorded is not None for case in after):
        return False
    if _verdicts(after) - _verdicts(before):
        return True
    return look_alike(before) and {case.id for case in before} != {case.id for case in after}


def look_alike(cases: Sequence[Case]) -> bool:
    """Whether most share their text, so that a row of one export cannot be found in the next."""
    texts = {texts_of(case.fields) for case in cases}
    return 2 * len(texts) <= len(cases)


def _verdicts(cases: Sequence[Case]) -> Counter[tuple[str, str | None]]:
    return Counter((case_id(case.fields), case.recorded) for case in cases)
