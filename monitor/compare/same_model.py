"""Keep a provider's change of model from being put down to a candidate.

Sides that ask for one model must have had their replies from the same one. Whoever had them from
its predecessor gives them up, to be asked again.
"""

from collections.abc import Iterable, Sequence

from monitor.compare.buyer import Buyer
from monitor.compare.plan import Plan
from monitor.compare.replies import model_of, question_id
from monitor.compare.sides import Side
from monitor.core.comparison import compare
from monitor.core.matching import match_cases
from monitor.core.track_record import TrackRecord
from monitor.runs.ask import Question, questions_for

_SPOT_CHECKS = 4


def forget_replaced(buyer: Buyer, sides: Iterable[Side]) -> bool:
    """Give up the replies that name another model than the latest. Returns whether any did."""
    found = False
    for side in sides:
        replies = buyer.replies(side.variant)
        if replies.served_model is None or replies.has_caught_up:
            continue
        serving = buyer.serving.setdefault(model_of(side.variant.version), replies.served_model)
        if replies.served_model != serving:
            replies.forget_all()
            replies.has_caught_up = found = True
    return found


async def forget_moved(buyer: Buyer, plans: Sequence[Plan]) -> bool:
    """Give up a base's earlier replies if it no longer gives them. Returns whether it did.

    A model can change under the same name. So where a result rests on such replies, a few of those
    that it rests on are asked again. The first such plan is checked.
    """
    for plan in plans:
        if not (plan.before and plan.after and _may_be_out_of_step(buyer, plan.before, plan.after)):
            continue
        variant = plan.before.variant
        earlier = buyer.replies(variant).earlier
        decisive = [*_behind_an_outcome(buyer, plan.before, plan.after), *_lost_errors(buyer, plan)]
        reused = [each for each in decisive if question_id(variant.version, each.key) in earlier]
        if not reused:
            continue
        at_random = sorted(reused, key=lambda question: question.key)  # The ids are hashes.
        has_moved = await _answers_differently(buyer, plan.before, at_random[:_SPOT_CHECKS])
        if has_moved:
            buyer.replies(variant).forget_earlier()
        return has_moved
    return False


def _may_be_out_of_step(buyer: Buyer, before: Side, after: Side) -> bool:
    """Whether the two ask for one model, and the base had its replies on another occasion."""
    base, candidate = buyer.replies(before.variant), buyer.replies(after.variant)
    began_together = base.is_resumed and candidate.is_resumed
    is_one_model = model_of(before.variant.version) == model_of(after.variant.version)
    return is_one_model and bool(base.earlier) and not began_together


def _behind_an_outcome(buyer: Buyer, before: Side, after: Side) -> list[Question]:
    """The base's questions on which the two differ, if the candidate is better or worse."""
    comparison = compare(buyer.measured(before), buyer.measured(after))
    if comparison is None or comparison.change.outcome == "no_clear_difference":
        return []
    kind = after.variant.version.judge_kind
    differing = {
        (then.id, swapped != mirrored)
        for then, now, mirrored in match_cases(before.cases, after.cases, kind.swapped_columns)
        for swapped in kind.orders
        if (now.id, swapped) in comparison.was
    }
    questions = questions_for(before.variant.version, before.cases)
    return [question for question in questions if question.key in differing]


def _lost_errors(buyer: Buyer, plan: Plan) -> list[Question]:
    """The questions of the lost cases that the base missed, which count against a candidate."""
    if plan.before_in_full is None:
        return []
    missed = TrackRecord(*buyer.measured(plan.before_in_full)).only(plan.lost).missed_cases()
    return questions_for(plan.before_in_full.variant.version, missed)


async def _answers_differently(buyer: Buyer, side: Side, questions: Sequence[Question]) -> bool:
    """Whether at least half of these get another verdict now."""
    version = side.variant.version
    then = buyer.measured(side._replace(cases=[each.case for each in questions])).verdicts
    replies = await buyer.ask_again(side, questions)
    moved = sum(
        buyer.read(version, reply).verdict != then[question.key]
        for question, reply in zip(questions, replies, strict=True)
    )
    return 2 * moved >= len(questions)
