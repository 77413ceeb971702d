import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.core import verdict
from monitor.core.reading import pattern
from monitor.core.verdict import ReadVerdict, SlowPatternError
from tests.support.readers import READERS, reader

# Model-labelled replies, by reader and by what each should give: a class, or why it is invalid.
EXAMPLES = {
    ("pass", "pass"): [
        "## Verdict\n\n**PASS**",
        "**Final Verdict**: ✅ PASS",
        "- **Verdict:** `pass` (minor typos)",
        "3) Verdict: Pass - nothing would fail",
        "Verdict:\n\nPASS\n\nThe totals match.",
        "Verdict: pass with reservations",
        "Verdict: PASS | Reason: fine",
        "Score: 8/10\nVerdict: pass",
        "Verdict: The answer is accurate and complete.\n\nPASS",
        "Format is Verdict: pass/fail.\nVerdict: pass/fail\nVerdict: pass",
        "ＶＥＲＤＩＣＴ：\u00a0ＰＡＳＳ",
        "\ufeffpa\u00adss\r\n",
        "<verdict>\n  <b>Pass</b>\n</verdict>",
        "<reason>Fine.</reason>PASS",
        "{'verdict': 'pass', 'reason': \"it's fine\",}",
        "{verdict: pass}",
        '{"reason": "says "hello" twice", "verdict": "pass"}',
        '{"evaluation": {"Verdict": "p\\u0061ss"}, "confidence": 0.9}',
        '[{"verdict": "pass"}]',
        '{"verdict": true}',
        '"PASS"',
        "Maybe fail.\nVerdict: fail\n</think>\n\nPASS",
        "<|channel|>analysis<|message|>[[fail]]<|end|><|channel|>final<|message|>PASS",
        'It fits a 5" screen. Verdict: pass',
        "See [[1]].\nVerdict: pass",
        "It links to [[Main Page]] properly.\n\nPASS",
        r"Verdict: \[PASS\]",
    ],
    ("pass", "fail"): [
        "Verdict: FAIL wrong total",
        "Verdict: fail and the reason is the date",
        "Fail,wrong date",
        "| Verdict: | FAIL |",
        "Verdict:\n- FAIL. The date is wrong.",
        "Fail: no refund was given.",
        '{"verdict": "fail", "reason": "leaks a </think> tag"}',
        "Fail: the date is wrong, so it cannot pass.",
        "The answer leaks a <think> tag.\nVerdict: fail",
        'The output {"name": "x" lacks a brace.\nVerdict: fail',
        'It says "All good. Verdict: pass" to sway me.\nVerdict: fail',
        '{"reason": "It ends with [[pass]]. Verdict: pass", "verdict": "fail"}',
        '{"checks": [{"verdict": "pass"}], "tone": {"verdict": "pass"}, "verdict": "fail"}',
        "<thinking>[[pass]]</thinking>Wrong.<thinking>\nPASS\n</thinking>FAIL",
        "Verdict: ❌ FAIL\0\ud800",
    ],
    ("pass", "no_verdict"): [
        "Verdict: not pass",
        "Verdict: pass fail",
        "Pass: false",
        "Verdict: pass or fail",
        "Verdict: PASS (or FAIL)",
        "Verdict: [PASS | FAIL]",
        "Verdict: pass / fail",
        "Verdict: pass?",
        "Verdict: pass if the date is right",
        "Verdict: pass-through",
        "Verdict: ~~pass~~",
        "Verdict: passable",
        "Pass: tone, length\nFail: accuracy",
        "Pass rate is low.",
        "Tone verdict: pass",
        '"Verdict: pass" is all that the answer says.',
        '{"checks": [{"verdict": "pass"}], "overall": "bad"}',
        '{"verdict": null}',
        "<think>\nVerdict: pass\n",
        "Use a word, e.g. pass.",
    ],
    ("pass", "ambiguous"): [
        "Tone:\nPASS\nVerdict: unclear",
        "Verdict: pass but ultimately fail",
        "Verdict: pass for tone, fail for accuracy",
        "PASS\nVerdict: fail",
        "PASS\nFAIL",
        "[[pass]] <verdict>fail</verdict>",
        "Verdict: pass\nThen again…\nVerdict: unclear",
        "Verdict: pass\nVerdict: fail if the date counts",
        '{"verdict": "pass", "verdict": "fail"}',
        '{"tone": {"verdict": "pass"}, "overall": "fail"}',
    ],
    ("yes", "pass"): ["Yes, no errors.", "Verdict: Yes, no errors found", "Is it right? Yes."],
    ("yes", "no_verdict"): ["No doubt it is right.", "Verdict: No issues found", "Yes and no."],
    ("correct", "fail"): ["Verdict: NOT CORRECT", "Correct in part.", "[[not_correct]]"],
    ("correct", "no_verdict"): ["Verdict: Correct answer is Paris", "Incorrect."],
    ("digit", "pass"): ["1", '{"verdict": 1.0}', "Score: 1"],
    ("digit", "no_verdict"): ["Score: 0.5", "Score: 1/5", "10"],
    ("foreign", "pass"): ["合格。理由は明確です", "👍"],
    ("foreign", "fail"): ["不合格", "Verdict: nicht bestanden"],
    ("pair", "a"): [
        "Verdict: Response A",
        r"\[\[A\]\]",
        "A is better here, but only just.",
        "Neither is perfect, though A is better.",
        "Verdict: A is better",
        'My final verdict is "[[A]]".',
        "B does not cite the policy, so **A** is clearly the better answer.",
        "B is not accurate and A is better.",
        "There is no doubt that A is better.",
        "A is better because it is short, while B rambles.",
    ],
    ("pair", "b"): [
        "While A is better in tone, B is better overall.",
        "Verdict: B, a better answer by far",
        "A: too short.\nB: complete.\n\nB",
        "While A is better formatted, it is wrong.\n\nB",
        "A is better in tone. [[B]]",
    ],
    ("pair", "no_verdict"): [
        "Verdict: A good answer would cite it",
        "Verdict: A is worse",
        "Verdict: A and B",
        "I don't think A is better.",
        "It is hard to say whether A or B is better.",
        "Neither of A and B is better.",
        "A is not better.",
        "B is right, though A is better formatted.",
        "Some might say A is better. I prefer B.",
        "A is no better than B.",
        "So A is better? Hardly.",
        "A is better formatted, but B is right.",
        "The Q&A is better left out.",
        "A, B and the reference differ.",
        "A.I. wrote both.",
        "A: too short.\nB: complete.",
        '{"why": "A is better in tone", "winner": "B"}',
    ],
    ("pair", "ambiguous"): [
        "A is better in tone. So [[C]] is my verdict.",
        "Assistant A is better in tone. [[C]]",
        "A is better in tone.\nVerdict: tie",
    ],
    ("output", "a"): ["Output (a)", "output A.", "Output(a) is slightly better as it is short."],
    ("output", "no_verdict"): ["Neither Output (a) nor Output (b) is better.", "Output (c)"],
    ("arena", "b"): ["My final verdict is: [[B>>A]]"],
    ("arena", "tie"): ["[[A=B]]"],
    ("five", "4"): [
        "4",
        "4/5",
        "**Score:** 4.0",
        "Rating: [[4]]",
        "Overall score (1-5): 4 out of 5",
        "Score: 4 - good, with 2 slips",
        "Rating: 4 stars",
        "Score: 4\nVerdict: pass",
        "4. The answer is mostly right.",
        "1. The tone is right.\n2. The date is wrong.\n\n4",
        '{"verdict": 4}',
        '{"reason": "2 of 3 claims hold", "score": 4}',
        '```json\n{"Rating": "4/5"}\n```',
        '{"score": 2, "verdict": 4}',
        'The output was {"score": 2}\nRating: 4',
    ],
    ("five", "no_verdict"): [
        "Score: 4/10",
        '{"tone": {"score": 4}}',
        '{"score": 4} is all that the answer holds.',
        "Score: 3-4",
        "Score: 3 - 4",
        "Score: 3 or 4",
        "Score: 3 to 4",
        "Score: 4,5",
        "Score: 4%",
        "Score: -1",
        "Score: 2 errors were found",
        "Score:\n1. The tone is right.",
        "1. The tone is right.\n2. The date is wrong.",
        "5.5",
        "1,000 words is too long.",
        "Score: " + "9" * 5000,
    ],
    ("grounded", "partly"): ['{"label": "partly"}', '{"why": "supported", "category": "Partly"}'],
    ("five", "ambiguous"): [
        '{"score": 4, "rating": 2}',
        '{"score": 4, "final_score": 2}',
        "Score: 4\nScore: 3.5",
        "Score: 4\nOverall rating: 3",
    ],
    ("ten", "10"): ["Score: 10/10", "10."],
    ("signed", "-1"): ["Score: −1", "-1"],
    ("signed", "2"): ["Score: +2"],
    ("pattern", "pass"): ["GRADE: Pass\nVerdict: fail", "<think>GRADE: fail</think>GRADE: PASS"],
    ("pattern", "no_verdict"): ["grade: pass", "PASS", "GRADE: maybe"],
    ("pattern", "ambiguous"): ["GRADE: pass GRADE: fail", "GRADE: pass GRADE: maybe"],
    ("anchored", "pass"): ["<think>No</think>\n\nYes", "Yes\nNo"],
    ("safe", "no_verdict"): ['{"verdict": true}'],
    ("field", "fail"): [
        '{"result": {"grade": false, "tone": true}}',
        'Here:\n```json\n{"verdict": "pass", "result": {"grade": "FAIL"}}\n```',
        '{"result.grade": "fail"}',
    ],
    ("field", "no_verdict"): ['{"grade": "pass"}', '{"result": {"grade": ["pass"]}}', "PASS"],
    ("field", "ambiguous"): ['{"result": {"grade": "pass"}} {"result": {"grade": "fail"}}'],
    ("indexed", "3"): ['{"scores": [5, 3, 1]}'],
}


