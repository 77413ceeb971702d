"""The buttons with which a user of the demo takes its tour, and changes what the daemon watches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from fastapi import HTTPException, Request, Response

from monitor.web.pages.rendering import page_router, redirect
from monitor.web.pages.users import FormFields

router = page_router()


@dataclass
class DemoControl:
    """One of the demo's buttons, which makes a change and can take it back."""

    judge: str
    title: str
    description: str
    switch: Callable[[bool], None] = lambda on: None
    """Called when `on` is set, for a change that is made once. It may block."""
    on: bool = False


class TourButtons(Protocol):
    """What the pages need of the demo's tour, besides the `view` that its template reads."""

    def act(self, action: str, step_name: str) -> str:
        """Do what a button of that step asks, and return the path of the page to show next."""


@router.post("/demo/tour/{action}")
def use_tour(
    request: Request, action: Literal["press", "next", "hide", "show"], form: FormFields
) -> Response:
    tour: TourButtons | None = request.app.state.tour
    if tour is None:
        raise HTTPException(404, "There is no tour. Only the demo has one.")
    return redirect(request, tour.act(action, form.get("step", "")))


@router.post("/demo/{name}")
def switch_control(request: Request, name: str, form: FormFields) -> Response:
    control: DemoControl | None = request.app.state.demo_controls.get(name)
    if control is None:
        raise HTTPException(404, "There is no such control. Only the demo has any.")
    control.on = "undo" not in form
    control.switch(control.on)
    return redirect(request, "/")
