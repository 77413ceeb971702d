"""Real judges' recorded replies and real human labels, from the provider to the gauges."""

import csv
import json

import pytest

from tests.support.project import Project, sum_in, sums
from tests.support.provider import Answer, LoopbackProvider

PROTOCOLS = ("anthropic", "openai")
PAIR = (
    "Instruction: {{input}}\nOutput (a): {{output_1}}\nOutput (b): {{output_2}}\nWhich is better?"
)
ANSWER = "Question: {{question}}\nAnswer: {{reference}}\nCandidate: {{candidate}}\nIs it correct?"
PATTERNS = {"short": r"Output \((a|b)\)", "reasoning": r"Output \((a|b)\) is better"}
GAUGES = {
    "kappa": "judge_kappa",
    "false_positive_rate": "judge_false_positive_ratio",
    "false_negative_rate": "judge_false_negative_ratio",
    "flip_rate": "judge_flip_ratio",
    "invalid_rate": "judge_invalid_ratio",
}
LLMBAR = [
    ("gpt-4-0613.short", "Natural", 0.9100, 5 / 100, 0),
    ("gpt-4-0613.reasoning", "Natural", 0.8900, 9 / 100, 0),
    ("gpt-3.5-turbo-0301.short", "Natural", 0.6800, 22 / 100, 0),
    ("gpt-3.5-turbo-0301.reasoning", "Natural", 0.6400, 26 / 100, 0),
    ("gpt-3.5-turbo-0613.short", "Natural", 0.6300, 29 / 100, 0),
    ("gpt-3.5-turbo-0613.reasoning", "Natural", 0.4826, 35 / 99, 1 / 200),
    ("gpt-4-0613.short", "all", 0.6897, 30 / 419, 0),
    ("gpt-3.5-turbo-0301.short", "all", -0.0382, 177 / 419, 0),
    ("gpt-3.5-turbo-0613.short", "all", -0.2005, 143 / 419, 0),
]


def protocols_for(subset):
    """Every model's replies go through both protocols. The larger set adds only figures."""
    return PROTOCOLS[:1] if subset == "all" else PROTOCOLS


def lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def filled(rubric, row):
    return rubric.replace("{{", "{").replace("}}", "}").format(**row)


def add_llmbar(project, data, tape):
    cases = {case["id"]: case for case in lines(data / "llmbar/cases.jsonl")}
    for model, subset, *_ in LLMBAR:
        for line in lines(data / f"llmbar/replies/{model}.jsonl"):
            case = cases[line["id"]]
            if line["swapped"]:
                case = case | {"output_1": case["output_2"], "output_2": case["output_1"]}
            if line["take"] == 1:
                stop = "max_tokens" if line["finish_reason"] == "length" else "end_turn"
                tape[model, filled(PAIR, case)] = Answer(line["reply"], stop)
        for protocol in protocols_for(subset):
            project.add_judge(
                f"{protocol}.{model}.{subset}",
                [case for case in cases.values() if subset in ("all", case["subset"])],
                PAIR,
                {"answers": ["output_1", "output_2"]},
                kind="pairwise",
                provider=protocol,
                model=model,
                verdict_pattern=PATTERNS[model.rpartition(".")[2]],
            )


def add_nq301(project, data, tape):
    path = data / "nq301/cases.csv"
    with path.open(encoding="utf-8", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    for line in lines(data / "nq301/replies/gpt-4.jsonl"):
        tape.setdefault(("gpt-4", filled(ANSWER, rows[line["id"]])), line["reply"])
    for protocol in PROTOCOLS:
        project.add_judge(
            f"{protocol}.nq301",
            rubric=ANSWER,
            gold={"path": str(path), "label": "human"},
            provider=protocol,
            model="gpt-4",
            verdicts={"pass": "Yes", "fail": "No"},
            verdict_pattern=r"^(Yes|No)\b",
        )


@pytest.fixture(scope="module")
def replayed(data, tmp_path_factory):
    """A daemon whose provider knows a reply only by its model and its exact prompt."""
    tape = {}
    with (
        LoopbackProvider(lambda call: tape[call.body["model"], call.prompt]) as provider,
        Project(tmp_path_factory.mktemp("replayed"), provider.url) as project,
    ):
        add_llmbar(project, data, tape)
        add_nq301(project, data, tape)
        yield project.serve()


def assert_figures(daemon, judge, **expected):
    """In the API and on /metrics alike. A figure that is not named must be absent from both."""
    assert daemon.settled(judge)["state"] == "complete"
    run = daemon.judge(judge)["last_run"]
    gauges = {s.name: s.value for s in daemon.samples() if s.labels.get("judge") == judge}
    for name, gauge in GAUGES.items():
        if name not in expected:
            assert (run[name], gauges.get(gauge)) == (None, None)
            continue
        assert run[name]["value"] == pytest.approx(expected[name], abs=5e-5)
        exported = [gauges[gauge + suffix] for suffix in ("", "_low", "_high")]
        assert exported == [run[name][part] for part in ("value", "low", "high")]
    return run


@pytest.mark.parametrize(
    ("protocol", "model", "subset", "kappa", "flips", "invalid"),
    [(protocol, *row) for row in LLMBAR for protocol in protocols_for(row[1])],
)
def test_llmbar(replayed, protocol, model, subset, kappa, flips, invalid):
    judge = f"{protocol}.{model}.{subset}"
    run = assert_figures(replayed, judge, kappa=kappa, flip_rate=flips, invalid_rate=invalid)
    assert run["status"] == ("trusted" if model.startswith("gpt-4") else "untrusted")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_nq301(replayed, protocol):
    run = assert_figures(
        replayed,
        f"{protocol}.nq301",
        kappa=0.6869,
        false_positive_rate=86 / 666,
        false_negative_rate=138 / 813,
        invalid_rate=10 / 1489,
    )
    assert (run["cases"], run["calls"]) == (1489, 1489)
    assert run["reasons"] == ["false-positive rate 0.13 is above 0.10"]


def test_judges_whose_figures_can_be_worked_by_hand(project, provider):
    judges = {
        "half": lambda call: "PASS" if "10100101"[sum_in(call)] == "1" else "FAIL",
        "one-class": lambda call: "PASS",
        "always-a": lambda call: "A",
        "perfect": lambda call: "A" if call.prompt.startswith("good") else "B",
    }
    provider.answer = lambda call: judges[call.body["model"]](call)
    labelled = [row | {"label": label} for row, label in zip(sums(8), "10110100", strict=True)]
    project.add_judge("half", labelled, model="half")
    project.add_judge("one-class", [row | {"label": "pass"} for row in sums()], model="one-class")
    pairs = [{"chosen": f"good {n}", "rejected": f"poor {n}"} for n in range(40)]
    gold = {"answers": ["chosen", "rejected"], "first_wins": True}
    for name in ("always-a", "perfect"):
        project.add_judge(
            name, pairs, "{{chosen}} / {{rejected}}", gold, kind="pairwise", model=name
        )
    daemon = project.serve()

    rates = {"false_positive_rate": 0.25, "false_negative_rate": 0.25, "invalid_rate": 0}
    assert_figures(daemon, "half", kappa=0.5, **rates)
    assert_figures(daemon, "always-a", kappa=0, flip_rate=1, invalid_rate=0)
    assert_figures(daemon, "perfect", kappa=1, flip_rate=0, invalid_rate=0)
    run = assert_figures(daemon, "one-class", false_negative_rate=0, invalid_rate=0)
    assert run["status"] == "inconclusive"
