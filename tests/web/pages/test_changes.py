from monitor.core.version import Version
from monitor.web.pages.changes import changes_between


def test_a_diff_finds_an_edit_deep_in_a_long_rubric():
    lines = [f"rule {number}" for number in range(5000)]
    old = Version(rubric="\n".join(lines))
    new = Version(rubric=old.rubric.replace("rule 4000", "-- rule"), model="other")
    changes = dict(changes_between(old, new))
    assert list(changes) == ["model", "rubric"]
    assert [line for line in changes["rubric"] if line.kind] == [
        ("removed", "- rule 4000"),
        ("added", "+ -- rule"),
    ]
