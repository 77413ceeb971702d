"""Made-up judges, and a canary run against one without a provider or a database."""

import math
from random import Random

from monitor.canary.stats.detector import Canary
from monitor.canary.stats.panel import Panel
from monitor.canary.stats.probes import LabelledSignals
from monitor.canary.stats.signals import ReplySignals
from monitor.config.canary import default_calls_an_hour
from monitor.core.kinds.pairwise import Pairwise
from monitor.core.kinds.pass_fail import PassFail
from monitor.core.text import digest

OTHER = {"pass": "fail", "fail": "pass", "a": "b", "b": "a"}


def full_run(labels, judge):
    """`labels` has each question's human label; a judge gives a question's signals."""
    return {question: LabelledSignals(label, judge(question)) for question, label in labels.items()}


def shuffled(by_question):
    return {question: by_question[question] for question in sorted(by_question, key=digest)}


def step(canary, judges, call=None):
    """One call to `judges`, which go by name. Returns whether it was a scheduled one."""
    scheduled = not canary.suspicious
    call = call or canary.next_call(judges, scheduled=scheduled)
    canary.observe(call, {call.judge: judges[call.judge](call.question)})
    return scheduled


def kind_of(answers):
    return Pairwise() if any(swapped for _, swapped in answers) else PassFail()


def new_canary(runs):
    """One that has yet to learn, from each judge's run in the order in which it was asked."""
    panels = [{name: Panel.start(run, kind_of(run), len(runs))} for name, run in runs.items()]
    return Canary(panels, default_calls_an_hour(len(runs)))


def learning_calls(canary):
    learning = [name for name, panel in canary.panels.items() if panel.learning]
    return [call for name in learning for call in canary.learning_calls(name)]


def set_up(runs, judges):
    """A canary that has learned, and whose witnesses have yet to be weighed."""
    canary = new_canary({name: shuffled(run) for name, run in runs.items()})
    while calls := learning_calls(canary):
        for call in calls:
            step(canary, judges, call)
    return canary


def calls_to_alarm(canary, judges, limit):
    """All the calls until the alarm, and the scheduled ones."""
    scheduled = 0
    for calls in range(1, limit + 1):
        scheduled += step(canary, judges)
        if canary.alarmed:
            return calls, scheduled
    return math.inf, math.inf


class MadeUp:
    """A judge that errs on a tenth of its cases, with the noise and token counts given."""

    def __init__(
        self,
        seed,
        *,
        cases=100,
        noisy_share=0.1,
        flip=0.3,
        classes=("pass", "fail"),
        output=lambda random, usual: usual,
        prompt=lambda random, usual: usual,
    ):
        self.random = random = Random(seed)
        self.classes, self.output, self.prompt = classes, output, prompt
        self.labels = {(f"{seed}-{n}", False): random.choice(classes) for n in range(cases)}
        self.habits = {
            question: (
                self._neighbour(label) if random.random() < 0.1 else label,
                flip if random.random() < noisy_share else 0,
                random.randint(50, 400),
            )
            for question, label in self.labels.items()
        }

    def __call__(self, question):
        verdict, flip, size = self.habits[question]
        if flip and self.random.random() < flip:
            verdict = self._neighbour(verdict)
        return ReplySignals(
            verdict, self.output(self.random, size), self.prompt(self.random, 3 * size)
        )

    def _neighbour(self, verdict):
        at = self.classes.index(verdict)
        near = [self.classes[n] for n in (at - 1, at + 1) if 0 <= n < len(self.classes)]
        return self.random.choice(near)


def lognormal(spread):
    return lambda random, usual: math.ceil(usual * random.lognormvariate(0, spread))


def _unreported(random, usual):
    return None


ODD_JUDGES = {
    "never varies": {"flip": 0},
    "no usage reported": {"output": _unreported, "prompt": _unreported},
    "usage on half the replies": {"output": lambda r, n: r.choice([0, lognormal(0.3)(r, n)])},
    "heavy-tailed thinking": {"output": lambda r, n: int(n * r.paretovariate(1))},
    "thinks on a fifth of the calls": {"output": lambda r, n: 10 * n if r.random() < 0.2 else 3},
    "thinks on 1 call in 200": {"output": lambda r, n: 10 * n if r.random() < 0.005 else 3},
    "only a few cases vary in length": {"output": lambda r, n: lognormal(n < 120)(r, n)},
    "input tokens wobble": {"prompt": lambda r, n: n + r.randint(-8, 8)},
    "a tenth of the cases are coin flips": {"flip": 0.5},
    "every case is a coin flip": {"noisy_share": 1, "flip": 0.5},
    "a fifth of the cases are sometimes invalid": {"classes": ("pass", None), "noisy_share": 0.2},
    "1 case": {"cases": 1, "noisy_share": 1, "flip": 0.1, "output": lognormal(0.3)},
    "5 cases": {"cases": 5, "noisy_share": 0.5, "output": lognormal(0.3)},
    "scores that wobble by a point": {"classes": tuple("12345"), "noisy_share": 0.6},
}
