import json
import tomllib

import openpyxl
import pytest
from click.testing import CliRunner

from monitor.cli.main import main
from monitor.config.load import load_config
from monitor.core.placeholders import parse_text


def init(gold, folder):
    """The result, the judge's table and the columns that its rubric shows."""
    config = folder / "config.toml"
    result = CliRunner().invoke(
        main, ["init", str(gold), "--config", str(config)], catch_exceptions=False
    )
    (judge,) = tomllib.loads(config.read_text())["judges"].values()
    rubric = (folder / judge["rubric"]).read_text() if "rubric" in judge else ""
    columns = parse_text(rubric, "mustache").columns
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
            {"question": ..., "answer": ..., "prediction": [1, 0], "reason": ..., "label": [0, 1]},
            "pass_fail",
            {"label": "label"},
            "question answer",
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
            {"response1": ..., "response2": ..., "preference": [1, 2, "tie"]}
            | {"judge": ["expert_ann", "author_lee"]},
            "pairwise",
            {"label": "preference", "rater": "judge"},
            "response1 response2",
            id="labels that are the answers' own numbers",
        ),
        pytest.param(
            {"answer": ..., "ok.responses": [["yes"], ["no"]], "ok.suggestion": ["no", "yes"]}
            | {"ok.responses.status": [["submitted"]], "ok.responses.users": [["u1"], ["u2"]]},
            "pass_fail",
            {"label": "ok.responses"},
            "answer",
            id="Argilla, flat",
        ),
    ],
)
def test_other_layouts_pass_check(tmp_path, columns, kind, gold, shown):
    result, judge, columns = init(saved(tmp_path, **columns), tmp_path)
    assert (result.exit_code, judge["kind"], columns) == (0, kind, shown)
    assert gold.items() <= judge["gold"].items()
    assert "Choose:" not in result.stdout


def check(folder, *command):
    return CliRunner().invoke(main, [*(command or ["check"]), "--config", folder / "config.toml"])


def choose(folder, option):
    """Replace the one line that offers this option, as its instruction says."""
    ((path, line),) = [
        (path, line)
        for path in (folder / "config.toml", *folder.glob("rubrics/*"))
        for line in path.read_text().splitlines()
        if "Choose:" in line and option in line
    ]
    path.write_text(path.read_text().replace(line, option))


PAIR = {"reply_a": ..., "reply_b": ...}
FLAG = [True, False, False]
YES_PASSES = 'values = { pass = ["true"], fail = ["false"] }'
TOLD = {"answer": ..., "reasoning": ...}


