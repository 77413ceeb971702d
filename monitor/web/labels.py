"""The label queue, labels, and the gold set as a file."""

import asyncio
import time
from datetime import timedelta
from typing import Annotated, Self

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, StrictBool, StrictFloat, StrictInt

from monitor.core.cases import Fields, Origin
from monitor.core.queue_status import QueueStatus
from monitor.labels.export import export_gold
from monitor.labels.gold import labels_set_aside
from monitor.labels.handouts import hand_out
from monitor.labels.history import label_history
from monitor.labels.intake import MAX_LABELS, MAX_WHY, give_labels, person_name
from monitor.labels.queue import queue_items
from monitor.replica.context import Context
from monitor.sources.writing.formats import MEDIA_TYPES, Format
from monitor.store.gold_rows import origins
from monitor.store.labels import Label
from monitor.traffic.next_round import draw_if_short, is_between_rounds
from monitor.web.api import MAX_WAIT_SECONDS
from monitor.web.inputs import Ctx, Offset, PageSize
from monitor.web.schemas import OriginJson, Page, Schema, Time

_FILE = {"schema": {"type": "string"}}
_MOST_HANDED_OUT = 5
_USUAL_WAIT_SECONDS = 25
"""Under the 30 after which many clients and proxies give up."""
_CHECK_EVERY_SECONDS = 0.1

router = APIRouter(prefix="/api/v1/judges/{name}")


class QueueItemJson(Schema):
    id: str
    fields: Fields


class LabelQueueJson(Page[QueueItemJson]):
    queue: QueueStatus


class NewLabel(BaseModel):
    id: Annotated[str, Field(max_length=100, description="Of a queue item or a gold case.")]
    label: Annotated[str, Field(max_length=1000)] | StrictBool | StrictInt | StrictFloat | None = (
        Field(description="A label word, `skip` to abstain, or null to withdraw one's own label.")
    )
    why: Annotated[str, Field(max_length=MAX_WHY)] | None = None


class LabelsTaken(Schema):
    accepted: int
    changed: int
    """How many differ from the labels that this person had given."""


class LabelJson(Schema):
    id: str
    origin: OriginJson | None
    """Where the gold files have the case now. Null if they do not."""
    label: str | None
    """A class, `skip`, or null for a withdrawal."""
    by: str
    at: Time
    why: str | None
    was: str | None
    """The label that the case had until then, if the person could see it."""
    in_force: bool
    """False once they have changed it, or the gold files have changed the label it corrects."""
    set_aside: str | None
    """Why the item makes no case under the rubric now in force."""

    @classmethod
    def of(cls, label: Label, origin: Origin | None, set_aside: str | None) -> Self:
        derived = {
            "id": label.item,
            "in_force": label.is_in_force,
            "origin": origin,
            "set_aside": set_aside,
        }
        return cls.model_validate(label.model_dump() | derived)


@router.get("/label-queue")
async def get_label_queue(
    ctx: Ctx,
    name: str,
    request: Request,
    limit: PageSize = 100,
    by: Annotated[
        str | None,
        Query(min_length=1, max_length=100, description="Keep up to 5 items for this person."),
    ] = None,
    wait: Annotated[
        float, Query(ge=0, le=MAX_WAIT_SECONDS, description="Seconds to wait for the next round.")
    ] = _USUAL_WAIT_SECONDS,
) -> LabelQueueJson:
    """The records to label next, without any verdict, and whether to go on labelling.

    Between two rounds it waits for the run that decides whether there is another.
    """
    await run_in_threadpool(draw_if_short, ctx, name)
    deadline = time.monotonic() + wait
    until = ctx.db.now() + timedelta(seconds=wait)
    while time.monotonic() < deadline and not request.app.state.daemon.stopping:
        if not await run_in_threadpool(is_between_rounds, ctx, name, until):
            break
        await asyncio.sleep(_CHECK_EVERY_SECONDS)
    return await run_in_threadpool(_queue_now, ctx, name, limit, by)


def _queue_now(ctx: Context, name: str, limit: int, by: str | None) -> LabelQueueJson:
    standing = ctx.standings.one(name)
    if by:
        items = hand_out(ctx.db, name, person_name(by), min(limit, _MOST_HANDED_OUT))
    else:
        with ctx.db.read() as session:
            items = queue_items(session, name, limit)
    listed = [QueueItemJson(id=item.id, fields=item.fields) for item in items]
    return LabelQueueJson(items=listed, queue=standing.queue)


@router.post("/labels", max_body_size=2 << 20)
def post_labels(
    ctx: Ctx,
    name: str,
    labels: Annotated[list[NewLabel], Body(max_length=MAX_LABELS)],
    by: Annotated[
        str, Query(min_length=1, max_length=100, description="Who labelled. Each has one vote.")
    ] = "the API",
) -> LabelsTaken:
    """Give, correct or withdraw labels: all of them, or none if one is wrong."""
    why = {each.id: each.why for each in labels if each.why}
    changed = give_labels(ctx, name, [(each.id, each.label) for each in labels], by, why=why)
    return LabelsTaken(accepted=len(labels), changed=changed)


@router.get("/labels")
def list_labels(ctx: Ctx, name: str, limit: PageSize = 100, offset: Offset = 0) -> Page[LabelJson]:
    """Every label ever given, corrected or withdrawn, newest first."""
    standing = ctx.standings.one(name, removed_too=True)
    with ctx.db.read() as session:
        history = label_history(session, name, limit, offset)
        version = standing.version
        reasons = labels_set_aside(session, name, version) if version else {}
        where = origins(session, name, (each.item for each in history))
    return Page(
        items=[LabelJson.of(each, where.get(each.item), reasons.get(each.item)) for each in history]
    )


@router.get(
    "/gold",
    response_class=Response,
    responses={200: {"content": {each.partition(";")[0]: _FILE for each in MEDIA_TYPES.values()}}},
)
def get_gold(ctx: Ctx, name: str, format: Format | None = None) -> Response:
    """The gold files with people's labels in them, as one file that can replace them.

    If the files are gone, or an edit of them is under review, it has only the accepted cases.
    """
    file_name, export = export_gold(ctx, name, format)
    disposition = f'attachment; filename="{file_name}"'
    return Response(
        export.content,
        media_type=export.media_type,
        headers={"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff"},
    )
