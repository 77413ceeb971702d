"""A judge that puts a case in one of the team's own classes, some of which may count as a pass."""

from functools import cached_property
from itertools import chain

from monitor.core.kinds.base import JudgeKind
from monitor.core.kinds.single_answer import SingleAnswer
from monitor.core.kinds.wording import StarterRubric, VerdictForms, WordsByClass
from monitor.core.reading.words import VerdictWords
from monitor.core.records import folded

MAX_CLASSES = 200
_TAKEN = ("skip", "invalid")
"""Wherever labels and verdicts are kept, these mean no label and no verdict."""


class Category(SingleAnswer):
    title = "category"
    own_keys = ("passing",)
    label_scale = None
    has_other_disagreements = True
    default_verdicts: WordsByClass = {}
    labelling_hint = "Choose the class that the judge should."

    def check_settings(self) -> None:
        names = list(self.verdicts)
        if not 2 <= len(names) <= MAX_CLASSES:
            raise ValueError(
                f"a category judge needs 2 to {MAX_CLASSES} classes in verdicts, each with the "
                'judge\'s words for it, such as { billing = ["billing"], other = ["other"] }'
            )
        for name, words in self.verdicts.items():
            if not (folded(name) and name.isprintable()):
                raise ValueError(f"verdicts has a class called {name!r}. Give it a visible name")
            if not words:
                raise ValueError(f'verdicts has no word for "{name}". List what the judge writes')
        if len(set(map(folded, self.classes))) < len(names):
            raise ValueError("verdicts has classes that differ only in case or spaces. Keep one")
        if not self.recorded:
            self._check_words_can_be_read()
        for name in self.passing:
            if name not in names:
                raise ValueError(f'passing has "{name}", but takes only: {", ".join(names)}')
        if set(self.passing) == set(names):
            raise ValueError("passing lists every class, so nothing could fail. Leave some out")

    def _check_words_can_be_read(self) -> None:
        reader = VerdictWords(self.verdict_forms)
        for word in filter(reader.unreadable, chain(*self.verdicts.values())):
            raise ValueError(
                f'verdicts has "{word}", which a reply could not tell from Markdown or from '
                "another class's word. Have the judge write another"
            )

    def class_named(self, name: str) -> str:
        return f"{name} (class)" if name in _TAKEN and name in self.verdicts else name

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(map(self.class_named, self.verdicts))

    def passes(self, name: str) -> bool | None:
        return name in map(self.class_named, self.passing) if self.passing else None

    @property
    def grades(self) -> list[float] | None:
        return [float(bool(self.passes(name))) for name in self.classes] if self.passing else None

    @property
    def verdict_forms(self) -> VerdictForms:
        return VerdictForms(
            words={self.class_named(name): words for name, words in self.verdicts.items()},
            passing=tuple(map(self.class_named, self.passing)),
            headings=("category", "class", "classification", "label"),
        )

    @property
    def usual_label_words(self) -> WordsByClass:
        return self.verdict_forms.words

    @property
    def starter_rubric(self) -> StarterRubric:
        words = ", ".join(f'"{words[0]}"' for words in self.verdicts.values())
        return StarterRubric(
            task="Decide which one class fits the case below best.",
            last_line=f'"Verdict: " and one of {words}',
            answer_tags=(),
        )

    def asks_the_same_as(self, other: JudgeKind) -> bool:
        """So it does when the other lists the same classes in another order."""
        return isinstance(other, Category) and set(self.classes) == set(other.classes)