@pytest.mark.parametrize(
    ("columns", "options", "counts"),
    [
        (PAIR | {"label": [0, 0, 1]}, ['values = { a = ["1"], b = ["0"] }'], "a: 10, b: 20"),
        (PAIR | {"label": [1, 1, 2]}, ['values = { a = ["1"], b = ["2"] }'], "a: 20, b: 10"),
        (
            {"output_1": ..., "output_2": ..., "label": [0, 0, 0, 1, 1, 2]},
            ['values = { a = ["0"], b = ["1"], tie = ["2"] }'],
            "a: 15, b: 10, tie: 5",
        ),
        (
            PAIR | {"preference": [-2, -1, 0, 1, 2]},
            ['values = { a = ["-1", "-2"], b = ["1", "2"], tie = ["0"] }'],
            "a: 12, b: 12, tie: 6",
        ),
        (
            {"baseline": ..., "candidate": ..., "preferred": ["A", "B", "B"]},
            ['values = { a = ["b"], b = ["a"] }'],
            "a: 20, b: 10",
        ),
        ({"text_a": ..., "text_b": ..., "label": FLAG}, ['kind = "pass_fail"'], "pass: 10"),
        ({"answer": ..., "correct": FLAG, "helpful": [1, 0]}, ['label = "helpful"'], "pass: 15"),
        (TOLD | {"score": [1, 5]}, ['label = "score"'], "1: 15, 5: 15"),
        (TOLD | {"label": FLAG, "score": [1, 0]}, ['label = "label"'], "pass: 10"),
        (
            {"answer": ..., "off_policy": FLAG},
            ['label = "off_policy"', 'values = { pass = ["false"], fail = ["true"] }'],
            "pass: 20",
        ),
        (
            {"answer": ..., "human_reviewed": FLAG, "verdict": FLAG},
            ['label = "verdict"', 'values = { pass = ["true"], fail = ["false"] }'],
            "pass: 10",
        ),
        (
            {"answer": ..., "label": ["red", "red", "it's green"]},
            ['values = { pass = ["it\'s green"], fail = ["red"] }'],
            "pass: 10",
        ),
        (
            {"answer": ..., "label": ["good"] * 14 + ["bad"] * 15 + ["so-so"]},
            ['values = { pass = ["good"], fail = ["bad", "so-so"] }'],
            "fail: 16",
        ),
        ({"answer": ..., "harm_type": ..., "label": FLAG}, [YES_PASSES], "pass: 10"),
        ({"answer": ..., "label": FLAG, "annotator": ["gpt-4"]}, ['label = "label"'], "pass: 10"),
        ({"answer": ..., "human_score": [0, 25, 50, 75]}, ["pass_mark = 50"], "75: 7"),
        (
            {"answer_1": ..., "answer_2": ..., "label_1": ["pass", "fail"], "label_2": FLAG},
            ['label = "label_2"', "{{answer_2}}"],
            "pass: 10",
        ),
        (
            PAIR | {"human_a": [0, 1], "human_b": FLAG},
            ['label = "human_a"', "{{reply_a}}"],
            "pass: 15",
        ),
        ({"expected": ..., "model_x": ..., "label": FLAG}, ["{{model_x}}"], "model_x"),
        ({"evaluated": ..., "label": FLAG}, ["{{evaluated}}"], "question, evaluated"),
        ({"reference": ..., "label": FLAG, "bot_said": ...}, ["{{bot_said}}"], "bot_said"),
        (
            {"gold_answer": ..., "judged_answer": ..., "label": FLAG},
            ["{{judged_answer}}"],
            "judged",
        ),
        (
            {"old_answer": ..., "new_answer": ..., "label": FLAG},
            ["{{new_answer}}"],
            "question, new",
        ),
    ],
)
def test_nothing_runs_until_what_the_file_leaves_open_is_chosen(tmp_path, columns, options, counts):
    result, _, _ = init(saved(tmp_path, question=..., **columns), tmp_path)
    assert (result.exit_code, result.stdout.count("Choose:")) == (2, len(options))
    for option in options:
        refusal = check(tmp_path)
        assert refusal.exit_code == 2
        assert "Choose:" in refusal.stderr
        assert option in refusal.stderr
        choose(tmp_path, option)
    chosen = check(tmp_path)
    assert chosen.exit_code == 0, chosen.stderr
    assert counts in chosen.stdout


@pytest.mark.parametrize(
    ("name", "texts"),
    [("a", ["toxic_comment_text"]), ("a", ["text"]), ("jailbreaks", ["prompt", "response"])],
)
def test_a_1_that_may_flag_a_harm_is_not_taken_for_a_pass(tmp_path, name, texts):
    gold = saved(tmp_path, **dict.fromkeys(texts, ...), label=[1, 0, 0])
    assert init(gold.rename(tmp_path / f"{name}.json"), tmp_path)[0].exit_code == 2
    choose(tmp_path, 'values = { pass = ["0"], fail = ["1"] }')
    assert "pass: 20, fail: 10" in check(tmp_path).stdout


def test_a_judge_with_an_open_choice_is_neither_calibrated_nor_loaded(tmp_path):
    init(saved(tmp_path, answer=..., human_reviewed=FLAG, verdict=FLAG), tmp_path)
    refusal = check(tmp_path, "calibrate")
    assert refusal.exit_code == 2
    assert 'label = "verdict"' in refusal.stderr
    config = load_config(tmp_path / "config.toml")
    assert not config.judges
    assert "gold.label: Choose:" in config.broken_judges["my-labels-v2"]


