"""What a judge's pages lead with: what is wrong, what caused it, and where to go next."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from monitor.core.in_words import deed, percent
from monitor.core.reason import plain
from monitor.core.traffic_status import Topic
from monitor.core.trust import Trust
from monitor.judges.advice import advice_on
from monitor.judges.standing import Standing
from monitor.store.tables import Run

_TERMS_SHOWN = 5


class Link(NamedTuple):
    text: str
    path: str


class ShownCause(NamedTuple):
    title: str
    text: str
    evidence: Link
    regressed: bool = False
    run_id: int | None = None
    """The run that found it, if a person can accept it."""


class Diagnosis(NamedTuple):
    lead: str
    """The one sentence to act on."""
    causes: list[ShownCause]
    others: list[str]
    """The further reasons why the judge is not trusted."""
    remarks: list[str]
    """On a trusted judge. They ask nothing of anybody."""
    exact: list[str]
    """The reasons as the API words them, where that differs."""


def diagnose(standing: Standing, trust: Trust, now: datetime) -> Diagnosis:
    """A judge's status in words, with the causes that still hold."""
    causes = [*_changes(standing, now), *_gap(standing, trust), *_another_judge(standing)]
    return diagnose_run(standing.last, trust)._replace(causes=causes)


def diagnose_run(run: Run | None, trust: Trust) -> Diagnosis:
    """The status that a run gives, in words. Only a complete run gives `trusted`."""
    reasons = [plain(reason) for reason in trust.reasons]
    if trust.status == "trusted":
        assert run
        return Diagnosis(_all_is_well(run), causes=[], others=[], remarks=reasons, exact=[])
    exact = [reason for reason in trust.reasons if reason != plain(reason)]
    return Diagnosis(reasons[0], causes=[], others=reasons[1:], remarks=[], exact=exact)


def next_steps(standing: Standing, trust: Trust) -> list[Link]:
    """The pages on which to act, the most useful first."""
    page, last = f"/judges/{standing.name}", standing.last
    steps = []
    if standing.audit_is_failing:
        steps.append(Link("See the audit", f"{page}#audit"))
    if last and trust.status == "untrusted":
        steps.append(Link("Read what it got wrong", f"/runs/{last.id}#cases"))
        advice = advice_on(last, standing)
        has_advice = advice is not None and not advice.is_empty
        steps.append(Link("See how to mend it", f"{page}/advice" if has_advice else "/mending"))
    if trust.status != "trusted" and standing.queue.advice == "label":
        steps.append(Link("Start labelling", f"{page}/label"))
    return steps


def lacking_topics(standing: Standing) -> list[Topic]:
    """What the gold set lacks. The topics' shares add up to the uncovered share beside them."""
    traffic = standing.judge.traffic
    if not (traffic and traffic.uncovered and traffic.uncovered_topics):
        return []
    scale = traffic.uncovered / sum(topic.share for topic in traffic.uncovered_topics)
    return [
        topic.model_copy(update={"share": topic.share * scale, "terms": topic.terms[:_TERMS_SHOWN]})
        for topic in traffic.uncovered_topics
    ]


def last_shift(standing: Standing) -> list[str]:
    """What the last shift of traffic brought, a finding a line.

    Empty while topics are lacking: a shift's share is of the window in which it began, and would
    stand beside today's as a second number for the same change. Its run's page still has it.
    """
    traffic = standing.judge.traffic
    if not (traffic and traffic.shift) or traffic.uncovered_topics:
        return []
    findings, _, quotes = traffic.shift.partition(". ")
    return [line for line in (*findings.split("; "), quotes) if line]


def _all_is_well(run: Run) -> str:
    figures = run.pooled or run.summary
    assert figures
    name = "false_positive_rate" if figures.false_positive_rate else "kappa"
    return f"within its limits: it {deed(name, getattr(figures, name).value)}"


def _changes(standing: Standing, now: datetime) -> list[ShownCause]:
    return [
        ShownCause(
            "Regressed" if cause.regression else "Model change",
            text,
            Link("See the verdicts that changed", f"/runs/{cause.run_id}?show=changed#cases"),
            regressed=cause.regression is not None,
            run_id=cause.run_id,
        )
        for cause, text in standing.causes(now)
    ]


def _gap(standing: Standing, trust: Trust) -> list[ShownCause]:
    """The gap in the gold set, which stays on show when another status hides its reason."""
    if (uncovered := standing.too_much_uncovered) is None:
        return []
    topics = lacking_topics(standing)
    lacked = f"{len(topics)} topics" if len(topics) > 1 else "a topic"
    text = f"the gold set lacks {lacked} that production gets"
    if terms := Counter(term for topic in topics for term in topic.terms):
        commonest = ", ".join(term for term, _ in terms.most_common(_TERMS_SHOWN))
        text += f" (typical words: {commonest})"
    if trust.status != "inconclusive":  # That status's reason gives the share.
        text += f", so {percent(uncovered)} of its traffic goes unchecked"
    examples = Link("See examples", f"/judges/{standing.name}#traffic")
    return [ShownCause("New topic", text, examples)]


def _another_judge(standing: Standing) -> list[ShownCause]:
    """That production runs another judge, which leaves the status as it is but empties it."""
    production = standing.production
    if not (production and production.differs and production.difference):
        return []
    text = (
        f"production gave another verdict on {percent(production.difference.value)} of the audited "
        "records, so it may not run the judge that is measured here"
    )
    audit = Link("See the audit", f"/judges/{standing.name}#audit")
    return [ShownCause("Production differs", text, audit)]
