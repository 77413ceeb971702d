"""The runbooks that alerts link to, and the page that they lead on to.

They need neither a sign-in nor the database.
"""

from functools import cache
from importlib.resources import files

from fastapi import Request, Response

from monitor.web.pages.rendering import page_router, render

router = page_router()

_SERVED = ("runbooks", "mending")


@router.get("/runbooks")
def runbooks(request: Request) -> Response:
    return render(request, "manual.html", title="Runbooks", html=_as_html("runbooks"))


@router.get("/mending")
def mending(request: Request) -> Response:
    return render(request, "manual.html", title="Mending a judge", html=_as_html("mending"))


@cache
def _as_html(name: str) -> str:
    """A page of the manual. In a checkout, the file here is a symbolic link to the one in docs."""
    # Most daemons are never asked for these pages, and need not keep their libraries in memory.
    from bs4 import BeautifulSoup
    from markdown_it import MarkdownIt

    markdown = files("monitor.web.pages").joinpath(f"{name}.md").read_text(encoding="utf-8")
    page = BeautifulSoup(MarkdownIt().enable("table").render(markdown), "html.parser")
    for heading in page.select("h2, h3"):
        heading["id"] = "-".join(heading.get_text().lower().split())
    for cell in page.select("[style]"):  # The pages' security policy allows no inline style.
        del cell["style"]
    for link in page.select('a:not([href^="#"])'):
        target, _, anchor = str(link["href"]).partition(".md")
        if target in _SERVED:
            link["href"] = f"{target}{anchor}"  # Relative, so it holds behind a proxy's path.
        else:  # The rest of the manual is not served, so a link to it becomes the page's name.
            link.replace_with(f"{link.get_text()} (docs/{link['href']})")
    return str(page)
