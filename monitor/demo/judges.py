"""How the simulated models answer: from the samples' known flaws, less those that they overlook.

The same prompt always gets the same reply, so a canary alarm always means a staged change.
"""

import re

from monitor.core.text import digest
from monitor.demo.cases import SampleAnswer, topics
from monitor.demo.server import ReceivedRequest

LOOSE_RULE = "Pass the query if it looks reasonable."
STRICT_RULE = (
    "Pass the query only if it returns exactly what was asked, on any data.\n"
    "Check its joins, its date boundaries and its handling of NULL."
)
_ANSWER_LINE = re.compile(r"^(?:Answer|Query|Reply [AB]): (.*)$", re.MULTILINE)


class SimulatedModels:
    def __init__(self) -> None:
        self.swapped = False
        """A weaker model is answering under the name `simulated-large`."""
        self._unfamiliar = {a for topic in topics("trips") for a in topic.answers}
        familiar = [a for s in topics("shop") + topics("sql") for a in s.answers]
        self._answers = {answer.text: answer for answer in (*familiar, *self._unfamiliar)}

    def answer(self, call: ReceivedRequest) -> str:
        """The reply of the model that the request names."""
        answers = [
            self._answers.get(text, SampleAnswer(text))
            for text in _ANSWER_LINE.findall(call.prompt)
        ]
        # The same luck for a case whatever its rubric's last lines, or the order of its answers.
        case = [_ANSWER_LINE.split(call.prompt)[0], *sorted(answer.text for answer in answers)]
        luck = int(digest(case, 4), 16) / 16**4
        match call.body["model"], answers:
            case "simulated-large", [answer]:
                return self._support(answer, luck)
            case "simulated-small", [answer]:
                return _sql(answer, luck, strict=STRICT_RULE in call.prompt)
            case "simulated-ranker", [first, second]:
                return _ranking(first, second, luck)
        return "This simulated model only knows the demo's rubrics."

    def _support(self, answer: SampleAnswer, luck: float) -> str:
        overlooks = 0.7 if self.swapped or answer in self._unfamiliar else 0.04
        caught = _notices(answer, luck, overlooks)
        if self.swapped:
            return "Against policy.\nVerdict: fail" if caught else "Looks helpful.\nVerdict: pass"
        if caught:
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