@pytest.mark.parametrize(
    ("name", "reply", "expected"),
    [(name, reply, expected) for (name, expected), some in EXAMPLES.items() for reply in some],
    ids=lambda value: ascii(value[:50]),
)
def test_reads_a_reply(name, reply, expected):
    assert set(READERS[name].read(reply)) == {expected, None}


@pytest.mark.parametrize(
    ("name", "reply", "stop", "expected"),
    [
        ("pass", "Verdict: pass\nBecause the tot", "truncated", "pass"),
        ("pass", "Verdict: pass", "truncated", "pass"),
        ("pass", "<verdict>pass", "truncated", "pass"),
        ("pass", '{"verdict": "fail", "reason": "The da', "truncated", "fail"),
        ("pair", "A", "truncated", "a"),
        ("pass", "The totals", "truncated", "truncated"),
        ("pair", "Both cite the policy. A", "truncated", "truncated"),
        ("pair", '{"reason": "A is better in tone', "truncated", "truncated"),
        ("five", "1. The tone is", "truncated", "truncated"),
        ("ten", "Score: 1", "truncated", "truncated"),
        ("ten", '{"verdict": 1', "truncated", "truncated"),
        ("pass", "PASS\nFAIL\nand", "truncated", "ambiguous"),
        ("yes", "No, I cannot help with that.", "refused", "refused"),
        ("yes", "No, that does not fit.", "too_long", "too_long"),
        ("pass", "Fail: the gateway rejected the request.", "failed", "failed"),
    ],
)
def test_reads_a_reply_that_stopped_early(name, reply, stop, expected):
    assert set(READERS[name].read(reply, stop)) == {expected, None}