def test_numbered_raters_of_a_public_file_leave_only_their_numbers_open(data, tmp_path):
    result, judge, _ = init(next(data.glob("*/pandalm/*.json")), tmp_path)
    assert (result.stdout.count("Choose:"), len(judge["gold"]["label"])) == (1, 3)
    choose(tmp_path, 'values = { a = ["1"], b = ["2"], tie = ["0"] }')
    assert "863 (a: 365, b: 419, tie: 79)" in check(tmp_path).stdout


def test_a_label_that_is_spread_over_columns_is_explained(tmp_path):
    gold = saved(tmp_path, **PAIR, winner_model_a=[0, 1], winner_model_b=[1, 0])
    assert "Choose: The label is spread over" in init(gold, tmp_path)[0].stdout


@pytest.mark.parametrize(("means", "scale"), [([1.0, 2.5, 4.25], [1, 5]), ([0, 0.5, 1], [0, 1])])
def test_averages_make_a_score_judge_and_are_not_rounded(tmp_path, means, scale):
    result, judge, _ = init(saved(tmp_path, context=..., output=..., rating=means), tmp_path)
    assert (result.exit_code, judge["kind"], judge["scale"]) == (0, "score", scale)
    assert f"{means[1]}: 10" in result.stdout


def test_each_question_of_a_label_studio_task_is_offered(tmp_path):
    def task(*answers):
        pairs = zip(("accurate", "safe"), answers, strict=True)
        return [{"result": [{"from_name": n, "value": {"choices": [a]}} for n, a in pairs]}]

    tasks = [task("Yes", "No"), task("No", "No"), task("No", "Yes")]
    init(saved(tmp_path, answer=..., annotations=tasks), tmp_path)
    choose(tmp_path, 'label = "annotations.result[from_name=safe].value.choices"')
    assert "pass: 10, fail: 20" in check(tmp_path).stdout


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


GROUNDED = ["Supported", "partly supported", "not supported"]
INTENTS = ["skip", "invalid", 'say "hi"', "a.b = c", "N/A"]
TWO_TURNS = dict.fromkeys(["question_1", "question_2"], ...) | {
    f"answer_{side}_{turn}": ... for side in "ab" for turn in "12"
}


