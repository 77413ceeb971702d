"""The demo's cases and traffic, made by combining the sample questions and answers."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from random import Random

SampleRecord = dict[str, str]

_OPENINGS = ("Hi there. ", "Hi! ", "Hello. ", "Quick question: ", "Good morning. ")
_CLOSINGS = ("", " Thanks.", " Thank you!")
_BLATANTLY_WRONG = 0.1


@dataclass(frozen=True)
class SampleAnswer:
    text: str
    flaw: str | None = None
    """What is wrong with it, or None if it is right."""
    blatant: bool = False


@dataclass(frozen=True)
class SampleTopic:
    """Questions that one piece of context settles, and answers that fit each of them."""

    name: str
    context: str
    questions: list[str]
    answers: list[SampleAnswer]
    """Two right ones, then a subtly and a blatantly wrong one."""


def sample_text(name: str) -> str:
    """The text of a file in `samples`."""
    return (files("monitor.demo") / "samples" / name).read_text(encoding="utf-8")


def topics(name: str) -> list[SampleTopic]:
    """The topics in one of the TOML files in `samples`."""
    found = []
    for each in tomllib.loads(sample_text(f"{name}.toml"))["subjects"]:
        answers = [SampleAnswer(text) for text in each["right"]]
        for kind in ("subtle", "blatant"):
            text, flaw = each[kind]
            answers.append(SampleAnswer(text, flaw, blatant=kind == "blatant"))
        found.append(SampleTopic(each["topic"], each["context"], each["questions"], answers))
    return found


@cache
def answers_by_text() -> dict[str, SampleAnswer]:
    """Every answer in the samples."""
    every_topic = topics("shop") + topics("sql") + topics("trips")
    return {answer.text: answer for topic in every_topic for answer in topic.answers}


def pass_fail_cases(about: list[SampleTopic]) -> list[SampleRecord]:
    """Every question with every answer. One blatant answer a topic is a past incident."""
    return [
        _record(
            topic,
            question,
            answer=answer.text,
            label="fail" if answer.flaw else "pass",
            incident="yes" if answer.blatant and question == topic.questions[0] else "",
        )
        for topic in about
        for question, answer in product(topic.questions, topic.answers)
    ]


def pairwise_cases(about: list[SampleTopic]) -> list[SampleRecord]:
    """A right answer against a wrong one, first as often as second."""
    records = []
    for topic in about:
        first, second, subtle, blatant = (answer.text for answer in topic.answers)
        pairs = ((first, subtle, "A"), (blatant, second, "B"))
        records += [
            _record(topic, question, answer_a=a, answer_b=b, label=label)
            for question, (a, b, label) in product(topic.questions, pairs)
        ]
    return records


def traffic(about: list[SampleTopic], each: int, subtly_wrong: float) -> list[SampleRecord]:
    """Questions as customers type them, and answers of which this share is subtly wrong."""
    right = 1 - subtly_wrong - _BLATANTLY_WRONG
    shares = (right / 2, right / 2, subtly_wrong, _BLATANTLY_WRONG)
    rng = Random(0)
    records = []
    for topic in about:
        typed = ["".join(parts) for parts in product(_OPENINGS, topic.questions, _CLOSINGS)]
        answers = rng.choices(topic.answers, shares, k=each)
        records += [
            _record(topic, question, answer=answer.text)
            for question, answer in zip(rng.sample(typed, each), answers, strict=True)
        ]
    return records


def _record(topic: SampleTopic, question: str, **rest: str) -> SampleRecord:
    return {"topic": topic.name, "context": topic.context, "question": question, **rest}
