"""Recorded verdicts: those that a judge gave elsewhere, and that its gold files hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from monitor.core.cases import Case, GoldSet, Origin, case_id
from monitor.core.gold import LabelValues, given_verdict_reader, label_word
from monitor.core.gold_rows import FileRow, SortedRows, texts_of, with_unlabelled
from monitor.core.phrases import counted
from monitor.core.raters import merge
from monitor.core.text import digest, shorten
from monitor.core.verdict import ReadVerdict, VerdictReader
from monitor.core.version import Version

_KEY = "key"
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
    scale = version.judge_kind.verdict_forms.scale
    in_reply = VerdictReader(version).number_behind

    @cache
    def read(text: str) -> float | None:
        number = scale.read(label_word(text)) if scale and len(text) <= _LONGEST_VALUE else None
        return float(number) if number else in_reply(text)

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
    reply = in_the_judges_words(version, values)
    originals = _without_copies(list(rows))
    read = [each._replace(recorded=reply(each.recorded or "")) for each in originals]

    first_rows: dict[str, FileRow] = {}
    keyed = []
    for number, each in enumerate(read):
        key = digest([each.row.fields, each.recorded]) if by_rater else str(number)
        first_rows.setdefault(key, each)
        keyed.append(each.row._replace(fields={_KEY: key}))
    merged, notes = merge(keyed, version.model_copy(update={"columns": (_KEY,), "answers": None}))

    found = [(case, first_rows[case.fields[_KEY]]) for case in merged]
    cases, origins = _named(found)
    new_ids = {old.id: new.id for old, new in zip(merged, cases, strict=True)}
    notes.disputes = {new_ids[name]: dispute for name, dispute in notes.disputes.items()}
    voted = {texts_of(each.row.fields) for each in read if each.row.votes}
    blank = [each for each in read if not each.row.votes]
    return with_unlabelled(GoldSet(cases, notes), origins, voted, blank, version)


def _without_copies(rows: list[FileRow]) -> list[FileRow]:
    """Leave out what an export copied from another of the files."""
    files = {each.row.file for each in rows}
    return [
        each for each in rows if each.row.origin == each.row.file or each.row.origin not in files
    ]


def _named(found: list[tuple[Case, FileRow]]) -> tuple[list[Case], dict[str, Origin]]:
    """The cases with their rows' text, under ids that do not depend on the rows' order."""
    text_ids = [case_id(each.row.fields) for _, each in found]
    rows_with_text = Counter(text_ids)
    repeats: Counter[str] = Counter()
    cases = []
    origins = {}
    for name, (case, (row, origin, recorded)) in zip(text_ids, found, strict=True):
        if rows_with_text[name] > 1:
            content = digest([name, case.label, case.critical, case.slices, recorded])
            repeats[content] += 1
            name = digest([content, repeats[content]], len(name))
        cases.append(
            Case(
                name, row.fields, case.label, case.critical, case.slices, case.from_queue, recorded
            )
        )
        origins[name] = origin
    return cases, origins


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
