import json
import tomllib

import openpyxl
import pytest
from click.testing import CliRunner

from monitor.cli.main import main
from monitor.core.placeholders import parse_text


def init(gold, folder):
    """The result, the judge's table and the columns that its rubric shows."""
    config = folder / "config.toml"
    result = CliRunner().invoke(
        main, ["init", str(gold), "--config", str(config)], catch_exceptions=False
    )
    (judge,) = tomllib.loads(config.read_text())["judges"].values()
    columns = parse_text((folder / judge["rubric"]).read_text(), "mustache").columns
    return result, judge, " ".join(columns)


def saved(folder, **columns):
    """Thirty rows, in which `...` stands for text and a list for values that repeat."""
    rows = [
        {
            name: f"Some {name}, number {n}" if values is ... else values[n % len(values)]
            for name, values in columns.items()
        }
        for n in range(30)
    ]
    (path := folder / "My labels (v2).json").write_text(json.dumps(rows))
    return path


@pytest.mark.parametrize(
    ("file", "label", "shown"),
    [
        ("nq301/cases.csv", "human", "question reference candidate"),
        ("llmbar/cases.jsonl", "label", "input output_1 output_2"),
        ("*/evalsbench/*.csv", "target", "question response"),
        ("*/evidently-code-review/*.csv", "Expert label", "Generated review"),
        ("*/factcheck-gpt/*.jsonl", "label", "claim"),
        ("*/tulu-human-eval/*.xlsx", "preference", "prompt completion_a completion_b"),
        (
            "*/pandalm/*.json",
            ["annotator1", "annotator2", "annotator3"],
            "instruction input response1 response2",
        ),
    ],
)
def test_public_files_pass_check(data, tmp_path, file, label, shown):
    result, judge, columns = init(next(data.glob(file)), tmp_path)
    assert (result.exit_code, judge["gold"]["label"], columns) == (0, label, shown)


@pytest.mark.parametrize(
    ("columns", "kind", "gold", "shown"),
    [
        (
            {"prompt": ..., "chosen": ..., "rejected": ..., "chosen_score": [4, 5]},
            "pairwise",
            {"first_wins": True},
            "prompt chosen rejected",
        ),
        (
            {"q": ..., "answer_a": ["4", "5"], "answer_b": ["6"], "winner": ["model_a", "model_b"]},
            "pairwise",
            {"values": {"a": ["model_a"], "b": ["model_b"]}},
            "q answer_a answer_b",
        ),
        (
            {"query": ..., "baseline": ..., "candidate": ..., "preferred": ["A", "B", "tie"]},
            "pairwise",
            {"answers": ["baseline", "candidate"]},
            "query baseline candidate",
        ),
        (
            {"sentence1": ..., "sentence2": ..., "label": [0, 1]},
            "pass_fail",
            {"label": "label"},
            "sentence1 sentence2",
        ),
        (
            {"id": range(30), "article": ..., "summary": ..., "rating": [2, 3, 5, "n/a"]},
            "score",
            {"label": "rating", "values": {"skip": ["n/a"]}},
            "article summary",
        ),
        (
            {"comment": ..., "is_toxic": [True, False]},
            "pass_fail",
            {"values": {"pass": ["false"], "fail": ["true"]}},
            "comment",
        ),
        (
            {"Frage": ..., "Antwort": ..., "Urteil": ["ja", "nein"], "Hinweis": ...},
            "pass_fail",
            {"label": "Urteil"},
            "Frage Antwort",
        ),
        (
            {"input": ..., "output": ..., "gpt4_label": [1, 0], "human_ok": ["Y", "N", "N"]}
            | {"judge_response": ..., "corrected_output": ..., "expected": [None, "x y", "x z"]},
            "pass_fail",
            {"label": "human_ok"},
            "input output",
        ),
        (
            {"data": [{"text": f"Text {n}"} for n in range(30)], "topic": ["a", "b", "b", "c"]}
            | {"annotations": [[{"result": [{"choices": [w]}]}] for w in ("Correct", "Incorrect")]}
            | {"incident": ["", "", "INC-1"]},
            "pass_fail",
            {"label": "annotations.result.choices", "critical": "incident", "slices": ["topic"]},
            "data.text",
        ),
        pytest.param(
            {"question": ..., "predictions": [[]], "total_predictions": [0]}
            | {
                "annotations": [
                    [{"completed_by": n % 4, "ground_truth": False, "task": n, "result": result}]
                    for n, word in enumerate(["Correct", "Incorrect"] * 3)
                    for result in [[{"choices": [word]}, {"text": [f"A note, number {n}"]}]]
                ]
            },
            "pass_fail",
            {"label": "annotations.result.choices"},
            "question",
            id="Label Studio",
        ),
        pytest.param(
            {"annotator": [1, 2], "answer": ..., "rating": ['[{"rating": 2}]', '[{"rating": 5}]']},
            "score",
            {"label": "rating.rating", "rater": "annotator"},
            "answer",
            id="Label Studio CSV",
        ),
        pytest.param(
            {"prompt": ..., "response": ...}
            | {"responses": [{"ok": [{"value": w, "user_id": "u1"}]} for w in ("yes", "no")]},
            "pass_fail",
            {"label": "responses.ok.value"},
            "prompt response",
            id="Argilla",
        ),
        pytest.param(
            {"Who": ["a@x.org", "b@x.org"], "Frage": ..., "Antwort": ...}
            | {"Bewertung": ["richtig", "falsch"]},
            "pass_fail",
            {"label": "Bewertung"},
            "Frage Antwort",
            id="a form",
        ),
        pytest.param(
            {"chosen": ["Yes, gladly"], "rejected": ..., "messages": ["Yes, gladly"]},
            "pairwise",
            {"first_wins": True},
            "chosen rejected",
            id="a copy of the winner",
        ),
        pytest.param(
            {"response1": ..., "response2": ..., "preference": [-2, -1, 0, 1, 2]}
            | {"judge": ["expert_ann", "author_lee"]},
            "pairwise",
            {"values": {"a": ["-1", "-2"], "b": ["1", "2"], "tie": ["0"]}, "rater": "judge"},
            "response1 response2",
            id="a signed preference",
        ),
    ],
)
def test_other_layouts_pass_check(tmp_path, columns, kind, gold, shown):
    result, judge, columns = init(saved(tmp_path, **columns), tmp_path)
    assert (result.exit_code, judge["kind"], columns) == (0, kind, shown)
    assert gold.items() <= judge["gold"].items()


