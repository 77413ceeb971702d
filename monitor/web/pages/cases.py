"""A run's cases as a person reads them: the prompt, the reply and the label together."""

from typing import NamedTuple

from sqlmodel import Session

from monitor.core.cases import Fields
from monitor.core.outcome import Outcome
from monitor.core.prompt import Template
from monitor.core.records import as_text
from monitor.core.version import Version
from monitor.store import history
from monitor.store.judgments import JudgmentView, Only
from monitor.store.tables import Run

VIEWS: dict[Only, str] = {
    "all": "All",
    "false_pass": "False passes",
    "false_fail": "False fails",
    "disagreement": "Disagreements",
    "flip": "Flips",
    "invalid": "Invalid",
    "critical": "Critical",
    "changed": "Changed",
}


class ShownJudgment(NamedTuple):
    """A judgment with the prompt that was sent for it."""

    judgment: JudgmentView
    prompt: list[tuple[str, str]]
    """Each turn's role and content."""

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.judgment.outcome)


class ShownCase(NamedTuple):
    """A case's columns, and its judgment in each order."""

    fields: list[tuple[str, str]]
    judgments: list[ShownJudgment]

    @property
    def worst(self) -> ShownJudgment:
        return min(self.judgments, key=lambda each: each.outcome)

    @property
    def is_wrong(self) -> bool:
        return self.worst.outcome != Outcome.AGREES


def counts(session: Session, run: Run, version: Version) -> dict[Only, int]:
    """The number of cases in each view that applies to this kind of judge."""
    kind = version.judge_kind
    applies = {
        "false_pass": kind.has_passing,
        "false_fail": kind.has_passing,
        "disagreement": kind.has_other_disagreements,
        "flip": kind.can_flip,
    }

    def count(view: Only) -> int:
        if view == "all" and run.summary:
            return run.cases
        return history.count_cases(session, run.id, view, paired=kind.can_flip)

    return {view: count(view) for view in VIEWS if applies.get(view, True)}


def listed(
    session: Session, run: Run, version: Version, view: Only, offset: int, limit: int
) -> list[ShownCase]:
    """One page of the cases in a view, each with its judgments and their prompts."""
    kind = version.judge_kind
    template = Template(version)

    def with_prompt(judgment: JudgmentView, fields: Fields) -> ShownJudgment:
        prompt = template.render(kind.presented_fields(fields, judgment.swapped))
        if not version.rubric:
            return ShownJudgment(judgment, [("fields", as_text(prompt.fields))])
        turns = [("system", prompt.system)] if prompt.system else []
        turns += [(turn["role"], as_text(turn.get("content"))) for turn in prompt.messages]
        return ShownJudgment(judgment, turns)

    page = history.list_cases(session, run.id, view, offset, limit, paired=kind.can_flip)
    return [
        ShownCase(in_order(fields, version), [with_prompt(each, fields) for each in judgments])
        for fields, judgments in page
    ]


def in_order(fields: Fields, version: Version) -> list[tuple[str, str]]:
    """The columns that the judge sees, in the rubric's order."""
    return [(column, fields[column]) for column in version.columns if column in fields]
