"""Find what each sentence of a reply states: a verdict in a known form, and any class it names."""

import re
from collections.abc import Iterator

from monitor.core.kinds.wording import VerdictForms
from monitor.core.reading import phrases
from monitor.core.reading.sentences import Sentence, sentences_of
from monitor.core.reading.statements import NOTHING, Force, Statement, conclusions
from monitor.core.reading.words import CLOSE, OPEN, STOP, VerdictWords, plain

_LOOK_BACK = 160
"""How many characters before a word can bear on it, which keeps the time linear."""
_AFTER_A_CUT = "?:"
"""Stands for the sentence after a cut, which may have been the next item of a list."""
_DECORATION = " ([{<\"'✅❌"
_BUT = r"\A[ (,]*(?:but )?(?:only )?"
_NOUN = "(?:answer|response|output|assistant|option|model|candidate|summary)"
_NAMES_IT = re.compile(rf" ?\b{_NOUN}\Z")
_IN_BRACKETS = re.compile(r"""["']?\[\[([^\[\]\n]{1,99})\]\]["']?\.?""")
_BARE_DECIMAL = re.compile(r"[-+]?\d*\.\d*[1-9]0*")
_AS_A_SCORE = re.compile(r"\b(?:an?|it|deserves) \Z")
_INSIDE_A_WORD = re.compile(r"(?<=[^\W\u2e80-\uffff])|(?<=\w[&/'])|(?<=\d[.,])")


class ProseReader:
    """Finds one judge's statements in plain texts."""

    def __init__(self, forms: VerdictForms) -> None:
        self._forms = forms
        self._words = VerdictWords(forms)
        self._label = phrases.verdict_label(forms.headings)
        word = rf"(?>{self._words.pattern}(?!\w))"
        named = rf"{OPEN}(?:{_NOUN} )?{OPEN}" if forms.names_an_answer else OPEN
        choice = rf"{CLOSE}(?:[/|]|[ ,(]{{0,2}}or\b){named}{word}"
        span = rf"{CLOSE}(?:[,&>→-]{{0,2}}|and|to){named}{word}{CLOSE}{STOP}"
        self._opening = re.compile(rf"(?:{OPEN}|{named})({word})(?P<choice>{choice}|{span})?")
        inflected = r"(?:(?<=\w{3})(?:e?[sd]|ure))?(?!\w)"
        self._anywhere = re.compile(rf"({self._words.pattern}){inflected}(?P<choice>{choice})*+")

    def exactly(self, text: str) -> str:
        """The class that a text is with nothing else in it, or NOTHING. This is quick."""
        return self._words.exactly(plain(text)) if len(text) <= _LOOK_BACK else NOTHING

    def class_in(self, value: str, cut_off: bool = False) -> str:
        """The one class that a field's value or a pattern's capture gives, or NOTHING."""
        if not cut_off and (name := self.exactly(value)):
            return name
        names = conclusions(self.statements(plain(f"verdict: {' '.join(value.split())}"), cut_off))
        return names.pop() if len(names) == 1 else NOTHING

    def statements(self, text: str, cut_off: bool) -> list[Statement]:
        """Every statement in the text, in order. `cut_off` says that it may end in mid-word."""
        sentences = sentences_of(_IN_BRACKETS.sub(self._as_label, text), cut_off)
        found: list[Statement] = []
        gives_decimals = False
        for place, sentence in enumerate(sentences):
            before = sentences[place - 1].text if place else None
            is_last = place == len(sentences) - 1
            after = (_AFTER_A_CUT if cut_off else "") if is_last else sentences[place + 1].text
            verdict, end = self._verdict_in(sentence, is_first=before is None, after=after)
            gives_decimals |= bool(verdict and "." in verdict.name)
            mentions = list(self._mentions(sentence, end, gives_decimals))
            if verdict:
                unfinished = cut_off and is_last and self._may_go_on(sentence.text, end)
                is_doubted = unfinished or (before and is_anothers(before, cut_off))
                mentions.insert(0, verdict._replace(force="rival") if is_doubted else verdict)
            # Before a cut, what has no label and does not open the reply may be about a part.
            may_be_a_part = cut_off and place and not self._label.match(sentence.text)
            found += map(_unread, mentions) if may_be_a_part else mentions
            if not mentions and (doubt := phrases.TAKES_IT_BACK.match(sentence.text)):
                found.append(Statement(doubt.lastgroup or NOTHING, "remark"))
            if phrases.FINDS_FAULT_OVERALL.match(sentence.text):
                found.append(Statement("pass", "remark", denied=True))
        return found

    def _as_label(self, brackets: re.Match[str]) -> str:
        """Double brackets as a labelled line, unless they hold a link or a citation."""
        is_a_verdict = self._forms.names_an_answer or self._opening.match(brackets[1])
        return f"\nverdict: {brackets[1]}\n" if is_a_verdict else brackets[0]

    def _may_go_on(self, text: str, end: int) -> bool:
        """Whether the word that ends here may be the start of another, as 1 is of 10."""
        words = [word[1] for word in self._anywhere.finditer(text[-_LOOK_BACK:])]
        return bool(words) and self._words.may_continue(words[-1], rest=text[end:])

    def _verdict_in(
        self, sentence: Sentence, *, is_first: bool, after: str
    ) -> tuple[Statement | None, int]:
        """What a sentence gives as its verdict, after a label or by itself, and where that ends."""
        text = sentence.text
        label = self._label.match(text)
        word = self._opening.match(text, label.end() if label else 0)
        if word is None or word["choice"]:
            return (self._unreadable(label, is_a_choice=bool(word)) if label else None), 0
        name = self._words.class_of(word[1])
        rest = text[word.end() :]
        if phrases.ANSWERED_NO.match(rest):
            return None, 0
        if label:
            is_a_pass = name in self._forms.passing
            is_qualified = is_a_pass and phrases.QUALIFIES.match(re.sub(_BUT, "", rest))
            is_read = phrases.ENDS_PHRASE.match(text, word.end()) and not is_qualified
            return Statement(name, "verdict" if is_read else "rival"), word.end()
        is_alone = (is_first or sentence.stands_out) and not rest.strip(f"{_DECORATION})]}}.!")
        if is_alone or (is_first and _explains(word[1], rest, after, name in self._forms.passing)):
            return Statement(name, "verdict"), word.end()
        return None, 0

    def _unreadable(self, label: re.Match[str], *, is_a_choice: bool) -> Statement | None:
        """What a label states whose value is no class: "Verdict: unclear" rivals any verdict."""
        words = re.findall(r"[\w=<>❌]+", label.string[label.end() :][:_LOOK_BACK])
        if words and bool(label["of_a_number"]) != bool(self._forms.scale):
            return None  # "Score: 8" beside a pass is another measure.
        if is_a_choice or not 0 < len(words) <= 2:
            return Statement(NOTHING, "remark")
        return Statement(words[-1], "rival")  # "A tie" agrees with a class of that name.

    def _mentions(
        self, sentence: Sentence, start: int, gives_decimals: bool
    ) -> Iterator[Statement]:
        """Each class that the sentence names from `start` on, in a way that could be a verdict."""
        is_about_a_part = sentence.in_a_list and re.match(r"[^:|]{1,40}[:|]", sentence.text)
        for word in self._anywhere.finditer(sentence.text, start):
            if word["choice"] or _INSIDE_A_WORD.match(sentence.text, word.start()):
                continue
            statement = self._mention(word)
            is_a_quantity = self._forms.scale and not gives_decimals and _is_a_quantity(word)
            if statement and not (
                statement.force == "remark" and (is_about_a_part or is_a_quantity)
            ):
                yield statement

    def _mention(self, word: re.Match[str]) -> Statement | None:
        text, end = word.string, word.end()
        name = self._words.class_of(word[1])
        before = text[max(0, word.start() - _LOOK_BACK) : word.start()].rstrip(_DECORATION)
        if self._forms.names_an_answer:
            before = _NAMES_IT.sub("", before)
        if self._forms.names_an_answer and (claim := phrases.IS_BETTER.match(text, end)):
            force = _force_of_preference(before, claim)
            return Statement(name, force) if force else None
        if phrases.ANSWERED_NO.match(text, end):
            return Statement(name, "remark", denied=True)
        # An answer's name or a number is often just what a sentence is about.
        is_a_subject = self._forms.names_an_answer or name == NOTHING
        is_labelled = before.endswith((":", "|"))
        ends = phrases.ENDS_SENTENCE if is_a_subject and not is_labelled else phrases.ENDS_PHRASE
        if not ends.match(text, end) or phrases.IS_AN_ASIDE.search(before):
            return None
        is_about_the_whole = phrases.ABOUT_THE_WHOLE.search(before) or (
            phrases.IS_THE_ANSWER.fullmatch(before) and phrases.ENDS_SENTENCE.match(text, end)
        )
        is_a_count = word[1][0].isdigit() and not phrases.ANNOUNCES_A_NUMBER.search(before)
        if (name == NOTHING or is_a_count) and not is_about_the_whole:
            return None
        denied = bool(phrases.NEGATES.search(before))
        return Statement(name, "rival" if is_about_the_whole else "remark", denied)