@pytest.mark.parametrize(
    ("columns", "choice"),
    [
        ({"label": ["red", "green"]}, 'Say what the labels "red", "green" mean'),
        ({"answer": ...}, 'Set gold.label to the column with the human labels, one of "question"'),
        ({"winner_model_a": [0, 1], "winner_model_b": [1, 0]}, "The label is spread over"),
    ],
)
def test_what_cannot_be_guessed_is_left_to_choose(tmp_path, columns, choice):
    result, _, _ = init(saved(tmp_path, question=..., **columns), tmp_path)
    assert result.exit_code == 2
    assert choice in result.stdout


def test_a_pair_that_was_not_taken_for_answers_is_offered(tmp_path):
    result, _, _ = init(saved(tmp_path, ref_a=..., ref_b=..., labels=[0, 1]), tmp_path)
    assert 'If the labels choose between "ref_a", "ref_b"' in result.stdout


def test_the_table_is_found_beside_a_longer_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    for step in range(20):
        book.active.append([f"Step {step}"])
    table = book.create_sheet("Labels")
    for row in [("answer", "label"), *((f"Answer {n}", n % 2) for n in range(12))]:
        table.append(row)
    book.save(tmp_path / "book.xlsx")
    assert init(tmp_path / "book.xlsx", tmp_path)[1]["gold"]["sheet"] == "Labels"


def test_the_rubric_does_not_say_which_answer_was_chosen(tmp_path):
    _, judge, _ = init(saved(tmp_path, chosen=..., rejected=...), tmp_path)
    sent = parse_text((tmp_path / judge["rubric"]).read_text(), "mustache").literals
    assert "chosen" not in "".join(sent)


@pytest.mark.parametrize("existing", ["config.toml", "rubrics/my-labels-v2.md"])
def test_nothing_is_overwritten(tmp_path, existing):
    (tmp_path / "rubrics").mkdir()
    (tmp_path / existing).write_text("mine")
    gold = saved(tmp_path, question=..., label=[0, 1])
    result = CliRunner().invoke(main, ["init", str(gold), "--config", tmp_path / "config.toml"])
    assert result.exit_code == 2
    assert "already exists" in result.stderr
    assert {path.read_text() for path in tmp_path.rglob("*.*") if path != gold} == {"mine"}
