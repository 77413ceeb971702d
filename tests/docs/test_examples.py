"""The manual's configs load, and its commands and Python fit the real interfaces."""

import ast
import inspect
import json
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import tomli_w

import monitor
from monitor.cli.main import main
from monitor.config.load import load_config
from tests.docs.manual import DOCS, README, ROOT, blocks, every_page, prose
from tests.support.in_process import environment

EXAMPLE_CONFIG = ROOT / "config.example.toml"


def completed(example):
    """An example as a whole config. One that shows only some keys of a judge gets the rest."""
    config = tomllib.loads(example)
    if not config.keys() & {"judges", "providers", "defaults"}:
        config = {"judges": {"example": config}}
    for judge in config.get("judges", {}).values():
        needs_a_prompt = "provider" not in judge and "verdict" not in judge.get("gold", {})
        if needs_a_prompt:
            judge.setdefault("model", "claude-sonnet-5")
            judge.setdefault("rubric", "rubric.md")
    return tomli_w.dumps(config)


@every_page
def test_configs_load(page, project):
    project.write("judges/team.toml", "[judges]")  # For `include` to find.
    for example in blocks(page, "toml"):
        assert load_config(project.write("config.toml", completed(example))).problems == [], example


def test_the_shapes_in_the_example_configs_comments_load(project):
    uncommented = re.sub(r"^# (?=\[|[\w.]+ = )", "", EXAMPLE_CONFIG.read_text(), flags=re.M)
    project.write("judges/team.toml", "[judges]")
    config = load_config(project.write("config.toml", uncommented))
    assert config.problems == []
    assert {"grounded", "review.tone", "exported", "coded"} <= config.judges.keys()


def command_lines(page):
    """The arguments of each `judge-monitor` command in the page's examples."""
    for block in blocks(page, "sh", "console", "yaml"):
        joined = re.sub(r"\\\n|\n(?= +--)", " ", block)  # Continued by the shell, or by YAML.
        for line in re.findall(r"(?:^ *|\$ |-- |monitor )judge-monitor ([^\n&>#]*)", joined, re.M):
            yield shlex.split(line)


@every_page
def test_commands_parse(page, tmp_path, monkeypatch):
    (tmp_path / "checkout").mkdir()
    monkeypatch.chdir(tmp_path / "checkout")
    for name, *arguments in command_lines(page):
        for file in (Path(each) for each in arguments if re.search(r"\.[a-z]+$", each)):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        main.commands[name].make_context(name, arguments, parent=main.make_context("", [name]))


@every_page
def test_the_options_that_prose_names_exist(page):
    for code in re.findall(r"`([^`]+)`", prose(page)):
        name, *words = code.removeprefix("judge-monitor ").split()
        if code.startswith("judge-monitor ") or name in main.commands:
            options = {option for each in main.commands[name].params for option in each.opts}
            assert {word for word in words if word.startswith("--")} <= options, code


@every_page
def test_python_calls_fit_the_functions(page):
    for example in blocks(page, "python"):
        calls = [node for node in ast.walk(ast.parse(example)) if isinstance(node, ast.Call)]
        for call in calls:
            module, _, name = ast.unparse(call.func).partition(".")
            if module == "monitor":
                keywords = {keyword.arg: None for keyword in call.keywords}
                inspect.signature(getattr(monitor, name)).bind(*call.args, **keywords)


def set_up(project, provider, config):
    """Gives the project this config and the example files, on a judge that passes everything."""
    shutil.copytree(DOCS / "example", project.folder / "docs/example")
    shutil.copytree(DOCS / "example", project.folder, dirs_exist_ok=True)
    project.write("config.toml", f'{config}\n[providers.anthropic]\nbase_url = "{provider.url}"\n')
    provider.answer = lambda call: "It follows the policy.\nVerdict: pass"


def calibrated(project):
    assert project.run("check").returncode == 0
    [run] = json.loads(project.run("calibrate", "--json").stdout)
    return run["cases"], run["status"]


def test_the_example_config_works(project, provider):
    set_up(project, provider, EXAMPLE_CONFIG.read_text())
    assert calibrated(project) == (48, "untrusted")


def test_the_readmes_config_works(project, provider):
    set_up(project, provider, blocks(README, "toml")[0])
    assert calibrated(project) == (48, "untrusted")


def test_the_readmes_first_kappa_is_what_it_shows(project, provider):
    set_up(project, provider, "")
    [command] = [line for line in command_lines(README) if line[0] == "measure"]
    run = json.loads(project.run(*command, "--json").stdout)
    shown = f"kappa {run['kappa']['value']:.2f}, but {run['status']}"
    assert shown in README.read_text()
    assert run["false_positive_rate"]["value"] == 6 / 24


def test_the_python_examples_run(project, provider, monkeypatch, capsys):
    set_up(project, provider, blocks(README, "toml")[0])
    monkeypatch.chdir(project.folder)
    measure, calibrate = blocks(DOCS / "python.md", "python")[:2]
    names = {}
    with environment(project.env):
        exec(measure + calibrate, names)
    assert capsys.readouterr().out.startswith("untrusted")
    assert len(names["false_passes"]) == 24
