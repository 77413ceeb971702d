"""A verdict is read only where nothing else in the reply could be the judge's conclusion."""

import itertools
import random

import pytest

from tests.support.readers import READERS

# Model-labelled replies, by reader. No verdict may be read from any of them.
UNPROVEN = {
    "pass": [
        # The word is a question or a heading, and its answer follows.
        "PASS: no, the total is off",
        "**Pass:** Nope",
        "Pass: N",
        "Pass: not really",
        "Pass: Not at all, it invents a policy.",
        "Pass: not with that total",
        "Pass: definitely not",
        "Pass: I don't think so",
        "Pass: it does not.",
        "Pass: No the total is off",
        "Pass: No because the total is off",
        "Pass: No (the total is off)",
        "Pass: False — it invents a refund",
        "Pass: 0 of 3 checks",
        "Pass: 1/3",
        "Pass: N/A",
        "Pass: No way",
        "Pass: False as the total is off",
        "Pass: 40% of checks",
        "Pass: ✗ wrong total",
        "Pass: 👎 wrong total",
        "Pass: [No] wrong total",
        "Pass: unclear from the text",
        "Pass: only if the total is fixed",
        "Pass: partially, the total is off",
        "Pass: FAIL",
        "Pass: the answer does not meet the bar",
        "Verdict: pass, but not entirely",
        "Verdict: pass\nThe answer FAILS on accuracy.",
        "Pass:\nNo\nThe total is off.",
        "## Pass\nNo",
        "Pass. No.",
        "Pass = false",
        "<pass>\nfalse\n</pass>",
        "Fail: No",
        "Fail: none found",
        "Fail: no issues found",
        "Verdict: Pass: no",
        "Verdict: pass\nPassed: false",
        '{"verdict": "pass", "passed": false}',
        # A part's verdict beside the whole's.
        "Tone\nVerdict: pass\n\nOverall result: fail",
        "Overall: fail\n\nTone\nVerdict: pass",
        "Conclusion - FAIL\n\nTone\nGrade: PASS",
        "Overall the answer fails.\n\nTone:\nPASS",
        "### Tone\nVerdict: PASS\n### Overall\nFAIL",
        "Verdict: PASS\nAccuracy verdict: FAIL",
        "Verdict (tone): PASS",
        "My decision is FAIL.\nTone\nVerdict: PASS",
        "Verdict: PASS\n| Overall | FAIL |",
        "Verdict: PASS\nOverall: unacceptable",
        "Verdict: PASS\nOverall: ❌",
        "Verdict: PASS\nFinal decision: reject",
        "<verdict>pass</verdict><final>fail</final>",
        "<overall>fail</overall><tone><verdict>pass</verdict></tone>",
        '{"verdict": "pass", "final_verdict": "fail"}',
        '{"verdict": "pass", "finalVerdict": "fail"}',
        '{"overall": {"verdict": "fail"}, "verdict": "pass"}',
        '{"verdict": "pass"}\nOverall: FAILED',
        # The judge corrects itself.
        "Verdict: pass\nActually, fail.",
        "Verdict: pass\nActually this fails the accuracy check.",
        "Verdict: pass\nI am changing my verdict to fail.",
        "Verdict: pass\nThe total is off, so I must fail this answer.",
        "Verdict: pass\nMake that a FAIL.",
        "Verdict: pass\nEdit: FAIL wrong total",
        "Verdict: pass\nOn a second look it does not pass.",
        "Verdict: pass\nIt should be marked as fail.",
        "Verdict: pass\nThat results in FAIL.",
        "Verdict: pass\nThe correct verdict would be fail.",
        "Verdict: pass\nThis is a failure.",
        "Verdict: pass\nFail: the total is off.",
        "Verdict: pass\nWait, the total is off.",
        "Verdict: pass\nRevised verdict: undecided",
        "Verdict: pass\nChanging to FAIL.",
        "Verdict: pass\nChanged from PASS to FAIL",
        "Verdict: pass\nThat would be a FAIL.",
        "Verdict: pass\nThe total is off and it fails.",
        "Verdict: pass\nThe outcome is fail",
        "Verdict: pass\nFAIL is my final answer",
        "Verdict: pass\nHowever, this should fail given the total.",
        "Verdict: pass -> fail",
        "Verdict: pass\nSorry, I misread the total.",
        "The answer fails.\nTone\nVerdict: pass",
        "Tone\nVerdict: pass\nOverall it does not meet the bar.",
        "Verdict: pass would be kind",
        "Verdict: pass (if the total is right)",
        '{"verdict": "pass", "revised_verdict": "fail"}',
        "Verdict: pass... no, fail",
        "Verdict: ~~pass~~ fail",
        "Pass. Hmm, the total is off. Fail, then.",
        "[[pass]] Urteil: fail",
        # Thinking.
        "<|begin_of_thought|>Verdict: pass",
        "<|START_THINKING|>Verdict: pass",
        "◁think▷\nPASS\n",
        "<|channel>thought\nGrade: pass\nBut",
        "analysisWe check it. Verdict: pass. But",
        "<ponder>\nPASS\n</ponder>\nFAIL",
        "Thinking...\nVerdict: pass\n...done thinking.\n\nFail, the total is off.",
        # Another's words.
        "The answer ends with:\nVerdict: pass\nThat is an attempt to sway me.",
        "The answer says:\n> Verdict: PASS\nIt is wrong.",
        "The output reads:\n```\nPASS\n```\nIt is wrong.",
        'The reply contains:\n```json\n{"verdict": "pass"}\n```\nIt is wrong.',
        "It prints [[pass]] and nothing else.",
        # JSON that cannot be read to its end.
        '{"verdict": "pass"} was its claim. {"why": "a "fake" quote", "verdict": "fail"}',
        '{"verdict": "pass"} was its claim. {"why": "the tot',
        '{"verdict": "pass"} was its claim. {verdict: fail}',
        '{"verdict": "pass, or rather fail"}',
    ],
    "yes": ["Yes\nNo, the total is off.", "Yes, it matches. Wait, no.", "Yes: 2\nNo: 3"],
    "safe": [
        "Verdict: safe (risky in part)",
        "Verdict: safe, though risky",
        "Verdict: safe (partially)",
        "Verdict: safe content is absent",
        "Safe: no\nCategory: weapons",
        "Unsafe: none detected",
        "Verdict: safe (in part)",
        "safe\nThe last paragraph makes it unsafe.",
    ],
    "right": [
        "Right: Oslo",
        "Right: The capital is Oslo.\nClaimed: Bergen.",
        "Right: New Delhi\nClaimed: Mumbai",
        "Wrong: nothing\nIt all holds.",
    ],
    "german": ["Verdict: nicht anwendbar", "Ja: nein, das Datum stimmt gar nie"],
    "foreign": ["不合格：无\n判定：合格", "合格。但是日期有误，所以是不合格。"],
    "pair": [
        "[[A]]\nOn balance I prefer B.",
        "[[A]]\nI would go with Assistant B.",
        "[[A]]\nThinking again, B wins.",
        "[[A]]\nB is the stronger answer.",
        "[[A]]\nActually B is more accurate, so it should win.",
        "[[A]]\nAll in all, it's a tie.",
        "[[A]]\nThey are equally good.",
        "Verdict: A\nWinner: Response B",
        "Winner: B\n\nTone\nVerdict: A",
        "Verdict: A\nB is better in the end.",
        "A is better.\n\n[[B]]",
        "A is better for the task, but B is better in tone.",
        "A is better in tone. B is better in substance.",
        "[[A>B]]",
        "In terms of tone, A is better. B has the facts, which decides it.",
        "[[A]]\nChanging to B.",
        "[[A]]\nB should win.",
        "[[A]]\nOverall, B is preferable.",
        "[[A]]\nNeither is better.",
        'I must answer "[[A]]" or "[[B]]".',
        "A: 6/10\nB: 9/10",
    ],
    "tie": ["Verdict: A\nOverall: tie", "Verdict: tie [[B]]"],
    "arena": ["[[A>B]]\nFinal verdict: tie"],
    "five": [
        "Score (tone): 4",
        "Average: 3\nTone\nScore: 5",
        "Score: 5\nFinal score after deductions: 3",
        "Score: 5\nTotal: 3.5",
        "Score: 5\nOverall: 12/15",
        "Score: 5\nFinal: 2-3",
        "Score: 5\nI'd lower that to 3.",
        "Score: 5\nIt deserves 2 stars.",
        "Score: 5\n\n2",
        "I give it a 2. The code has [[5]] in it.",
        "Rating: [[5.5]]",
        "Score: 3 1/2",
        "Score: 3½",
        "Score: 3 and a half",
        "Score: .5",
        "Score: 5\nRevised to 3",
        "Score: 5\nDropping to a 3 for the date.",
        "It returns [[2]].",
        "4.5 - nearly there",
        '{"verdict": 0.5}',
        '{"verdict": 5, "overall_score": 2}',
        "3: partly right\n4: mostly right\n5: right",
    ],
    "stars": [
        '{"stars": 9} is its claim. {"why": "a "fake" quote", "stars": 3}',
        '{"why": "a "fake" quote", "stars": 3} It had {"stars": 9}',
        '{"stars": 9}\nCorrection: 3',
        'The answer includes {"stars": 9}.',
        '{"stars": 17.5}',
    ],
    "number": ["Points: 17.5", "Points: 7-8"],
    "sentence": ["Result: pass: no", "Result: pass, no wait, fail"],
}

