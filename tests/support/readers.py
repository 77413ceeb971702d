"""Verdict readers for judges of each kind, with and without a setting."""

from monitor.core.verdict import VerdictReader
from monitor.core.version import Version

WORDS = {"pass_fail": {"pass": ["pass"], "fail": ["fail"]}, "pairwise": {"a": ["A"], "b": ["B"]}}


def reader(kind="pass_fail", verdicts=None, **rules):
    return VerdictReader(Version(kind=kind, verdicts=verdicts or WORDS.get(kind, {}), **rules))


READERS = {
    "pass": reader(),
    "yes": reader(verdicts={"pass": ["yes"], "fail": ["no"]}),
    "correct": reader(verdicts={"pass": ["correct"], "fail": ["not correct", "correct in part"]}),
    "digit": reader(verdicts={"pass": ["1"], "fail": ["0"]}),
    "foreign": reader(verdicts={"pass": ["合格", "👍"], "fail": ["不合格", "NICHT_BESTANDEN"]}),
    "pair": reader("pairwise"),
    "output": reader("pairwise", {"a": ["Output (a)"], "b": ["Output (b)"]}),
    "arena": reader("pairwise", {"a": ["A>B", "A>>B"], "b": ["B>A", "B>>A"], "tie": ["A=B"]}),
    "five": reader("score", scale=(1, 5)),
    "ten": reader("score", scale=(0, 10)),
    "signed": reader("score", scale=(-2, 2)),
    "grounded": reader("category", {"supported": ["supported"], "partly": ["partly"]}),
    "pattern": reader(verdict_pattern=r"GRADE: (\w+)"),
    "anchored": reader(verdicts={"pass": ["yes"], "fail": ["no"]}, verdict_pattern=r"^(Yes|No)\b"),
    "field": reader(verdict_field="result.grade"),
    "indexed": reader("score", scale=(1, 5), verdict_field="scores.1"),
    "safe": reader(verdicts={"pass": ["safe"], "fail": ["unsafe", "risky"]}),
    "right": reader(verdicts={"pass": ["right"], "fail": ["wrong"]}),
    "german": reader(verdicts={"pass": ["ja"], "fail": ["nicht"]}),
    "tie": reader("pairwise", {"a": ["A"], "b": ["B"], "tie": ["tie"]}),
    "stars": reader("score", scale=(1, 10), verdict_field="stars"),
    "number": reader("score", scale=(0, 10), verdict_pattern=r"Points: (\d)"),
    "sentence": reader(verdict_pattern=r"Result: (.*)"),
}
