import pytest

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.core.errors import InputError
from monitor.sources.version import read_version

RUBRIC = "Grade this.\n{{question}}\n{{answer}}"


@pytest.fixture
def read(tmp_path):
    def read(rubric=RUBRIC, *, gold=None, via="anthropic", **settings):
        if rubric is not None:
            content = rubric if isinstance(rubric, bytes) else rubric.encode()
            (tmp_path / "rubric.md").write_bytes(content)
            settings["rubric"] = "rubric.md"
        table = {"model": "m", "gold": {"path": "gold.csv", **(gold or {})}, **settings}
        judge = JudgeConfig.model_validate(table, context={"folder": tmp_path})
        return read_version(judge, ProviderConfig(kind=via, base_url="http://127.0.0.1:1"))

    return read


@pytest.mark.parametrize(
    "saved",
    [RUBRIC + "\n\n", "\ufeff" + RUBRIC, RUBRIC.replace("\n", "\r\n"), RUBRIC.replace("\n", "\r")],
)
def test_how_a_rubric_was_saved_is_not_part_of_the_version(read, saved):
    assert (read(saved).hash, read(saved).rubric) == (read().hash, RUBRIC)


def test_only_what_decides_a_verdict_changes_the_hash(read):
    assert read(schedule="@daily", thresholds={"min_kappa": 0.9}).hash == read().hash
    changed = [
        read(),
        read(RUBRIC + " "),
        read(model="n"),
        read(via="openai"),
        read(params={"max_tokens": 5}),
        read(verdicts={"pass": "yes"}),
        read(verdict_field="grade"),
    ]
    assert len({version.hash for version in changed}) == len(changed)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_gives_the_same_version(read, encoding):
    rubric = f"“Café” {RUBRIC}"
    assert read(rubric.encode(encoding)) == read(rubric)


def test_a_system_prompt_can_use_columns(read, tmp_path):
    (tmp_path / "system.md").write_text("Policy: {{policy}}\n")
    version = read(system="system.md")
    assert version.system == "Policy: {{policy}}"
    assert version.columns == ("policy", "question", "answer")


@pytest.mark.parametrize(
    ("rubric", "settings", "message"),
    [
        (" \n", {}, "is empty"),
        (RUBRIC + "\0\0", {}, "half-written"),
        ((RUBRIC + "é").encode()[:-1], {}, "half-written"),
        ((RUBRIC + " é.").encode("cp1252"), {}, "not UTF-8"),
        (RUBRIC.encode("utf-16-le"), {}, "not UTF-8"),
        (RUBRIC.encode("utf-16")[:-1], {}, "half-written"),
        ("", {}, "is empty"),
        (RUBRIC[:-1], {}, "ends inside a placeholder"),
        (RUBRIC[:-5], {}, "ends inside a placeholder"),
        ("{question} {ans", {"placeholders": "python"}, "ends inside a placeholder"),
        (f"<<<<<<< HEAD\n{RUBRIC}\n=======\n>>>>>>> main", {}, "merge conflict"),
        ("{% if a %}{{a}}{% endif %}", {}, "loops or conditions"),
        ("{{#a}}{{b}}{{/a}}", {}, "loops or conditions"),
        ('{"messages": [{"role": "user", "content": "{{a}}"}]}', {}, 'field = "messages"'),
        ("Grade this.", {}, "uses no column"),
        ("Grade {answer}", {}, 'set placeholders = "python"'),
        ("{{answer}} {{ Label }}", {}, "human label"),
        ("{{review}}", {"gold": {"label": "review.grade"}}, "human label"),
        ("{{answer}} {{who}}", {"gold": {"rater": "who"}}, "rater"),
        ("{{x}}", {"kind": "pairwise", "gold": {"answers": ["x", "y"]}}, 'does not use "y"'),
        ("{{x}}{{y}}{{y.by}}", {"kind": "pairwise", "gold": {"answers": ["x", "y"]}}, "swapped"),
        ('[{"role": "user", "content": "{{a}}"}]', {"system": "rubric.md"}, "as the rubric"),
        (RUBRIC, {"params": {"model": "n", "stream": True}}, "(?s)params.model.*params.stream"),
        (RUBRIC, {"params": {"messages": []}}, "params.messages"),
    ],
)
def test_an_unusable_judge_is_explained(read, rubric, settings, message):
    with pytest.raises(InputError, match=message):
        read(rubric, **settings)


def test_a_chat_file_with_a_comment_is_not_sent_as_plain_text(read, tmp_path):
    (tmp_path / "chat.json").write_text('// v2\n[{"role": "user", "content": "{{q}}"}]')
    with pytest.raises(InputError, match="Leave only the JSON"):
        read(system="chat.json")


def test_answers_are_matched_as_loosely_as_gold_columns(read):
    version = read("{{Left}} {{right}}", kind="pairwise", gold={"answers": ["left", "Right"]})
    assert version.answers == version.columns == ("Left", "right")


def test_a_judge_service_never_gets_what_the_humans_said(read, tmp_path):
    gold = {"rater": "who", "critical": "incident"}
    (tmp_path / "gold.csv").write_text("q,a,Label,who,incident\n1,2,pass,ann,\n")
    assert read(None, via="http", gold=gold).columns == ("q", "a")
    assert read(None, via="http", gold=gold, fields=["a"]).columns == ("a",)
    assert read("{{q}}", via="http", gold=gold).columns == ("q",)
    (tmp_path / "gold.csv").write_text("q,a,topic,Label,who,incident\n1,2,3,pass,ann,\n")
    assert read(None, via="http", gold=gold).columns == ("q", "a", "topic")
    with pytest.raises(InputError, match="human label"):
        read(None, via="http", fields=["a", "label"])
