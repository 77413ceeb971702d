import json

from monitor.core.version import Version
from monitor.web.pages.changes import changes_between


def marked_up(passages):
    return [
        "".join(f"<{text}>" if is_marked else text for text, is_marked in passage.pieces)
        for passage in passages
    ]


def test_a_diff_finds_an_edit_deep_in_a_long_rubric():
    lines = [f"rule {number}" for number in range(5000)]
    old = Version(rubric="\n".join(lines))
    new = Version(rubric=old.rubric.replace("rule 4000", "rule four thousand"), model="other")
    changes = dict(changes_between(old, new))
    assert list(changes) == ["model", "rubric"]
    assert marked_up(changes["rubric"]) == [
        "  rule 3998\n  rule 3999",
        "- rule <4000>",
        "+ rule <four thousand>",
        "  rule 4001\n  rule 4002",
    ]


def test_a_constant_is_compared_as_the_text_that_it_is():
    old = Version(constants={"policy": 'Be kind.\nSay "no".', "tone": "warm"})
    new = Version(constants={"policy": 'Be kind.\nSay "yes".', "tone": "warm"})
    [(_, passages)] = changes_between(old, new)
    assert marked_up(passages)[1:3] == ['- Say "<no>".', '+ Say "<yes>".']


def test_a_chat_rubric_that_is_only_laid_out_anew_says_so():
    turns = [{"role": "user", "content": "Grade it."}]
    old, new = (Version(rubric=json.dumps(turns, indent=indent)) for indent in (None, 2))
    [(_, passages)] = changes_between(old, new)
    assert marked_up(passages) == ["Only the way that it is written as JSON has changed."]
