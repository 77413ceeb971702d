import pytest

from monitor.core.version import Version
from monitor.web.pages.choices import choices_for


def categories(*names):
    return {"kind": "category", "verdicts": {name: (name,) for name in names}}


@pytest.mark.parametrize(
    ("settings", "keys", "is_typed"),
    [
        ({"kind": "pass_fail"}, "pf", False),
        ({"kind": "pass_fail", "scale": (0, 1), "pass_mark": 0.7}, "pf", False),
        ({"kind": "pairwise", "answers": ("x", "y")}, "ab", False),
        ({"kind": "score", "scale": (1, 10)}, "1234567890", True),
        ({"kind": "score", "scale": (0, 1)}, "", True),
        ({"kind": "score", "scale": (0, 100)}, "", True),
        (categories("good", "middling", "bad"), "gmb", False),
        (categories("supported", "partly", "unsupported"), "123", False),
        (categories("billing", "bug"), "12", False),
        (categories("好", "坏"), "12", False),
    ],
)
def test_each_class_has_a_key_of_its_own(settings, keys, is_typed):
    choices = choices_for(Version(columns=("x", "y"), **settings).judge_kind)
    assert "".join(choice.key for choice in choices.buttons) == keys
    assert (choices.scale is not None) == is_typed


def test_many_categories_are_a_menu():
    version = Version(columns=("x",), **categories(*(f"topic {n}" for n in range(40))))
    choices = choices_for(version.judge_kind)
    assert (len(choices.buttons), len(choices.menu)) == (0, 40)
