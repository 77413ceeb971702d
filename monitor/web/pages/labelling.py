"""The label queue, one case at a time. Nothing here shows a verdict or anyone else's label."""

from datetime import timedelta
from http import HTTPStatus
from typing import Annotated

from fastapi import Query, Request, Response
from sqlmodel import Session, col

from monitor.core.errors import InputError
from monitor.labels.handouts import KEPT_FOR, hand_out, item_of, recall_unsettled, unsettled_items
from monitor.labels.history import label_history
from monitor.labels.intake import give_labels, last_answer, undo_last_label
from monitor.labels.queue import QueueItem, queue_items
from monitor.replica.context import Context
from monitor.store.gold_rows import origins
from monitor.store.labels import Label
from monitor.web.inputs import Ctx
from monitor.web.pages.choices import chosen_word, label_rules
from monitor.web.pages.rendering import page_router, redirect, render
from monitor.web.pages.users import CurrentUser, FormFields, User

router = page_router()

_LOOK_AHEAD = 200


@router.get("/judges/{name}/label")
def next_case(
    request: Request,
    ctx: Ctx,
    name: str,
    user: CurrentUser,
    item_id: Annotated[str, Query(alias="id")] = "",
    label: str = "",
) -> Response:
    """The person's next case. `id` and `label` are those of a form that a sign-in interrupted."""
    return _page(request, ctx, name, user, item_id, unsaved=label)


@router.get("/judges/{name}/label/advice")
def advice(request: Request, ctx: Ctx, name: str) -> Response:
    """The page's one live part. It hands out no case, so a tab that is left open keeps none."""
    return render(request, "queue_advice.html", standing=ctx.standings.one(name))


@router.post("/judges/{name}/label")
def label_case(
    request: Request, ctx: Ctx, name: str, form: FormFields, user: CurrentUser
) -> Response:
    version, config = label_rules(ctx.standings.one(name))
    item_id = form.get("id", "")
    try:
        if "undo" in form:
            undo_last_label(ctx, name, user.name)
        elif "again" in form:
            recall_unsettled(ctx.db, name, user.name)
        else:
            word = chosen_word(version, config, form.get("label", ""))
            give_labels(ctx, name, [(item_id, word)], user.name, blind=True)
    except InputError as error:
        return _page(request, ctx, name, user, item_id, problem=str(error))
    # Always the same address, so that the browser's Back shows the queue as it is now.
    return redirect(request, f"/judges/{name}/label")


def _page(
    request: Request,
    ctx: Context,
    name: str,
    user: User,
    item_id: str,
    *,
    unsaved: str = "",
    problem: str = "",
) -> Response:
    """The page with the item that still wants the person's label, or else with their next one."""
    standing = ctx.standings.one(name)
    with ctx.db.read() as session:
        interrupted = _unanswered(session, name, item_id, user)
    item = interrupted or next(iter(hand_out(ctx.db, name, user.name, 1)), None)

    with ctx.db.read() as session:
        last = last_answer(session, name, user.name)
        last_item = item_of(session, name, last.item) if last else None
        own = _own_labels(session, name, item.id, user) if item else []
        origin = origins(session, name, [item.id]).get(item.id) if item else None
        waiting = 0 if item else len(queue_items(session, name, _LOOK_AHEAD))
        unsettled = 0 if item else len(unsettled_items(session, name, user.name))
    return render(
        request,
        "labelling.html",
        HTTPStatus.UNPROCESSABLE_ENTITY if problem else HTTPStatus.OK,
        name=name,
        standing=standing,
        item=item,
        origin=origin,
        last=last,
        last_item=last_item,
        undone=own[1].label if len(own) > 1 and own[0].label is None else None,
        unsaved=unsaved if interrupted else "",
        problem=problem,
        waiting=waiting,
        kept_minutes=KEPT_FOR // timedelta(minutes=1),
        unsettled=unsettled,
    )


def _unanswered(session: Session, name: str, item_id: str, user: User) -> QueueItem | None:
    """The item with this id, unless the person has answered it."""
    item = item_of(session, name, item_id)
    own = _own_labels(session, name, item_id, user) if item else []
    return None if any(label.is_in_force for label in own) else item


def _own_labels(session: Session, name: str, item_id: str, user: User) -> list[Label]:
    """The person's last two answers for an item, newest first."""
    own = (col(Label.item) == item_id, col(Label.by) == user.name)
    return label_history(session, name, 2, 0, *own)
