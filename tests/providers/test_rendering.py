"""Jinja rubrics and constants, from the files to what the provider receives."""

import json

import jinja2
import pytest

from monitor.children import templates
from monitor.config.load import load_config
from monitor.providers.rendering import Renderer
from monitor.sources.gold import load_gold
from monitor.sources.version import read_version
from tests.support.project import RUBRIC, sums

ROWS = [
    {
        "q": '["not", "a list"]',
        "docs": [{"title": "One", "text": "é <b>"}, {"text": "two"}],
        "flag": False,
        "n": 4,
        "meta": {"topic": "x", "label": "pass"},
        "note": "1.50",
    },
    {"q": "42", "docs": [], "flag": True, "n": 0.5, "meta": {"topic": None, "label": "fail"}},
]


def add_jinja(project, rubric, **keys):
    project.write("rows.jsonl", "\n".join(map(json.dumps, ROWS)))
    gold = {"path": "rows.jsonl", "label": "meta.label"}
    return project.add_judge(rubric=rubric, placeholders="jinja", gold=gold, **keys)


def version_of(project):
    config = load_config(project.path)
    judge = config.judge("support")
    return judge, read_version(judge, config.providers[judge.provider])


def prompts(project):
    judge, version = version_of(project)
    cases = load_gold(judge.gold, version).cases
    return [Renderer(version).render_blocking(case.fields) for case in cases]


def texts(project):
    return [prompt.messages[0]["content"] for prompt in prompts(project)]


@pytest.mark.parametrize(
    "rubric",
    [
        "{% for d in docs %}\n{{ loop.index }}. {{ d.title }} {{ d.text }}\n{% endfor %}\n",
        "{% if flag %}yes{% else %}no{% endif %} {{ flag }} {{ n }} {{ n + 1 }}\n\n",
        "{{ q }} {{ q|tojson }} {{ q|length }} {{ q is string }} {{ docs|tojson }} {{ docs }}",
        "{{ meta.topic }} {{ meta['topic'] is none }} {{ q.upper() }}",
        "{{ q }} {{ note|default('none') }} {% if note is defined %}{{ note }}{% endif %}",
        "{% if flag %}{% set w = 'a' %}{% else %}{% set w = 'b' %}{% endif %}{{ w }}",
        "{% set q = q|trim %}{% if flag %}{% set n = 9 %}{% endif %}{{ q }}{{ n }}",
        "{% macro m(x, y=n) %}{{ x }}{{ y }}{% endmacro %}{% for i in range(2) %}{{ m(i) }}"
        "{% endfor %}{% set ns = namespace(k=1) %}{% set ns.k = q %}{{ ns.k }}",
        "{% raw %}{{ label }}{% endraw %} {# no #} {{- q }} {% with z = n %}{{ z }}{% endwith %}",
    ],
)
def test_the_prompt_is_what_jinja_itself_writes(project, rubric):
    add_jinja(project, rubric)
    assert texts(project) == [jinja2.Template(rubric).render(row) for row in ROWS]


@pytest.mark.parametrize("option", ["trim_blocks", "lstrip_blocks"])
def test_whitespace_is_trimmed_as_in_production(project, option):
    rubric = "Grade:\n  {% for d in docs %}\n{{ d.text }}\n  {% endfor %}\n{{ q }}"
    table = add_jinja(project, rubric)
    untrimmed = version_of(project)[1].hash
    table["jinja"] = {option: True}
    project.save()
    template = jinja2.Template(rubric, **table["jinja"])
    assert texts(project) == [template.render(row) for row in ROWS]
    assert version_of(project)[1].hash != untrimmed


def test_the_system_prompt_and_each_chat_message_are_templates(project):
    project.write("system.j2", "{% for rule in rules %}{{ rule }};{% endfor %}")
    chat = "- role: user\n  content: |\n    {% if flag %}A{% endif %}{{ q }}\n"
    add_jinja(project, chat, system="system.j2", constants={"rules": ["x", "y"]})
    last = prompts(project)[-1]
    assert (last.system, last.messages) == ("x;y;", [{"role": "user", "content": "A42"}])


def test_a_csv_cell_is_read_by_what_the_template_does_with_it(project):
    row = {"docs": '["a","b"]', "flag": "FALSE", "n": "4", "answer": '{"a":1.50}', "label": "pass"}
    rubric = "{{ docs|join('+') }} {{ 'on' if flag else 'off' }} {{ n > 3 }} {{ answer }}"
    project.add_judge(rows=[row], rubric=rubric, placeholders="jinja")
    assert texts(project) == ['a+b off True {"a":1.50}']


