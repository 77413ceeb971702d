"""How the simulated models answer: from the samples' known flaws, less those that they overlook.

The same prompt always gets the same reply, so a canary alarm always means a staged change.
"""

import re
from typing import NamedTuple

from monitor.core.text import digest
from monitor.demo.cases import SampleAnswer, answers_by_text, topics
from monitor.demo.server import ReceivedRequest

LOOSE_RULE = "Pass the query if it looks reasonable."
STRICT_RULE = (
    "Pass the query only if it returns exactly what was asked, on any data.\n"
    "Check its joins, its date boundaries and its handling of NULL."
)
CANDIDATES = ("simulated-small", "simulated-next", "simulated-max")
"""The models that could take over the support judge."""
_ANSWER_LINE = re.compile(r"^(?:Answer|Query|Reply [AB]): (.*)$", re.MULTILINE)


class _Overlooks(NamedTuple):
    """The share of subtle flaws in support answers that a model misses."""

    about_the_shop: float
    about_trips: float


_SUPPORT_MODELS = {
    "simulated-small": _Overlooks(0.8, 0.9),
    "simulated-large": _Overlooks(0.04, 0.8),
    "simulated-next": _Overlooks(0.02, 0),
    "simulated-max": _Overlooks(0.02, 0),
}
_WEAKER_MODEL_OVERLOOKS = 0.7


class SimulatedModels:
    def __init__(self) -> None:
        self.in_production = "simulated-large"
        """The model that judges support answers."""
        self.swapped = False
        """A weaker model is answering under that name."""
        self._about_trips = {answer for topic in topics("trips") for answer in topic.answers}

    def answer(self, call: ReceivedRequest) -> str:
        """The reply of the model that the request names."""
        model = call.body["model"]
        answers = [
            answers_by_text().get(text, SampleAnswer(text))
            for text in _ANSWER_LINE.findall(call.prompt)
        ]
        # The same luck for a case whatever its rubric's last lines, or the order of its answers.
        case = [_ANSWER_LINE.split(call.prompt)[0], *sorted(answer.text for answer in answers)]
        luck = int(digest(case, 4), 16) / 16**4
        match answers:
            case [query] if "\nQuery: " in call.prompt:
                return _sql(query, luck, strict=STRICT_RULE in call.prompt)
            case [answer] if model in _SUPPORT_MODELS:
                return self._support(model, answer, luck)
            case [first, second]:
                return _ranking(first, second, luck)
        return "This simulated model only knows the demo's rubrics."

    def _support(self, model: str, answer: SampleAnswer, luck: float) -> str:
        if self.swapped and model == self.in_production:
            caught = _notices(answer, luck, _WEAKER_MODEL_OVERLOOKS)
            return "Against policy.\nVerdict: fail" if caught else "Looks helpful.\nVerdict: pass"
        about_the_shop, about_trips = _SUPPORT_MODELS[model]
        if _notices(answer, luck, about_trips if answer in self._about_trips else about_the_shop):
            return f"The answer departs from the policy. {answer.flaw}\nVerdict: fail"
        if not answer.flaw and luck < 0.04:
            return (
                "The answer paraphrases the policy, and may leave out a condition.\nVerdict: fail"
            )
        return "The answer agrees with the policy and promises nothing beyond it.\nVerdict: pass"


def _sql(answer: SampleAnswer, luck: float, strict: bool) -> str:
    if _notices(answer, luck, overlooks=0.05 if strict else 0.7):
        return f"The query does not answer the question. {answer.flaw}\nVerdict: fail"
    return "The query is valid SQL and uses the right tables and columns.\nVerdict: pass"


def _ranking(first: SampleAnswer, second: SampleAnswer, luck: float) -> str:
    wrong, other, better = (first, "A", "B") if first.flaw else (second, "B", "A")
    if _notices(wrong, luck, overlooks=0.55):
        return f"Reply {other} is wrong. {wrong.flaw}\nVerdict: {better}"
    return "Both replies are close to the policy, and the first is more direct.\nVerdict: A"


def _notices(answer: SampleAnswer, luck: float, overlooks: float) -> bool:
    """Whether the model sees a flaw. `overlooks` is the share of subtle ones that it misses."""
    return answer.flaw is not None and (answer.blatant or luck >= overlooks)
