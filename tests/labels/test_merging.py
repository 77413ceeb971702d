from monitor.core.version import Version
from monitor.labels.merging import LabelledItem, labelled_cases


def test_a_mirrored_pair_is_one_case():
    version = Version(kind="pairwise", columns=("x", "y"), answers=("x", "y"))
    one, other = (
        LabelledItem("1", {"x": "p", "y": "q"}, "a"),
        LabelledItem("2", {"x": "q", "y": "p"}, "b"),
    )
    (case,) = labelled_cases(version, [one, other], ()).cases
    assert labelled_cases(version, [other], {case.id}).cases == [case]
    assert list(labelled_cases(version, [one, other._replace(label="a")], ()).set_aside) == [
        "1",
        "2",
    ]
