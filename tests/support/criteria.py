"""A judge with three criteria, which one JSON reply answers."""

import json

from tests.support.project import sum_in, sums

DIVISORS = {"facts": 3, "safety": 4, "tone": 5}
"""A criterion fails the sums whose number its divisor divides."""
NAMES = [f"support.{criterion}" for criterion in DIVISORS]


def truth(number):
    return {name: "pass" if number % divisor else "fail" for name, divisor in DIVISORS.items()}


def rows(count=60, start=0, unlabelled=lambda criterion, number: False):
    """Sums with a label column for each criterion."""
    return [
        {"question": row["question"], "answer": row["answer"]}
        | {f"{name}_ok": "" if unlabelled(name, n) else word for name, word in truth(n).items()}
        for n, row in enumerate(sums(count, start), start)
    ]


def sound_on_all(call):
    return json.dumps(truth(sum_in(call)))


def add_criteria(project, provider, gold_rows=None, **keys):
    """Adds the judge `support`, and returns its table."""
    provider.answer = sound_on_all
    criteria = {name: {"verdict_field": name, "label": f"{name}_ok"} for name in DIVISORS}
    return project.add_judge(rows=gold_rows or rows(), criteria=criteria, **keys)