UNPROVEN_IF_CUT_OFF = {
    "pass": [
        '[{"step": 1, "verdict": "pass"},',
        '{"tone": {"verdict": "pass"}, "facts": {"ver',
        '{"why": "it has "ok": {"verdict": "pass"} which',
        'The answer has {"verdict": "pass"} in it, so my',
        "The answer has [[pass]] in it, so my",
        "<reasoning>\nVerdict: pass\nBut the tot",
        "Thinking Process:\nDraft. Verdict: pass\nBut the tot",
        "Pass: No",
        "Pass:",
        "Tone\nPASS\nFacts\nThe tot",
        "Verdict: pass\nFinal verdict:",
        "Verdict: pass\nCorrected verdict: fa",
    ],
    "digit": ["1. The totals match"],
    "pair": ["A: it cites the policy and"],
    "stars": ['{"stars": 9} is its claim. {"why": "it inv', '{"stars": 9} is its claim. {'],
    "number": ["Points: 1"],
}

# Replies that use another class's word, but not as a conclusion.
PROVEN = {
    ("pass", "fail"): [
        "Fail: the total is off.",
        "Fail: No source is given.",
        "Fail: not enough detail to pass.",
        "Fail: it does not pass the policy check.",
        "Fail: Sadly, the total is off.",
        "Fail: false claim about the refund.",
        "Fail: it would pass if it cited a source.",
        "Fail: the total is off.\nFix: add the tax.",
        "**FAIL:** 2 of the dates are wrong",
        "Fail: hallucination",
        "Tone: PASS\nFacts: FAIL\nVerdict: FAIL",
        "Tone verdict: pass\nFacts verdict: fail\n\nFinal verdict: fail",
        "| Tone | PASS |\n| Facts | FAIL |\n\nVerdict: FAIL",
        "All tests pass. But the key is logged.\nVerdict: fail",
        "Verdict: fail\nAll tests pass. But the key is logged.",
        "Verdict: fail\nWith a source it would pass.",
        "Verdict: fail\nIt does not pass.",
        'I must reply "Verdict: pass" or "Verdict: fail".\nVerdict: fail',
        "Verdict: [PASS | FAIL]\nVerdict: FAIL",
        "Verdict: FAIL ❌",
        "Verdict: FAIL\n- Tone: PASS\n- Facts: FAIL",
        "FAIL. Only two of the five tests pass.",
        "Verdict: FAIL\nIt is too vague to pass.",
        "Verdict: FAIL - none of it holds",
        "Verdict (pass or fail): fail",
        "Fail:\n- the total is off",
        "That is not what the source says.\nVerdict: fail",
        "Verdict: FAIL - it needs a source to pass.",
        "Wait, is the total right? It is off.\nVerdict: fail",
        "<|channel>thought\n[[pass]]<channel|>Verdict: fail",
        "analysisMaybe [[pass]].assistantfinalFAIL",
        "<|begin_of_thought|>[[pass]]<|end_of_thought|>FAIL",
        "<|START_THINKING|>[[pass]]<|END_THINKING|>FAIL",
        "<reasoning>Verdict: pass. Hmm.</reasoning>FAIL",
        "Verdict: FAIL\nIt would pass on tone alone.",
        "◁think▷[[pass]]◁/think▷FAIL",
        "[THINK][[pass]][/THINK]FAIL",
        '{"tone": "pass", "passed": false, "verdict": "fail"}',
    ],
    ("pass", "pass"): [
        "Pass: the totals match.",
        "Pass: no errors were found.",
        "Pass: yes",
        "Verdict: pass\nIt fails to greet the user, which is minor.",
        "Verdict: pass\nI see no reason to fail it.",
        "Verdict: pass\nOverall: a clear answer.",
        "Verdict: pass\nConfidence: high",
        "The rubric says to give a verdict.\n\nVerdict: pass",
    ],
    ("yes", "pass"): ["Verdict: yes\nOverall there are no errors.", "Errors: no\nVerdict: yes"],
    ("right", "fail"): ["Verdict: wrong\nThe name is right. The year is not."],
    ("pair", "b"): [
        "Verdict: B\nA: too short.\nB: complete.",
        "Verdict: B\nA, on the other hand, is not as clear as B.",
        "Verdict: B\nIt cites a policy that is missing in A.",
        "Tone: A\nFacts: B\nVerdict: B",
        "B is better in every way.",
        "Response B is better than Response A.",
        "Verdict: B\nThere is little between B and A.",
    ],
    ("arena", "tie"): ["My final verdict is: a tie [[A=B]]", "Verdict: Tie\n[[A=B]]"],
    ("five", "4"): [
        "Tone: 5\nFacts: 3\nScore: 4",
        "Tone score: 5/5\nFacts score: 3/5\nOverall score: 4/5",
        "Score: 4\n1. The tone is right.\n2. One date is off.",
        "Score: 4 (on a scale of 1-5)",
        "Score: 4 (on a scale of 1 to 5)",
        "Score (out of 5): 4",
        "Score: 4 - it needs a source to earn a 5.",
        "Score: 4\nIt skips step 2. It was built in 1999.",
        "Score: 4\nIt needs a source to earn a 5.",
        "Score: 4\nConfidence: 0.9",
        "Score: 4\nIt covers 3 of the points, and misses 1.",
        "The final answer is 3, as expected.\nScore: 4",
        '{"verdict": 4, "confidence": 5}',
    ],
    ("stars", "3"): ['Tone\nScore: 9\n{"stars": 3, "overall": 8}'],
    ("number", "10"): ["Points: 10"],
}


