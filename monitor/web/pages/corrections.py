"""The labels that people have given, and the page on which one case's label is corrected."""

from typing import Literal

from fastapi import HTTPException, Request, Response
from sqlmodel import col

from monitor.core.errors import InputError
from monitor.core.gold import label_reader
from monitor.labels.gold import labels_set_aside
from monitor.labels.history import count_labels, label_history
from monitor.labels.intake import MAX_WHY, give_labels
from monitor.labels.lookup import look_up_case
from monitor.store.gold import load_fields
from monitor.store.gold_rows import origins
from monitor.store.labels import Label
from monitor.web.inputs import Ctx, Offset
from monitor.web.pages.choices import chosen_word, label_rules
from monitor.web.pages.rendering import local_path, page_router, redirect, render
from monitor.web.pages.users import CurrentUser, FormFields

router = page_router()

View = Literal["all", "corrections", "mine"]

_LABELS_PER_PAGE = 50


@router.get("/judges/{name}/past-labels")
def past_labels(
    request: Request, ctx: Ctx, name: str, user: CurrentUser, show: View = "all", offset: Offset = 0
) -> Response:
    standing = ctx.standings.one(name, removed_too=True)
    version = standing.version
    views = {
        "all": (),
        "corrections": (col(Label.was).is_not(None),),
        "mine": (col(Label.by) == user.name,),
    }
    with ctx.db.read() as session:
        counts = {view: count_labels(session, name, *only) for view, only in views.items()}
        labels = label_history(session, name, _LABELS_PER_PAGE, offset, *views[show])
        ids = {label.item for label in labels}
        texts = load_fields(session, ids)
        where = origins(session, name, ids)
        set_aside = labels_set_aside(session, name, version) if version else {}
    return render(
        request,
        "past_labels.html",
        name=name,
        standing=standing,
        labels=labels,
        texts=texts,
        origins=where,
        set_aside=set_aside,
        counts=counts,
        show=show,
        offset=offset,
        step=_LABELS_PER_PAGE,
    )


@router.get("/judges/{name}/cases/{case_id}")
def case_page(
    request: Request,
    ctx: Ctx,
    name: str,
    case_id: str,
    label: str = "",
    why: str = "",
    back: str = "",
) -> Response:
    """One case with its labels. `label` and `why` come from a form that a sign-in interrupted."""
    version = ctx.standings.one(name).version
    with ctx.db.read() as session:
        case = look_up_case(session, name, version, case_id) if version else None
    if case is None:
        raise HTTPException(404, f'Judge "{name}" has no such case now.')
    return render(
        request,
        "case.html",
        name=name,
        version=version,
        case=case,
        unsaved=label,
        why=why,
        back=back and local_path(back),
    )


@router.post("/judges/{name}/cases/{case_id}")
def correct_label(
    request: Request, ctx: Ctx, name: str, case_id: str, form: FormFields, user: CurrentUser
) -> Response:
    """Save the person's label. They go back to where they were, unless others outvote them."""
    version, config = label_rules(ctx.standings.one(name))
    word = None if "withdraw" in form else chosen_word(version, config, form.get("label", ""))
    why = form.get("why", "")
    if len(why) > MAX_WHY:
        raise InputError(f"Say why in at most {MAX_WHY} characters.")
    give_labels(ctx, name, [(case_id, word)], user.name, why={case_id: why})

    with ctx.db.read() as session:
        case = look_up_case(session, name, version, case_id)
    stands = case and word and case.label == label_reader(version, config.gold.values)(word)
    back = form.get("back", "")
    if back and stands:
        return redirect(request, local_path(back))
    return redirect(request, f"/judges/{name}/cases/{case_id}", back=back)
