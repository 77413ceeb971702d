"""A run's cases as a person reads them: the prompt, the reply and the label together."""

from typing import NamedTuple

from sqlmodel import Session

from monitor.core.cases import Fields, Origin
from monitor.core.outcome import Outcome
from monitor.core.records import as_text
from monitor.core.verdict import VerdictReader
from monitor.core.version import Version
from monitor.labels.history import labels_of
from monitor.providers.errors import ProviderError
from monitor.providers.rendering import Renderer
from monitor.store import history
from monitor.store.gold_rows import origins
from monitor.store.judgments import JudgmentView, Only
from monitor.store.labels import Label
from monitor.store.tables import Run
from monitor.web.pages.fields import Shown, in_order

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
    number: float | None
    """What the judge gave, where a pass mark made the verdict of it."""

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.judgment.outcome)


class ShownCase(NamedTuple):
    """A case's columns, and its judgment in each order."""

    fields: Shown
    judgments: list[ShownJudgment]
    origin: Origin | None
    labels: list[Label]
    """Those that people have given it and that are in force now."""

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
    renderer, reader = Renderer(version), VerdictReader(version)

    def shown(judgment: JudgmentView, fields: Fields) -> ShownJudgment:
        presented = kind.presented_fields(fields, judgment.swapped)
        prompt = _prompt(renderer, version, presented)
        return ShownJudgment(judgment, prompt, reader.number_behind(judgment.reply))

    page = history.list_cases(session, run.id, view, offset, limit, paired=kind.can_flip)
    ids = [judgments[0].case_id for _, judgments in page]
    where = origins(session, run.judge, ids)
    labels = labels_of(session, run.judge, ids)
    return [
        ShownCase(
            fields=in_order(fields, version),
            judgments=[shown(each, fields) for each in judgments],
            origin=where.get(case_id),
            labels=labels.get(case_id, []),
        )
        for case_id, (fields, judgments) in zip(ids, page, strict=True)
    ]


def _prompt(renderer: Renderer, version: Version, fields: Fields) -> list[tuple[str, str]]:
    """Each turn's role and content. A recorded judge was sent nothing."""
    if version.is_recorded:
        return []
    try:
        prompt = renderer.render_blocking(fields)
    except ProviderError as error:
        return [("error", str(error))]
    if not version.rubric:
        return [("fields", as_text(prompt.fields))]
    turns = [("system", prompt.system)] if prompt.system else []
    return turns + [(turn["role"], as_text(turn.get("content"))) for turn in prompt.messages]
