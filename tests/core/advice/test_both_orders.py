import pytest

from monitor.core.advice.both_orders import both_orders
from monitor.core.cases import Case
from monitor.core.comparison import Measured
from tests.support.simulated_judges import PAIRWISE


def pairs(right, wrong, flipped, invalid=0):
    """A run with so many pairs of each sort, for each of the two labels."""
    cases, verdicts = [], {}
    for label, other in ("ab", "ba"):
        sorts = [(label, other)] * right + [(other, label)] * wrong + [("a", "a")] * flipped
        for first, second in sorts + [(label, None)] * invalid:
            case = Case(str(len(cases)), {}, label)
            cases.append(case)
            verdicts |= {(case.id, False): first, (case.id, True): second}
    return Measured(PAIRWISE, cases, verdicts)


def test_flips_and_invalid_pairs_go_to_a_person():
    advice = both_orders(pairs(right=72, wrong=8, flipped=18, invalid=2), cost_per_call=0.002)
    assert advice.kappa.value == pytest.approx(0.8)
    assert advice.kappa_with_person.value == pytest.approx(0.84)
    assert advice.sent_to_person.value == pytest.approx(0.2)
    assert advice.sentence.endswith("doubles the calls, at $2.00 more for 1,000 pairs.")


@pytest.mark.parametrize("counts", [(40, 5, 0), (20, 22, 30), (5, 20, 30), (0, 0, 30)])
def test_it_is_not_suggested_where_it_would_not_help(counts):
    assert both_orders(pairs(*counts), cost_per_call=None) is None
