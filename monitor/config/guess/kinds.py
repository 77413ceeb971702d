"""Guess the kind of judge, and what its labels mean."""

import math
from collections import Counter
from collections.abc import Sequence

from monitor.config.guess import meanings
from monitor.config.guess.columns import Column, named
from monitor.config.guess.fields import ColumnPair
from monitor.config.guess.labels import Raters, names_sides, words_of
from monitor.config.guess.proposal import Choice, Proposal, distinct, quoted
from monitor.config.guess.value_counts import ValueCounts, stray_number, text_of
from monitor.core.gold import SKIP, LabelWords, label_word
from monitor.core.kinds.pairwise import FIRST, SECOND, TIE
from monitor.core.version import Version

_COMPARED_FOR_MEANING = named("sentence question")
_WIDEST_WITH_A_USUAL_MARK = 10
"""Custom says what passes on a scale up to this, such as 4 of 5. On a wider one it does not."""


def propose_kind(
    proposal: Proposal,
    candidates: list[Raters],
    pair: ColumnPair | None,
    shown: list[Column],
    *,
    of_answers: bool,
) -> ColumnPair | None:
    """Propose the kind and what the labels mean. Returns the answers, if the judge compares two."""
    likeliest = candidates[0] if candidates else []
    if pair and (pair.named_as_answers or names_sides(likeliest, pair)):
        ways = [meanings.pairwise_meanings(words_of(each), pair.names) for each in candidates]
        _propose_pairwise(proposal, pair, ways)
        return pair
    if names_sides(likeliest, None) and len(shown) >= 2:
        pair = ColumnPair(shown[-2], shown[-1])
        (sides, *_) = meanings.pairwise_meanings(words_of(likeliest), ())
        swapped = {word: {FIRST: SECOND, SECOND: FIRST}.get(s, s) for word, s in sides.items()}
        _propose_pairwise(proposal, pair, [[sides, swapped]])  # No name says which one is A.
        return pair
    if meanings.scale_of(words_of(likeliest)):
        _propose_score(proposal, candidates)
    elif meanings.are_categories(words_of(likeliest)):
        _propose_category(proposal, likeliest, of_answers=of_answers)
    else:
        proposal.guesses.append("The judge says pass or fail.")
        unscored = [each for each in candidates if not meanings.scale_of(words_of(each))]
        ways = [
            meanings.pass_fail_meanings(words_of(each), each[0].title, of_answers=of_answers)
            for each in unscored
        ]
        _propose_values(proposal, ways, "Which labels pass, and which fail?")
    if pair and not _COMPARED_FOR_MEANING.search(pair.first.title):
        question = f"Do the labels grade each row, or choose between {quoted(pair.names)}?"
        proposal.judge["kind"] = Choice(question, [proposal.kind, "pairwise"])
    return None


def _propose_pairwise(
    proposal: Proposal, pair: ColumnPair, ways: list[list[meanings.Meaning]]
) -> None:
    first, second = pair.names
    proposal.kind = "pairwise"
    proposal.gold["answers"] = [first, second]
    proposal.guesses.append(f'The judge compares "{first}" (a) with "{second}" (b).')
    if pair.first_wins:
        proposal.gold["first_wins"] = True
        proposal.guesses.append(f'"{first}" is always the better one.')
    if any(TIE in meaning.values() for each in ways for meaning in each):
        proposal.judge["verdicts"] = {FIRST: ["A"], SECOND: ["B"], TIE: [TIE]}
        proposal.guesses.append("It may call a tie, since the humans did.")
    _propose_values(proposal, ways, f'Which labels prefer "{first}" (a), and which "{second}" (b)?')


def _propose_score(proposal: Proposal, candidates: list[Raters]) -> None:
    proposal.kind = "score"
    strays = [word for each in candidates for word in _stray_words(each)]
    scores = [
        Counter({word: rows for word, rows in words_of(each).items() if word not in strays})
        for each in candidates
    ]
    scales = distinct([meanings.scale_of(words) or [0, 1] for words in scores])
    if len(scales) > 1:
        proposal.judge["scale"] = Choice("Which scale is that column on?", scales)
        proposal.guesses.append("The judge gives a score.")
    else:
        low, high = scales[0]
        proposal.judge["scale"] = [low, high]
        proposal.guesses.append(f"The judge scores from {low} to {high}.")
        propose_pass_mark(proposal, low, high)
    _propose_skips(proposal, candidates, strays)


def _stray_words(raters: Raters) -> list[str]:
    """The label that looks like a code for no score, such as 99 or -1, if there is one."""
    counts = ValueCounts(Counter(words_of(raters).elements()))
    stray = stray_number(counts.numbers)
    return [] if stray is None else [text_of(stray)]


def _propose_category(proposal: Proposal, raters: Raters, *, of_answers: bool) -> None:
    proposal.kind = "category"
    words = words_of(raters)
    spelled = {label_word(text): text for column in raters for text in reversed(column.texts)}
    names = {w: spelled.get(w, w) for w, _ in words.most_common() if not meanings.unsure_words([w])}
    proposal.judge["verdicts"] = {name: [name] for name in names.values()}
    proposal.guesses.append(f"The judge chooses among {quoted(list(names.values()))}.")
    passing = meanings.passing_words(names, raters[0].title, of_answers=of_answers)
    if passing:
        proposal.judge["passing"] = [names[word] for word in passing]
        proposal.guesses.append(f"Only {quoted(proposal.judge['passing'])} passes.")
    else:
        proposal.guesses.append("None counts as a pass. For a false-positive rate, set passing.")
    _propose_skips(proposal, [raters])


def _propose_skips(
    proposal: Proposal, candidates: list[Raters], strays: Sequence[str] = ()
) -> None:
    unsure = [word for each in candidates for word in meanings.unsure_words(words_of(each))]
    if skipped := distinct([*unsure, *strays]):
        proposal.gold["values"] = {SKIP: skipped}
        proposal.guesses.append(f"{quoted(skipped)} means {SKIP}.")


def propose_pass_mark(proposal: Proposal, low: int, high: int) -> None:
    if high > _WIDEST_WITH_A_USUAL_MARK:
        question = "Which is the lowest score that passes? It may be any on the scale."
        proposal.judge["pass_mark"] = Choice(question, [high // 2, high * 3 // 4])
        return
    mark = 0.5 if (low, high) == (0, 1) else math.ceil(low + 0.625 * (high - low))
    proposal.judge["pass_mark"] = mark
    proposal.guesses.append(f"A score of {mark} or more passes.")


def _propose_values(proposal: Proposal, ways: list[list[meanings.Meaning]], question: str) -> None:
    """Propose `gold.values` from the ways to read each candidate, unless the usual words do."""
    by_default = Version(kind=proposal.kind)
    usual = LabelWords(by_default, {}).classes
    options = distinct([meaning for each in ways for meaning in each])
    tables = [_by_class(meaning, (*by_default.judge_kind.all_classes, SKIP)) for meaning in options]
    if len(tables) == 1:
        proposal.guesses += [f"{quoted(words)} means {name}." for name, words in tables[0].items()]
    if not all(meaning.items() <= usual.items() for meaning in options):
        proposal.gold["values"] = Choice(question, tables) if len(tables) > 1 else tables[0]


def _by_class(meaning: meanings.Meaning, classes: Sequence[str]) -> dict[str, list[str]]:
    table = {name: sorted(word for word in meaning if meaning[word] == name) for name in classes}
    return {name: words for name, words in table.items() if words}
