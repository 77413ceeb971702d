"""Find what is wrong with the page in a tab: by axe-core's rules, and in its layout."""

import sys
from pathlib import Path

from tests.support.services import missing

_AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
_LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js")


def axe_faults(page, only=None):
    """Each rule that the page breaks, of any severity, with the first element that does."""
    if not _AXE.exists():
        missing("needs axe-core in the virtual environment: see .ci/run")
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text())
    options = {"preload": False, "resultTypes": ["violations"]} | (
        {"runOnly": only} if only else {}
    )
    found = page.evaluate("async options => (await axe.run(options)).violations", options)
    return [f"{rule['id']}: {rule['nodes'][0]['html'][:120]}" for rule in found]


def layout_faults(page):
    return page.evaluate(_LAYOUT_FAULTS.read_text())


def set_text_size(page, pixels):
    """As the browser's own setting does, whose default is 16."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Page.enable")
    devtools.send("Page.setFontSizes", {"fontSizes": {"standard": pixels, "fixed": pixels}})
