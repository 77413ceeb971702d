"""What a pairwise judge would gain if production asked both orders, and a person took the flips.

Nothing here is fitted to the cases, so all of them count.
"""

import numpy as np

from monitor.core.advice.models import BothOrders
from monitor.core.advice.wording import with_interval
from monitor.core.agreement import rate
from monitor.core.comparison import Measured
from monitor.core.figure import Figure
from monitor.core.phrases import money
from monitor.core.resampling import Codes, Floats, Mask, estimate, tally
from monitor.core.scorecard import Scorecard


def both_orders(measured: Measured, cost_per_call: float | None) -> BothOrders | None:
    """None unless the judge clearly does better on the pairs where both orders agree."""
    version, cases, verdicts = measured
    if not version.judge_kind.can_flip:
        return None
    card = Scorecard(version.judge_kind)
    codes = card.codes(cases, verdicts)
    if not card.flipped(codes).any():
        return None
    gain = _gain(card, codes)
    if gain is None or gain.low <= 0:
        return None

    decided = _is_decided(card, codes)
    right = np.column_stack([codes[:, 0], *(labels for labels, _ in card.presented(codes))])
    now = card.figures(codes).kappa
    kappa = card.figures(codes[decided]).kappa
    with_person = card.figures(np.where(decided[:, None], codes, right)).kappa
    sent = rate(int((~decided).sum()), len(codes))
    if not (now and kappa and with_person and sent):
        return None
    cost = None if cost_per_call is None else 1000 * cost_per_call
    price = f", at {money(cost)} more for 1,000 pairs" if cost else ""
    return BothOrders(
        sentence=(
            "Have production ask in both orders, and send a pair to a person unless the two "
            f"verdicts agree. That takes kappa from {now.value:z.2f} to {with_interval(kappa)} on "
            f"the pairs that the judge still decides. It sends {sent.value:.0%} of pairs "
            f"({sent.low:.0%} to {sent.high:.0%}) to a person, and doubles the calls{price}."
        ),
        kappa=kappa,
        kappa_with_person=with_person,
        sent_to_person=sent,
        extra_cost_per_1000_usd=cost,
    )


def _is_decided(card: Scorecard, codes: Codes) -> Mask:
    return card.has_every_verdict(codes) & ~card.flipped(codes)


def _gain(card: Scorecard, codes: Codes) -> Figure | None:
    """Kappa on the decided pairs, less kappa on all."""

    def describe(some: Codes) -> Floats:
        rows = card.rows(some)
        return np.hstack([rows, rows * _is_decided(card, some)[:, None]])

    def difference(totals: Floats) -> Floats:
        every, decided = np.split(totals, 2, axis=-1)
        return card.value("kappa", decided) - card.value("kappa", every)

    return estimate(difference, tally(codes, describe), describe(card.extremes))
