"""The manual's links lead somewhere, and its lists are whole."""

import re

import pytest
import yaml

from tests.docs.manual import DOCS, PAGES, README, ROOT, every_page, prose


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


def test_the_pages_that_code_and_alerts_name_exist():
    suffixes = (".py", ".html", ".yml", ".yaml")
    files = [*(ROOT / "monitor").rglob("*"), *(ROOT / "deploy").rglob("*")]
    files = [file for file in files if file.suffix in suffixes] + [ROOT / "config.example.toml"]
    named = {name for file in files for name in re.findall(r"docs/([\w-]+\.md)", file.read_text())}
    assert named <= {page.name for page in PAGES}


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", README.read_text()))
    assert listed == {page.name for page in DOCS.glob("*.md")}


def test_the_runbooks_give_each_alerts_severity():
    rows = re.findall(r"^\| .*", (DOCS / "runbooks.md").read_text(), re.M)
    groups = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yml").read_text())["groups"]
    for rule in (rule for group in groups for rule in group["rules"] if "alert" in rule):
        [row] = [row for row in rows if f"[{rule['alert']}]" in row]
        assert f"`{rule['labels']['severity']}`" in row, rule["alert"]


@every_page
def test_the_benchmarks_that_a_page_names_exist(page):
    for name in re.findall(r"-m\s+benchmarks\.(\w+)", page.read_text()):
        assert (ROOT / "benchmarks" / f"{name}.py").exists(), name
