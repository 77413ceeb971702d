"""Downloads: a run's judgments for a spreadsheet, and a judge's gold set."""

import csv
import io
from collections.abc import Iterable, Iterator

from fastapi import Response
from fastapi.responses import StreamingResponse

from monitor.core.cases import Fields, Origin
from monitor.core.kinds.base import JudgeKind
from monitor.core.outcome import Outcome
from monitor.core.version import Version
from monitor.sources.marks import spreadsheet_cell
from monitor.store.database import Database
from monitor.store.gold import load_members
from monitor.store.gold_rows import origins
from monitor.store.history import stream_judgments
from monitor.store.judgments import JudgmentView, Only
from monitor.web.api import find_run
from monitor.web.inputs import Ctx, RunId
from monitor.web.labels import get_gold, list_labels
from monitor.web.pages.rendering import page_router

router = page_router()
router.get("/judges/{name}/gold")(get_gold)  # The API itself takes no session.
router.get("/judges/{name}/labels")(list_labels)

_STORED = ("case_id", "swapped", "label", "verdict", "invalid", "flipped", "critical", "was")
_ORIGIN = ("file", "row", "id")
_PAIR = ("shown_first", "people_picked", "judge_picked")


@router.get("/runs/{run_id}/judgments.csv")
def judgments_csv(ctx: Ctx, run_id: RunId, show: Only = "all") -> Response:
    with ctx.db.read() as session:
        run, version = find_run(session, run_id)
        where = origins(session, run.judge, (each.id for each in load_members(session, run.gold)))
    return StreamingResponse(
        _file(ctx.db, run_id, version, show, where),
        media_type="text/csv",
        headers={"Content-Disposition": f'attachment; filename="run-{run_id}-{show}.csv"'},
    )


def _file(
    db: Database, run_id: int, version: Version, show: Only, where: dict[str, Origin]
) -> Iterator[str]:
    # Without the byte-order mark, Excel reads the file in the local code page.
    case_columns = [f"case.{column}" for column in version.columns]
    pair = _PAIR if version.answers else ()
    headings = ("outcome", *_STORED, *case_columns, "reply", "score", *_ORIGIN, *pair)
    yield "\ufeff" + _lines([headings])
    for batch in stream_judgments(db, run_id, show):
        yield _lines(
            _row(judgment, fields, version, where.get(judgment.case_id))
            for judgment, fields in batch
        )


def _row(
    judgment: JudgmentView,
    fields: Fields,
    version: Version,
    origin: Origin | None,
) -> list[object]:
    """In the gold file's order, so that a column holds the same answer in both rows of a pair."""
    kind = version.judge_kind
    judgment = judgment.in_file_order(kind)
    stored = [getattr(judgment, name) for name in _STORED]
    texts = [*(fields.get(column) for column in version.columns), judgment.reply]
    return [
        Outcome(judgment.outcome).name.lower(),
        # A category is the user's own text, while a negative score must stay a number.
        *(stored if kind.label_scale else map(_cell, stored)),
        *map(_cell, texts),
        judgment.number,
        *map(_cell, origin or [None] * len(_ORIGIN)),
        *map(_cell, _picks(judgment, kind) if version.answers else ()),
    ]


def _picks(judgment: JudgmentView, kind: JudgeKind) -> list[str | None]:
    """The values of `_PAIR`, for a judgment in the gold file's order."""
    return [
        kind.answer_title(kind.answer_classes[0], judgment.swapped),
        kind.answer_title(judgment.label),
        judgment.verdict and kind.answer_title(judgment.verdict),
    ]


def _cell(value: object) -> object:
    return spreadsheet_cell(value) if isinstance(value, str) else value


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # Quoted, so that a spreadsheet which splits on ";" cannot start a cell inside a text.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