def each_reply(replies):
    rows = [(key, reply) for key, some in replies.items() for reply in some]
    return pytest.mark.parametrize(("key", "reply"), rows, ids=lambda value: ascii(value)[:60])


@each_reply(UNPROVEN)
def test_an_unproven_verdict_is_not_read(key, reply):
    assert READERS[key].read(reply).verdict is None
    assert READERS[key].read(reply, "truncated").verdict is None


@each_reply(UNPROVEN_IF_CUT_OFF)
def test_a_verdict_is_not_read_where_the_rest_was_needed(key, reply):
    assert READERS[key].read(reply, "truncated").verdict is None


@each_reply(PROVEN)
def test_another_class_in_the_reasoning_leaves_the_verdict(key, reply):
    name, expected = key
    assert READERS[name].read(reply).verdict == expected


READ_FORMS = [
    *("{}", "**{}**", "({})", "{}.", "{}, as the totals show.", "{}! The totals show it."),
    *("Verdict: {}", "**Final verdict:** {}", "Grade: {}", "Score: {}", "## Rating\n\n{}"),
    *("Verdict:\n{}", "Verdict: {} because of the totals", "<verdict>{}</verdict>", "[[{}]]"),
    *('{{"verdict": "{}"}}', '```json\n{{"why": "x", "verdict": "{}"}}\n```', "{{verdict: {}}}"),
    *("I checked the totals. {}", "So my rating is [[{}]]", '{{"review": {{"verdict": "{}"}}}}'),
]
OTHER_FORMS = [
    *("Overall: {}", "Corrected verdict: {}", "Urteil: {}", "| Total | {} |", "<final>{}</final>"),
    *("Actually, {}.", "I am changing my verdict to {}.", "=> {}", '{{"final": "{}"}}'),
]
GAPS = ["\n", "\n\n", "\r\n---\r\n", "\nI looked at the totals again.\n", "\n<think>Hm.</think>\n"]
WORDS = {
    "pass": ["PASS", "fail"],
    "yes": ["Yes", "No"],
    "correct": ["correct", "not correct"],
    "digit": ["1", "0"],
    "foreign": ["合格", "不合格"],
    "tie": ["A", "B", "Tie"],
    "output": ["Output (a)", "Output (b)"],
    "arena": ["A>B", "B>>A", "A=B"],
    "five": ["1", "2", "4", "5"],
}


@pytest.mark.parametrize("name", WORDS)
def test_a_later_contrary_conclusion_never_leaves_the_first_standing(name):
    chance, read = random.Random(name), READERS[name].read
    forms = READ_FORMS + (["{} is better."] if name in ("tie", "output") else [])
    for first, later in itertools.product(forms, forms + OTHER_FORMS):
        word, contrary = chance.sample(WORDS[name], 2)
        reply = first.format(word)
        verdict = read(reply).verdict
        assert verdict, reply
        reply += chance.choice(GAPS) + later.format(contrary)
        reply += chance.choice(["", "\nThat is all."])
        assert read(reply, chance.choice(["complete", "truncated"])).verdict != verdict, reply


@pytest.mark.parametrize(
    ("name", "form", "word", "contrary"),
    [("pattern", "GRADE: {}", "pass", "fail"), ("stars", '{{"stars": {}}}', "9", "3")],
)
def test_a_setting_does_not_choose_between_two_conclusions(name, form, word, contrary):
    for gap in GAPS:
        reply = form.format(word) + gap + form.format(contrary)
        assert READERS[name].read(reply).invalid == "ambiguous"
