"""What a column's name and values suggest that it is for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from monitor.core.errors import InputError
from monitor.core.gold import label_word
from monitor.core.records import MISSING, Record, as_text, column_names, find, path_of, unpacked

_LONGEST_LABEL = 40
_MOST_LABELS = 12


def named(stems: str) -> re.Pattern[str]:
    """A pattern for names in which a word is one of these patterns, or its plural."""
    return re.compile(rf"\b(?:{'|'.join(stems.split())})s?\b")


@dataclass
class Column:
    """One column of a gold file, with its values in the sampled rows."""

    name: str
    values: list[Any]
    """One for each record, MISSING where it has none."""
    in_list: bool = False
    """Taken from each object of a list, such as one annotation per rater."""

    @cached_property
    def title(self) -> str:
        """The name as lower-case words: `expertLabel_2` is `expert label 2`."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)
        return " ".join(re.findall(r"[^\W\d_]+|\d+", path_of(spaced)))

    @cached_property
    def texts(self) -> list[str]:
        return [_text(value).strip() for value in self.values]

    @cached_property
    def length(self) -> float:
        """The mean length of the cells that are filled."""
        return sum(map(len, self.texts)) / max(sum(map(bool, self.texts)), 1)

    @cached_property
    def words(self) -> Counter[str]:
        """How often each value occurs, if they are all short enough for labels. Else empty."""
        texts = Counter(_text(item).strip() for value in self.values for item in _items(value))
        if any(len(text) > _LONGEST_LABEL or text.startswith("{") for text in texts):
            return Counter()
        words: Counter[str] = Counter()
        for text, count in texts.items():
            words[label_word(text)] += count
        del words[""]
        return words

    @property
    def is_categorical(self) -> bool:
        """Whether it has a few short values, as labels do."""
        return 0 < len(self.words) <= _MOST_LABELS

    @cached_property
    def is_prose(self) -> bool:
        """Whether it holds text that is too long, or too varied, to be labels."""
        has_letters = any(re.search(r"[^\W\d_]", text) for text in self.texts)
        varied = len(self.words) > min(_MOST_LABELS, self.words.total() / 2)
        return has_letters and (not self.words or varied)


def profile(records: Sequence[Record], names: Sequence[str]) -> list[Column]:
    """The named columns, each followed by the fields of any objects that it lists."""
    columns = []
    for name in names:
        column = Column(name, [find(record, name) for record in records])
        columns.append(column)
        inner = dict.fromkeys(
            path for value in column.values[:50] for path in _listed_paths(unpacked(value))
        )
        for path in list(inner)[:50]:
            values = [find(value, path) for value in column.values]
            columns.append(Column(f"{name}.{path}", values, in_list=True))
    return columns


def gives_away(column: Column, label: Column) -> bool:
    """Whether the label can be told from the column's being filled, as with notes on fails."""
    filled: dict[str, list[bool]] = defaultdict(list)
    for text, word in zip(column.texts, label.texts, strict=True):
        filled[label_word(word)].append(bool(text))
    shares = [sum(each) / len(each) for word, each in filled.items() if word and len(each) > 2]
    return bool(shares) and max(shares) - min(shares) > 0.6


def repeats(column: Column, other: Column) -> bool:
    """Whether it is mostly a copy of the other."""
    same = sum(one == two != "" for one, two in zip(column.texts, other.texts, strict=True))
    return same > 0.9 * len(column.texts)


def _text(value: Any) -> str:
    try:
        return "" if value is MISSING or value in ([], {}) else as_text(value)
    except InputError:
        return ""


def _items(value: Any) -> Iterator[Any]:
    """The value, or each item of it if it is a list, however deeply nested."""
    pending = [unpacked(value)]
    while pending:
        if isinstance(item := pending.pop(), list):
            pending += item
        else:
            yield item


def _listed_paths(value: Any, depth: int = 3) -> Iterator[str]:
    """The dotted paths inside the first objects of a list. Any other value has none."""
    if not isinstance(value, list) or not depth:
        return
    for item in value[:5]:
        for name in column_names(item) if isinstance(item, dict) else ():
            yield name
            yield from (f"{name}.{path}" for path in _listed_paths(find(item, name), depth - 1))
