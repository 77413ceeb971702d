"""The label queue, one case at a time. Nothing here shows or depends on the judge's verdict."""

from typing import Annotated

from fastapi import Query, Request, Response

from monitor.core.errors import InputError
from monitor.core.gold import SKIP, LabelWords
from monitor.labels.intake import give_labels
from monitor.labels.queue import find_item, queue_items
from monitor.web.inputs import Ctx
from monitor.web.pages.cases import in_order
from monitor.web.pages.rendering import page_router, redirect, render
from monitor.web.pages.users import CurrentUser, FormFields

router = page_router()

Trail = Annotated[list[str], Query(default_factory=list)]
"""The items just labelled in this tab, oldest first, which Undo walks back through."""

_UNDO_STEPS = 20
_LOOK_AHEAD = 200


@router.get("/judges/{name}/label")
def next_case(request: Request, ctx: Ctx, name: str, done: Trail, item: str = "") -> Response:
    standing = ctx.standings.one(name)
    with ctx.db.read() as session:
        items = queue_items(session, name, _LOOK_AHEAD)
        current = find_item(session, name, item) or next(iter(items), None)
    version = standing.version
    return render(
        request,
        "labelling.html",
        name=name,
        standing=standing,
        item=current,
        shown=in_order(current.fields, version) if current and version else [],
        keys=_keys(version.classes) if version else {},
        waiting=len({each.id for each in (*items, current) if each}),
        done=done,
    )


@router.post("/judges/{name}/label")
def label_case(
    request: Request, ctx: Ctx, name: str, done: Trail, form: FormFields, user: CurrentUser
) -> Response:
    standing, page = ctx.standings.one(name), f"/judges/{name}/label"
    if "undo" in form and done:
        give_labels(ctx, name, [(done[-1], None)], user.name)
        return redirect(request, page, done=done[:-1], item=done[-1])
    version, config = standing.version, standing.config
    if not (version and config and "id" in form and form.get("label") in (*version.classes, SKIP)):
        raise InputError("Choose a label for the case, or skip it.")
    # The form names a class, and gold.values may give that very word to another class.
    word = LabelWords(version, config.gold.values).write(form["label"])
    give_labels(ctx, name, [(form["id"], word)], user.name)
    return redirect(request, page, done=[*done, form["id"]][-_UNDO_STEPS:])


def _keys(classes: tuple[str, ...]) -> dict[str, str]:
    """A word's first letter, or a score's one digit. On a scale from 1, the key 0 is 10."""
    keys = {name: name[0] for name in classes if name.isalpha() or len(name) == 1}
    return keys if "0" in classes else keys | {"10": "0"}
