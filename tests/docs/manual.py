"""Reads the manual's pages and the examples in them."""

import re
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
README = ROOT / "README.md"
PAGES = [README, *sorted(DOCS.glob("*.md"))]

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    """The page's fenced examples in these languages, those inside a list too."""
    found = re.findall(r"^ *```(\w+)\n(.*?)^ *```", page.read_text(), re.M | re.S)
    return [textwrap.dedent(text) for language, text in found if language in languages]


def prose(page):
    """The page without its fenced examples."""
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)
