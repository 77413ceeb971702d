"""The manual's links lead somewhere, and its examples work."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest
import tomli_w

from monitor.config.load import load_config

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_config_examples_use_only_real_keys(page, tmp_path):
    for example in blocks(page, "toml"):
        table = tomllib.loads(example)
        if not table.keys() & {"judges", "providers", "defaults"}:
            table = {"judges": {"example": table}}
        (tmp_path / "config.toml").write_text(tomli_w.dumps(table))
        assert "unknown key" not in str(load_config(tmp_path / "config.toml").problems), example


def calibrated(project, provider, config):
    shutil.copytree(ROOT / "docs/example", project.folder / "docs/example")
    project.write("config.toml", f'{config}\n[providers.anthropic]\nbase_url = "{provider.url}"\n')
    provider.answer = lambda call: "It follows the policy.\nVerdict: pass"
    assert project.run("check").returncode == 0
    [run] = json.loads(project.run("calibrate", "--json").stdout)
    return run["cases"], run["status"]


def test_the_example_config_works(project, provider):
    config = (ROOT / "config.example.toml").read_text()
    assert calibrated(project, provider, config) == (48, "untrusted")


def test_the_readmes_config_works(project, provider):
    for name in ("support.md", "support.csv"):
        shutil.copy(ROOT / "docs/example" / name, project.folder)
    assert calibrated(project, provider, blocks(PAGES[0], "toml")[0]) == (48, "untrusted")