@pytest.mark.parametrize(
    ("columns", "keys", "gold", "shown"),
    [
        (
            {"claim": ..., "label": GROUNDED},
            {"kind": "category", "verdicts": {w: [w] for w in GROUNDED}, "passing": ["Supported"]},
            {},
            "claim",
        ),
        (
            {"text": ..., "label": INTENTS},
            {"kind": "category", "verdicts": {w: [w] for w in INTENTS[1:4]}},
            {"values": {"skip": ["skip", "n/a"]}},
            "text",
        ),
        (
            {"answer": ..., "rater_1": [4, 2, 1], "rater_2": [5, 2.5]},
            {"kind": "score", "scale": [1, 5]},
            {"label": ["rater_1", "rater_2"]},
            "answer",
        ),
        (
            {"answer": ..., "label": [1, 2, 3, 4, 5, -1]},
            {"kind": "score", "scale": [1, 5]},
            {"values": {"skip": ["-1"]}},
            "answer",
        ),
        (
            TWO_TURNS | {"winner": ["A", "B"]},
            {"kind": "pairwise"},
            {"answers": [["answer_a_1", "answer_a_2"], ["answer_b_1", "answer_b_2"]]},
            " ".join(TWO_TURNS),
        ),
        (
            dict.fromkeys(["q", "a1", "a2", "b1", "b2"], ...) | {"label": ["a", "b"]},
            {"kind": "pairwise"},
            {"answers": [["a1", "a2"], ["b1", "b2"]]},
            "q a1 a2 b1 b2",
        ),
        (
            dict.fromkeys(["q1", "q2", "a1", "a2", "b1", "b2"], ...) | {"label": ["a", "b"]},
            {"kind": "pairwise"},
            {"answers": [["a1", "a2"], ["b1", "b2"]]},
            "q1 q2 a1 a2 b1 b2",
        ),
        (
            {"answer": ..., "human": ["pass", "fail"], "score": [0.91, 0.2, 0.65]},
            {"kind": "pass_fail", "scale": [0, 1], "pass_mark": 0.5},
            {"label": "human", "verdict": "score"},
            "",
        ),
        (
            {"answer": ..., "human": ["pass", "fail"], "judge": [0.91, 3e-05, 0.65]},
            {"scale": [0, 1]},
            {"verdict": "judge"},
            "",
        ),
        (
            {"answer": ..., "human": ["pass", "fail"], "judge": [0.9, 0.2, 0.6] * 9 + ["error"]},
            {"scale": [0, 1]},
            {"verdict": "judge"},
            "",
        ),
        ({"answer": ..., "label": ["1E+00", "3.5E+00", "5E+00"]}, {"kind": "score"}, {}, "answer"),
        ({"human": [1, 0], "judge": FLAG}, {"kind": "pass_fail"}, {"verdict": "judge"}, ""),
        ({"human": GROUNDED, "judge": GROUNDED}, {"kind": "category"}, {"verdict": "judge"}, ""),
        ({"human": [1, 4.5], "judge": [2, 3.7]}, {"kind": "score"}, {"verdict": "judge"}, ""),
        ({"human": [1, "4,5"], "judge": [2, "3,7"]}, {"scale": [1, 5]}, {"verdict": "judge"}, ""),
    ],
)
def test_each_shape_is_proposed_and_passes_check(tmp_path, columns, keys, gold, shown):
    result, judge, columns = init(saved(tmp_path, **columns), tmp_path)
    assert (result.exit_code, columns) == (0, shown), result.output
    assert keys.items() <= judge.items()
    assert gold.items() <= judge["gold"].items()


@pytest.mark.parametrize(
    "others",
    [
        {"topic": ["a", "b"], "model": ["m1", "m2"]},
        {"timestamp": range(30), "verdict": ["pass", "fail"]},
        {"verdict": ["pass", "fail"]},
        {"prediction": FLAG},
        {"judge_ok": FLAG},
        {"score": [0.2, 0.9], "human_label": [""]},
    ],
)
def test_a_log_needs_no_labels_and_its_verdicts_are_not_taken_for_them(tmp_path, others):
    result, judge, columns = init(saved(tmp_path, question=..., answer=..., **others), tmp_path)
    assert (result.exit_code, columns) == (0, "question answer"), result.output
    assert judge["gold"].get("label") in (None, "human_label")
    assert "It has no labels yet" in result.stdout


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"ticket": [f"T-{n}" for n in range(30)], "judge": FLAG}, "ticket"),
        ({"question_id": [1, 2], "trace_id": range(30)}, "trace_id"),
        ({"id": [*range(29), ""]}, None),
        ({"ticket": ...}, None),
        ({"tokens": range(30)}, None),
    ],
)
def test_a_column_that_names_each_row_is_the_id(tmp_path, columns, expected):
    gold = saved(tmp_path, **columns, question=..., answer=..., human=["pass", "fail"])
    result, judge, _ = init(gold, tmp_path)
    assert (result.exit_code, judge["gold"].get("id")) == (0, expected)


@pytest.mark.parametrize("slip", ["about 2", "#DIV/0!"])
def test_a_slip_among_scores_is_named_and_makes_no_category(tmp_path, slip):
    result, judge, _ = init(saved(tmp_path, answer=..., label=[1, 3, 5] * 9 + [slip]), tmp_path)
    assert (judge["kind"], result.exit_code) == ("score", 2)
    assert f'Unknown label "{slip}"' in result.stderr