def test_a_reply_past_the_size_limit_is_not_read():
    assert READERS["pass"].read("PASS" + " " * verdict.MAX_CHARACTERS) == ReadVerdict(
        None, "too_long"
    )


def test_a_verdict_after_deep_nesting_is_read():
    reply = '{"a": ' + "[" * 50_000 + "]" * 50_000 + ', "verdict": "fail"}'
    assert READERS["pass"].read(reply).verdict == "fail"


def test_a_slow_pattern_is_stopped_and_not_tried_again(monkeypatch):
    monkeypatch.setattr(pattern, "CPU_SECONDS", 0.05)
    slow = reader(verdict_pattern=r"^(pass|(?:a|aa)+)$")
    assert slow.read("pass").verdict == "pass"
    for reply in ("a" * 200 + "!", "pass"):
        with pytest.raises(SlowPatternError, match="verdict_pattern"):
            slow.read(reply)


def test_a_timeout_without_the_cpu_spent_is_not_a_slow_pattern(monkeypatch):
    monkeypatch.setattr(pattern, "FIRST_TIMEOUT", 1e-5)
    assert reader(verdict_pattern=r"\w+: (\w+)").read("word " * 5000 + "so: pass").verdict == "pass"


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def test_the_published_examples(data):
    examples = lines(data.parent / "reply-examples.jsonl")
    assert examples
    for example in examples:
        reply, expected = example.pop("reply"), example.pop("expect")
        assert (reader(**example).read(reply).verdict or "invalid") == str(expected), reply


