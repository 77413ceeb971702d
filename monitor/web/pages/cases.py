"""A run's cases as a person reads them: the prompt, the reply and the label together."""

from typing import NamedTuple

from sqlmodel import Session

from monitor.core.cases import Fields, presented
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


class Call(NamedTuple):
    judgment: JudgmentView
    prompt: list[tuple[str, str]]
    """Each turn's role and content."""

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.judgment.outcome)


class ShownCase(NamedTuple):
    fields: list[tuple[str, str]]
    calls: list[Call]

    @property
    def worst(self) -> Call:
        return min(self.calls, key=lambda call: call.outcome)

    @property
    def is_wrong(self) -> bool:
        return self.worst.outcome != Outcome.AGREES


def counts(session: Session, run: Run, version: Version) -> dict[Only, int]:
    """The number of cases in each view that applies to this kind of judge."""
    paired = version.kind == "pairwise"
    passing = version.passes(version.classes[0]) is not None
    applies = {
        "false_pass": passing,
        "false_fail": passing,
        "disagreement": version.kind != "pass_fail",
        "flip": paired,
    }
    return {
        view: run.cases
        if view == "all" and run.summary
        else history.count_cases(session, run.id, view, paired=paired)
        for view in VIEWS
        if applies.get(view, True)
    }


def listed(
    session: Session, run: Run, version: Version, view: Only, offset: int, limit: int
) -> list[ShownCase]:
    template, paired = Template(version), version.kind == "pairwise"

    def call(judgment: JudgmentView, fields: Fields) -> Call:
        prompt = template.render(presented(fields, version.answers, judgment.swapped))
        turns = [("system", prompt.system)] if prompt.system else []
        turns += [(turn["role"], as_text(turn.get("content"))) for turn in prompt.messages]
        return Call(judgment, turns if version.rubric else [("fields", as_text(prompt.fields))])

    return [
        ShownCase(in_order(fields, version), [call(each, fields) for each in judgments])
        for fields, judgments in history.list_cases(
            session, run.id, view, offset, limit, paired=paired
        )
    ]


def in_order(fields: Fields, version: Version) -> list[tuple[str, str]]:
    """The columns that the judge sees, in the rubric's order."""
    return [(column, fields[column]) for column in version.columns if column in fields]