def _is_a_quantity(word: re.Match[str]) -> bool:
    """Whether a number is a decimal that nothing marks as a score, as "a 3.5" or "3.5/5" would."""
    before = word.string[max(0, word.start() - _LOOK_BACK) : word.start()]
    return bool(_BARE_DECIMAL.fullmatch(word[1])) and not _AS_A_SCORE.search(before)


def _unread(statement: Statement) -> Statement:
    is_read = statement.force in ("verdict", "fallback")
    return statement._replace(force="remark") if is_read else statement


def is_anothers(before: str, cut_off: bool) -> bool:
    """Whether what comes after this text may be quoted: from "it says", or in mid-sentence."""
    before = before[-_LOOK_BACK:].removesuffix("json")  # That names a code fence.
    in_mid_sentence = cut_off and re.search(r"(?:\w(?<! is)|[\[,]) *\Z", before)
    return bool(in_mid_sentence or phrases.INTRODUCES_A_QUOTE.search(before))


def _explains(word: str, rest: str, after: str, is_a_pass: bool) -> bool:
    """Whether the text after a reply's first word gives its reason, and does not answer it."""
    if not rest.startswith(":"):
        return bool(re.match(rf"{CLOSE},(?!\d| ?\w(?:,| and| or) )", rest))
    if word == "fail":
        return True
    heads_a_list = re.match(r".{1,30}:", after)  # As in "A: short. B: long."
    may_say_no = phrases.QUALIFIES.search(rest) if is_a_pass else rest.startswith(": no ")
    return bool(phrases.EXPLAINS.match(rest) and not (heads_a_list or may_say_no))


def _force_of_preference(before: str, claim: re.Match[str]) -> Force | None:
    clause = phrases.EARLIER_CLAUSES.sub("", before, count=1)
    if phrases.DOUBTS.search(clause):
        return None
    conceded = claim["in_part"] and phrases.CONCEDES.search(clause)
    if claim["but"] or conceded or phrases.SUPPOSES.search(clause):
        return "remark"
    if phrases.NAMES_A_RESPECT.match(before) and not phrases.ABOUT_THE_WHOLE.search(before):
        return "remark"
    return "fallback" if claim["in_part"] else "verdict"
