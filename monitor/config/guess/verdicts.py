"""Guess which column holds a judge's own verdicts, beside the humans' labels."""

from collections.abc import Sequence

from monitor.config.guess import meanings
from monitor.config.guess.columns import Column
from monitor.config.guess.kinds import propose_pass_mark
from monitor.config.guess.labels import Raters, is_machine, words_of
from monitor.config.guess.proposal import Choice, Proposal

_THE_JUDGE = ("judge", "grader", "llm judge")


def propose_recorded(
    proposal: Proposal, columns: Sequence[Column], labels: Raters, *, has_text: bool
) -> None:
    """Propose `gold.verdict` if the file is plainly an export of one judge's verdicts.

    Any other file may as well hold an older judge's, so the person is only told of them.
    """
    found = [c for c in columns if c not in labels and _holds_verdicts(c, labels, proposal)]
    if len(found) != 1:
        return
    (column,) = found
    scale = meanings.scale_of(column.words)
    cuts_a_number = scale is not None and proposal.kind == "pass_fail"
    if has_text and column.title not in _THE_JUDGE and not (cuts_a_number and scale == [0, 1]):
        proposal.guesses.append(
            f'If "{column.name}" holds this judge\'s verdicts, name it in gold.verdict and remove '
            "the provider, model and rubric. The figures then need no call."
        )
        return
    proposal.gold["verdict"] = column.name
    proposal.guesses.append(f'The judge\'s verdicts are in "{column.name}", so it is never called.')
    if scale and cuts_a_number:
        proposal.judge["scale"] = scale
        proposal.guesses.append(f"They are numbers from {scale[0]} to {scale[1]}.")
        propose_pass_mark(proposal, *scale)
    elif proposal.kind == "score":
        _widen_scale(proposal, [*labels, column])


def _holds_verdicts(column: Column, labels: Raters, proposal: Proposal) -> bool:
    """Whether it is named as a judge's, and has values that could answer the same question."""
    if not column.words or not (is_machine([column]) or column.title == "score"):
        return False
    if meanings.scale_of(column.words):
        return proposal.kind in ("pass_fail", "score")
    label_words = words_of(labels)
    shared = sum(count for word, count in column.words.items() if word in label_words)
    is_yes_or_no = proposal.kind in ("pass_fail", "pairwise") and meanings.is_legible(column.words)
    return is_yes_or_no or 2 * shared > column.words.total()


def _widen_scale(proposal: Proposal, columns: Sequence[Column]) -> None:
    """Ask for the scale if the verdicts run past the one that the labels suggest."""
    of_labels, of_both = proposal.judge["scale"], meanings.scale_of(words_of(list(columns)))
    if of_both and of_both != of_labels:
        question = "Which scale are both the labels and the verdicts on?"
        proposal.judge["scale"] = Choice(question, [of_both, of_labels])
