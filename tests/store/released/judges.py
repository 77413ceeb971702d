"""The made-up judges of the recordings: their cases, their rubrics and the model behind them.

The test carries on where a recording stopped, so what the model says to a case must not change.
"""

import re
from itertools import count

from tests.support.project import sum_in
from tests.support.provider import Answer

PROVIDER_URL = "http://provider.invalid"
"""Part of every version hash, so it cannot hold a free port. `through` leads it to loopback."""

RUBRIC = "Is this right?\nQuestion: {{question}}\nAnswer: {{answer}}\nSay PASS or FAIL."
PAIR_RUBRIC = "Which is right?\nQuestion: {{question}}\nA: {{first}}\nB: {{second}}\nSay A or B."
SCORE_RUBRIC = "Score this from 1 to 5.\nQuestion: {{question}}\nAnswer: {{answer}}"
STRICT = "\nBe strict."


def through(provider):
    """The environment that sends calls for `PROVIDER_URL` to this loopback provider."""
    return {"http_proxy": provider.url, "no_proxy": ""}


def sum_row(n):
    return {
        "question": f"What is {n} + 1?",
        "answer": f"{n + 1 if n % 3 else n + 2}, voilà ✓",
        "label": "pass" if n % 3 else "fail",
        "incident": "yes" if n % 12 == 0 else "",
        "topic": "odd" if n % 2 else "even",
    }


def pair_row(n):
    first, second = (n + 1, n + 2) if n % 2 else (n + 2, n + 1)
    label = "A" if n % 2 else "B"
    return {"question": f"What is {n} + 1?", "first": first, "second": second, "label": label}


def score_row(n):
    return {"question": f"What is {n} + 1?", "answer": f"about {n}", "label": n % 5 + 1}


class Model:
    """Gives a prompt the same verdict each time, but numbers its replies to tell them apart."""

    def __init__(self, first_number):
        self._numbers = count(first_number)

    def __call__(self, call):
        if "What is" not in call.prompt:  # Traffic, where replies repeat word for word.
            return "PASS" if "Answer: right" in call.prompt else "FAIL"
        n, opening = sum_in(call), f"Reply {next(self._numbers):05}, it's a “sum”."
        if n == 7:
            return f"{opening}\nI would rather not say."
        if n == 11:
            return Answer(f"{opening}\nOn the one hand", stop="max_tokens")
        return Answer(f"{opening}\n{_verdict(call.prompt, n)}", fingerprint=f"fp_{n % 2}")


def _verdict(prompt, n):
    if prompt.startswith("Which"):
        first_is_right = int(re.search(r"A: (\d+)", prompt)[1]) == n + 1
        return "Verdict: A" if first_is_right or n % 8 == 0 else "Verdict: B"
    if prompt.startswith("Score"):
        return f"Score: {3 if n % 6 == 0 else n % 5 + 1}"
    mistakes = (4, 10, 24) if STRICT in prompt else (3, 6, 10, 24)
    passes = bool(n % 3) != (n in mistakes)
    return "Verdict: PASS" if passes else "Verdict: FAIL"
