"""The result of `compare` with several candidates, as Markdown."""

from collections.abc import Iterator

from monitor.cli import compare_report
from monitor.cli.markdown import cell, code, in_words, interval, latency, table, warning
from monitor.compare.candidates import CONFIGURED
from monitor.compare.ranking import EntrantResult, RaceResult, Scored
from monitor.core.phrases import counted, money
from monitor.core.summary import FIGURE_NAMES
from monitor.core.text import shorten

_FIGURES = ("kappa", "false_positive_rate", "flip_rate")


def markdown(race: RaceResult) -> str:
    return "\n\n".join(_blocks(race))


def _blocks(race: RaceResult) -> Iterator[str]:
    yield f"## Judge {code(race.judge)}: {counted(len(race.candidates), 'candidate')}"
    yield from map(warning, race.warnings)
    entrants = [*race.candidates, *([race.configured] if race.configured else [])]
    if measured := [each for each in entrants if not each.error]:
        yield table(_rows(measured))
    if failed := [each for each in entrants if each.error]:
        yield "Could not be measured:"
        yield "\n".join(f"- {code(e.title)}: {code(shorten(e.error or '', 300))}" for e in failed)
    if race.best:
        yield from _choices(race, race.best)
    if race.set_aside:
        quoted = counted(len(race.set_aside), "gold case")
        yield f"Left out of the table, as a rubric or system prompt quotes them: {quoted}."
    yield f"In all: {counted(race.calls, 'call')}, {money(race.cost_usd)}."
    if race.best:
        yield "---\n\nThe best in detail. Its outcome allows for the number of candidates."
        already_warned = [each.model_copy(update={"warnings": []}) for each in race.comparisons]
        yield compare_report.markdown(already_warned)


def _choices(race: RaceResult, best: EntrantResult) -> Iterator[str]:
    against = {
        "better": f", and better than {CONFIGURED}",
        "worse": f", but worse than {CONFIGURED}",
        "no_clear_difference": f", and not clearly different from {CONFIGURED}",
        None: "",
    }
    yield f"**Best:** {code(best.title)}. It is {best.status}{against[best.outcome]}."
    heading = "**Cheapest that is not clearly worse:**"
    if race.cheapest:
        price = money(race.cheapest.cost_per_1000_usd)
        yield f"{heading} {code(race.cheapest.title)}, at {price} per 1,000 cases."
    else:
        yield f"{heading} unknown, as none of those has a known price."


def _rows(entrants: list[EntrantResult]) -> list[list[str]]:
    """A row for each entrant, and under it one for each criterion if there are several."""
    every = [each for entrant in entrants for each in (entrant, *entrant.criteria.values())]
    shown = [name for name in _FIGURES if any(getattr(each, name) for each in every)]
    titles = [FIGURE_NAMES[name] for name in shown]
    rows = [["Candidate", *titles, "status", "outcome", "cases", "per 1,000 cases", "latency"]]

    def scores(each: Scored) -> list[str]:
        outcome = in_words(each.outcome or "")
        return [*(interval(getattr(each, name)) for name in shown), each.status or "", outcome]

    for entrant in entrants:
        title = entrant.title if entrant.title == CONFIGURED else cell(entrant.title)
        asked = f"{entrant.cases:,}" if entrant.finished else f"stopped at {entrant.cases:,}"
        price = money(entrant.cost_per_1000_usd)
        rows.append([title, *scores(entrant), asked, price, latency(entrant.latency_ms)])
        if len(entrant.criteria) > 1:
            for name, each in entrant.criteria.items():
                rows.append([f"↳ {cell(name)}", *scores(each), f"{each.cases:,}", "", ""])
    return rows
