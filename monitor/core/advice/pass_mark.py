"""The pass mark that meets the false-positive limit with the fewest false fails.

It is chosen from the stored curve each time it is shown, so that it follows the limit in force.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import floor

from monitor.core.advice.models import Curve, Mark, PassMark
from monitor.core.advice.wording import share_with_interval
from monitor.core.figure import Figure
from monitor.core.in_words import percent
from monitor.core.kinds.base import JudgeKind
from monitor.core.scale import number_text
from monitor.core.thresholds import TrustThresholds, beyond

_WORTH_AT_THE_STRICTEST = 0.5
"""What a human fail counts for in the interval of the strictest mark.

Where no mark truly meets the limit, that one is suggested only after a lucky sample.
"""


def suggest_mark(curve: Curve, kind: JudgeKind, thresholds: TrustThresholds) -> PassMark | None:
    """The best mark, or that there is none. None if the present one is about as good."""
    limit = thresholds.max_false_positive_rate
    now = next(each for each in curve.marks if each.mark == kind.pass_mark)
    most = allowed(limit, curve.human_fails)
    if most == curve.human_fails:  # A limit of 1 is no limit.
        return None
    best = _best_mark(curve, most)
    if best is None:
        sentence = _why_no_mark(curve, limit)
        return PassMark(sentence=sentence, mark=None, current=now.mark, limit=limit, curve=curve)

    false_positives, false_negatives = _held_out_rates(curve, best, limit)
    fails_clearly_fewer = false_negatives.high < now.false_fails / curve.human_passes
    if now.false_passes <= most and not fails_clearly_fewer:
        return None
    sentences = [
        _what_to_edit(kind, best, now),
        f"On new cases, expect it to pass {share_with_interval(false_positives)} of those that "
        f"people fail, against {percent(now.false_passes / curve.human_fails)} now, and to fail "
        f"{share_with_interval(false_negatives)} of those that they pass, against "
        f"{percent(now.false_fails / curve.human_passes)} now.",
    ]
    if best.kappa < thresholds.min_kappa:
        shortfall = beyond(best.kappa, thresholds.min_kappa)
        sentences.append(f"At that mark kappa {shortfall}, so also mend the rubric or model.")
    return PassMark(
        sentence=" ".join(sentences),
        mark=best.mark,
        current=now.mark,
        limit=limit,
        false_positive_rate=false_positives,
        false_negative_rate=false_negatives,
        curve=curve,
    )


def allowed(limit: float, fails: int) -> int:
    """The most false passes that meet the limit among so many human fails."""
    return floor(round(limit * fails, 9))


def allowed_without_one(limit: float, fails: int) -> int:
    """The most false passes at a mark that the other fails accept when one is held out."""
    return allowed(limit, fails - 1) + 1


def best_place(false_passes: Sequence[int], false_fails: Sequence[int], most: int) -> int | None:
    """Of rising marks, the lowest with at most so many false passes. None if none has so few.

    It is then raised for as long as that costs no false fail.
    """
    lowest = bisect_left(false_passes, True, key=lambda count: count <= most)
    if lowest == len(false_passes):
        return None
    return bisect_right(false_fails, false_fails[lowest]) - 1


def _best_mark(curve: Curve, most: int) -> Mark | None:
    marks = _marks_that_pass_something(curve)
    false_passes = [each.false_passes for each in marks]
    place = best_place(false_passes, [each.false_fails for each in marks], most)
    return None if place is None else marks[place]


def _marks_that_pass_something(curve: Curve) -> list[Mark]:
    """Failing every good answer meets any limit, and helps nobody."""
    return [each for each in curve.marks if each.false_fails < curve.human_passes]


def _held_out_rates(curve: Curve, best: Mark, limit: float) -> tuple[Figure, Figure]:
    """The two error rates when each case is scored by the mark that all the others choose.

    That needs no loop. A held-out fail is passed if it reaches the mark that allows one more
    false pass, its own. A held-out pass moves the mark only if it alone was holding it down.
    """
    without_one = _best_mark(curve, allowed_without_one(limit, curve.human_fails))
    assert without_one
    rests_on_one_pass = best.narrow_passes == 1
    is_strictest = best == _marks_that_pass_something(curve)[-1]
    worth = _WORTH_AT_THE_STRICTEST if is_strictest else 1
    return (
        _rate(without_one.false_passes, best.false_passes, curve.human_fails, worth),
        _rate(best.false_fails + rests_on_one_pass, best.false_fails, curve.human_passes),
    )


def _rate(held_out_errors: int, own_errors: int, cases: int, worth: float = 1) -> Figure:
    """The held-out rate, with an interval that reaches down to that of the mark's own errors.

    Where many cases share a number, holding one out can move the mark a long way.
    """
    from monitor.core.agreement import rate  # Here, so that `status` seldom waits for NumPy.

    held_out, own = rate(worth * held_out_errors, worth * cases), rate(own_errors, cases)
    assert held_out
    assert own
    return Figure.around(held_out.value, own.low, held_out.high)


def _what_to_edit(kind: JudgeKind, best: Mark, now: Mark) -> str:
    mark, current = number_text(best.mark), number_text(now.mark)
    gain = "keep this run's false passes within the limit with the fewest false fails"
    if kind.cuts_a_number:
        return f"Set pass_mark = {mark}, in place of {current}, to {gain}. Do so in production too."
    return (
        f"Have production pass from {mark}, in place of {current}, to {gain}. A score judge's "
        f'pass_mark moves the humans\' bar too, so set kind = "pass_fail" with pass_mark = {mark}, '
        f"and in gold.values list the labels from {current} up under pass and the rest under fail."
    )


def _why_no_mark(curve: Curve, limit: float) -> str:
    strictest = _marks_that_pass_something(curve)[-1]
    return (
        f"No pass mark meets the false-positive limit of {limit:g}: even from "
        f"{number_text(strictest.mark)}, the judge passes {strictest.false_passes:,} of "
        f"{curve.human_fails:,} answers that people failed. Change the rubric or the model, and "
        "try that with judge-monitor compare."
    )
