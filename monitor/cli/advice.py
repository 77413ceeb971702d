"""What would help, for a person at a terminal. It needs no database."""

from collections.abc import Mapping

from rich.table import Table
from rich.text import Text

from monitor.cli.figures import print_indented, text_table
from monitor.cli.terminal import inert, output
from monitor.core.advice.models import Advice, PassMark, SecondLook
from monitor.core.cases import Origin
from monitor.core.scale import number_text

_MARKS_SHOWN = 7


def print_advice(advice: Advice, origins: Mapping[str, Origin], url: str = "") -> None:
    """Print each piece of advice. `url` is the daemon's, for the links to its pages."""
    if advice.is_empty:
        return
    print_indented([Text("What would help", "bold")])
    if advice.pass_mark:
        print_indented([advice.pass_mark.sentence, _curve(advice.pass_mark)])
    if advice.both_orders:
        print_indented([advice.both_orders.sentence, ""])
    for each in advice.slices:
        print_indented([inert(each.sentence), ""])
    if advice.second_look:
        _print_second_look(advice.second_look, origins, url)


def where(origin: Origin) -> str:
    """Such as "T-12 (gold.csv row 7)"."""
    place = f"{origin.file} {origin.place}"
    return f"{origin.own_id} ({place})" if origin.own_id else place


def _curve(advice: PassMark) -> Table:
    """A few marks spread along the curve, with the present one and the suggested one."""
    curve = advice.curve
    notes = {advice.current: "now", advice.mark: "suggested"}
    step = max(1, round(len(curve.marks) / _MARKS_SHOWN))
    rows = [
        (
            number_text(each.mark),
            f"{each.false_passes:,} of {curve.human_fails:,}",
            f"{each.false_fails:,} of {curve.human_passes:,}",
            notes.get(each.mark, ""),
        )
        for place, each in enumerate(curve.marks)
        if place % step == 0 or each.mark in notes
    ]
    return text_table("pass mark", "false passes", "false fails", "", rows=rows)


def _print_second_look(advice: SecondLook, origins: Mapping[str, Origin], url: str) -> None:
    print_indented([advice.sentence])
    for each in advice.labels:
        origin = origins.get(each.case_id)
        name = where(origin) if origin else each.case_id
        print_indented([inert(f"- {name}, labelled {each.label}: {each.why}")])
        if each.page:
            page = inert(f"    {url}{each.page}")
            output.print(page, style="dim", soft_wrap=True)