@pytest.mark.parametrize(
    "rubric",
    [
        "{{ n > k }} {{ word > 'a' }}",
        "{{ n - k }} {{ -price }}",
        "{{ n in [10, 11] }} {{ k is divisibleby 3 }}",
        "{{ word[:k] }} {% for i in range(n) %}.{% endfor %}",
        "{{ '%s at %.2f%%'|format(word, price) }}",
        "{{ '{} at {:.0%}'.format(word, price) }}",
        "{{ '%s, %d' % (word, n) }}",
    ],
)
def test_a_csv_cell_that_is_used_as_a_number_is_one(project, rubric):
    row = {"n": 10, "k": 9, "price": 0.5, "word": "true", "label": "pass"}
    project.add_judge(rows=[row], rubric=rubric, placeholders="jinja")
    assert texts(project) == [jinja2.Template(rubric).render(row)]


@pytest.mark.parametrize(
    ("rubric", "said"),
    [
        ("{{ q }}\n{% for d in docs %}", "not valid Jinja at line 2"),
        ("{% if flga %}{{ q }}{% endif %}", 'Did you mean "flag"?'),
        ("{{ q }} {{ meta.label }}", "the human label"),
        ("{{ q }} {{ meta|tojson }}", "the human label"),
        ("{{ q }} {{ meta['lab' ~ 'el'] }}", "the human label"),
        ("{{ q|shout }}", 'unknown filter "shout"'),
        ("{{ q }} {% include 'support.csv' %}", "reads another file"),
        ("{{ q.__class__ }}", "internal to Python"),
        ("{{ q|attr('__class__') }}", "internal to Python"),
        ("{{ q }}\n{{ docs[0].title }}", "rows.jsonl, row 2: The template fails"),
        ("{% for i in range(99999) %}{{ q * 99 }}{% endfor %}", "it writes over"),
        ("{{ q }} {{ ('x' * 10**10)|length }}", "MB of memory"),
        ("{{ q }} {{ 9 ** (9 ** 9) }}", "stopped after"),
        ("{% for d in docs %}\n- role: user\n  content: a\n{% endfor %}", "Jinja around its chat"),
        ('[{"role": "user", "content": {{ q|tojson }} }]', "move each Jinja tag"),
        ("- role: user\n  content: {{ q }}\n", "move each Jinja tag"),
    ],
)
def test_a_bad_template_is_refused_before_any_call(project, provider, monkeypatch, rubric, said):
    monkeypatch.setattr(templates, "CPU_SECONDS", 0.3)
    add_jinja(project, rubric)
    for command in ["check", "calibrate"] if "fails" in said else ["check"]:
        result = project.run(command)
        assert result.returncode == 2
        assert said in " ".join(result.stderr.split())
    assert provider.calls == []


@pytest.mark.parametrize("code", ["{% if answer %}!{% endif %}", "{{ answer|trim }}"])
def test_jinja_under_the_default_style_names_the_setting(project, code):
    project.add_judge(rubric=RUBRIC + code)
    assert 'set placeholders = "jinja"' in " ".join(project.run("check").stderr.split())


@pytest.mark.parametrize(
    ("style", "rubric"),
    [
        ("mustache", "{{policy}} {{answer}}"),
        ("python", "{policy} {answer}"),
        ("jinja", "{{ policy }} {{ answer }}"),
    ],
)
def test_a_constant_is_fixed_text_and_part_of_the_version(project, style, rubric):
    policy = "Say {{answer}} or {answer}."
    keys = {"placeholders": style, "constants": {"policy": policy}}
    table = project.add_judge(rows=sums(1), rubric=rubric, **keys)
    first = prompts(project)[0]
    assert (first.messages[0]["content"], first.fixed) == (f"{policy} 2", len(policy) + 1)
    before = version_of(project)[1].hash
    table["constants"]["unused"] = 1
    project.save()
    assert version_of(project)[1].hash == before
    table["constants"]["policy"] = "Be kind."
    project.save()
    assert version_of(project)[1].hash != before


def test_a_case_that_a_constant_quotes_is_set_aside(project):
    examples = [{"question": "What is 7 + 1?", "answer": "8"}]
    rubric = "{% for e in examples %}{{ e.question }} {{ e.answer }}{% endfor %}" + RUBRIC
    project.add_judge(rubric=rubric, placeholders="jinja", constants={"examples": examples})
    assert "quoted in the constants" in project.run("check").stdout


def test_the_daemon_keeps_its_version_when_an_edit_runs_away(project, provider, monkeypatch):
    monkeypatch.setattr(templates, "CPU_SECONDS", 0.3)
    rubric = "{% if answer %}" + RUBRIC + "{% endif %}"
    project.add_judge(rows=sums(6), rubric=rubric, placeholders="jinja")
    daemon = project.serve()
    run = daemon.settled()
    assert (run["state"], len(provider.calls)) == ("complete", 6)
    assert "Say PASS or FAIL." in daemon.http.get(f"/runs/{run['id']}?only=all").text
    forever = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    project.write("support.md", forever + rubric)
    assert "stopped after" in daemon.reload().text
    assert daemon.recalibrate()["version"] == run["version"]
