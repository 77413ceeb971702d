"""A run's cases as a person reads them: the prompt, the reply and the label together."""

from typing import NamedTuple

from sqlmodel import Session

from monitor.core.cases import Fields, Origin
from monitor.core.outcome import Outcome
from monitor.core.provider_kinds import PROVIDER_KINDS
from monitor.core.version import Version
from monitor.labels.history import labels_of
from monitor.providers.errors import ProviderError
from monitor.providers.rendering import Renderer
from monitor.store import history
from monitor.store.gold_rows import origins
from monitor.store.judgments import JudgmentView, Only
from monitor.store.labels import Label
from monitor.store.tables import Run
from monitor.web.pages.fields import in_order
from monitor.web.pages.turns import Part, outline, parts_of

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
    prompt: list[Part]
    """For a function or a service, the fields that it was given."""

    @property
    def outcome(self) -> Outcome:
        return Outcome(self.judgment.outcome)


class ShownCase(NamedTuple):
    """A case's columns, and its judgment in each order."""

    id: str
    fields: Fields
    label: str
    """Like `fields`, in the gold file's order."""
    judgments: list[ShownJudgment]
    """One for each order that has a reply."""
    origin: Origin | None
    labels: list[Label]
    """Those that people have given it and that are in force now."""

    @property
    def worst(self) -> ShownJudgment:
        return min(self.judgments, key=lambda each: each.outcome)

    @property
    def is_wrong(self) -> bool:
        return self.worst.outcome != Outcome.AGREES


def counts(session: Session, run: Run, version: Version, shown: Only = "all") -> dict[Only, int]:
    """The number of cases in the view that is `shown`, and in each that applies to this run.

    Flips and changes are marked when a run completes, and changes only if it was compared.
    """
    kind = version.judge_kind
    applies = {
        "false_pass": kind.has_passing,
        "false_fail": kind.has_passing,
        "disagreement": kind.has_other_disagreements,
        "flip": kind.can_flip and run.summary is not None,
        "critical": run.summary is not None and run.summary.critical_cases > 0,
        "changed": run.change is not None,
    }

    def count(view: Only) -> int:
        if view == "all" and run.summary:
            return run.cases
        return history.count_cases(session, run.id, view, paired=kind.can_flip)

    return {view: count(view) for view in VIEWS if applies.get(view, True) or view == shown}


def listed(
    session: Session, run: Run, version: Version, view: Only, offset: int, limit: int
) -> list[ShownCase]:
    """One page of the cases in a view, each with its judgments and their prompts."""
    kind = version.judge_kind
    renderer = Renderer(version)

    def shown(judgment: JudgmentView, fields: Fields) -> ShownJudgment:
        presented = kind.presented_fields(fields, judgment.swapped)
        prompt = _prompt(renderer, version, presented)
        return ShownJudgment(judgment, prompt)

    page = history.list_cases(session, run.id, view, offset, limit, paired=kind.can_flip)
    ids = [case.id for case in page]
    where = origins(session, run.judge, ids)
    labels = labels_of(session, run.judge, ids)
    return [
        ShownCase(
            id=case.id,
            fields=case.fields,
            label=case.label(kind),
            judgments=[shown(each, case.fields) for each in case.judgments],
            origin=where.get(case.id),
            labels=labels.get(case.id, []),
        )
        for case in page
    ]


def _prompt(renderer: Renderer, version: Version, fields: Fields) -> list[Part]:
    """What the judge was sent. A recorded judge was sent nothing."""
    if version.is_recorded:
        return []
    if not PROVIDER_KINDS[version.provider_kind].takes_prompt:
        return [Part(column, outline(value)) for column, value in in_order(fields, version)]
    try:
        prompt = renderer.render_blocking(fields)
    except ProviderError as error:
        return [Part("error", str(error))]
    system = [Part("system", prompt.system)] if prompt.system else []
    return system + [part for turn in prompt.messages for part in parts_of(turn)]