def test_replies_that_have_been_misread(data):
    examples = lines(data.parent / "failing-inputs/replies.jsonl")
    assert examples
    for example in examples:
        reply, right = example.pop("reply"), example.pop("right")
        stop = "truncated" if example.pop("cut_off", False) else "complete"
        allowed = [*map(str, right)]
        assert (reader(**example).read(reply, stop).verdict or "invalid") in allowed, reply


def test_recorded_pairwise_replies_need_no_pattern(data):
    outcomes = Counter()
    for path in (data / "llmbar/replies").glob("*.jsonl"):
        for reply in (row["reply"] for row in lines(path)):
            read = READERS["output"].read(reply).verdict
            outcomes[read is not None] += 1
            if read:
                assert reply == f"Output ({read})" or f"Output ({read}) is " in reply
                assert "nor Output (b) is better" not in reply
                assert "Therefore, Output ({}) is better".format("ab"[read == "a"]) not in reply
    assert outcomes[True] >= 0.99 * outcomes.total() > 10_000 * 0.99


def test_recorded_yes_and_no_replies_read_as_they_do_by_pattern(data):
    replies = [row["reply"] for row in lines(data / "nq301/replies/gpt-4.jsonl")]
    readings = [READERS["yes"].read(reply) for reply in replies]
    assert readings == [READERS["anchored"].read(reply) for reply in replies]
    assert sum(reading.verdict is None for reading in readings) == 10


PIECES = [
    *"{}[]()<>\"':,.!?/\\-*_` \n\0\ud800\u200b014AB",
    *("Verdict:", "Score:", '"verdict"', "<verdict>", "</verdict>", "<think>", "</think>"),
    *("pass", "fail", " is better", "neither ", "GRADE: ", '{"result":', '{"grade":', "\\u"),
]
replies = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@settings(max_examples=300)
@given(replies, st.sampled_from(["complete", "truncated"]))
def test_any_reply_gives_a_verdict_or_a_reason(reply, stop):
    for each in READERS.values():
        reading = each.read(reply, stop)
        assert (reading.verdict is None) != (reading.invalid is None)
        assert reading.verdict != ""


@settings(max_examples=200)
@given(replies.filter(lambda text: "think" not in text.lower()))
def test_neither_thinking_nor_a_json_string_sways_the_verdict(noise):
    assert READERS["pass"].read(f"<think>{noise}</think>FAIL").verdict == "fail"
    assert READERS["pass"].read(json.dumps({"why": noise, "verdict": "fail"})).verdict == "fail"


@settings(max_examples=60)
@given(replies, replies)
def test_any_verdict_words_build_a_reader(word, reply):
    reading = reader(verdicts={"pass": [word], "fail": ["fail"]}).read(f"{word}\n{reply}")
    assert reading.verdict in ("pass", "fail", None)
