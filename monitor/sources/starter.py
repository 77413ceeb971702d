"""Write a first config and rubric for a gold file."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from monitor.config.gold import GoldConfig
from monitor.config.guess.columns import profile
from monitor.config.guess.judge import propose
from monitor.config.guess.proposal import Choice, Proposal
from monitor.config.values import Source
from monitor.core.choices import choice_line, open_choices
from monitor.core.errors import InputError
from monitor.core.kinds.table import kind_named
from monitor.sources.gold import columns_of, sample_of

_MODEL = "claude-sonnet-5"
_SAMPLE_ROWS = 20_000
_MAX_COLUMNS = 200


class Starter(NamedTuple):
    """What `init` wrote."""

    rubric_path: Path | None
    """None for a judge whose verdicts are in the file."""
    is_labelled: bool
    guesses: list[str]
    choices: list[tuple[Path, str]]
    """Each line that a person has to replace, with its file."""


def write_starter(gold_file: Path, config_path: Path) -> Starter:
    """Write a config and a rubric.

    Raises InputError if either file exists: nothing is overwritten.
    """
    name = re.sub(r"[^a-z0-9_]+", "-", gold_file.stem.lower()).strip("-")[:60] or "judge"
    folder = config_path.parent.resolve()
    rubric = Path("rubrics", f"{name}.md")
    rubric_path = config_path.parent / rubric
    for path in (config_path, rubric_path):
        if path.exists() or path.is_symlink():
            raise InputError(
                f"{path} already exists, and init overwrites nothing. "
                "Move it away, or pass --config with a path in another folder."
            )
    proposal = _proposal(gold_file)
    gold = gold_file.parent.resolve() / gold_file.name
    gold = gold.relative_to(folder) if gold.is_relative_to(folder) else gold
    files = {} if proposal.is_recorded else {rubric_path: _rubric(proposal)}
    choices = [(path, line) for path, text in files.items() for line in open_choices(text)]
    files[config_path] = _config(proposal, name, rubric, gold)
    for path, text in files.items():
        _create(path, text)
    keys = proposal.judge | proposal.gold
    questions = [(config_path, _ask(k, v)) for k, v in keys.items() if isinstance(v, Choice)]
    written = None if proposal.is_recorded else rubric_path
    return Starter(written, proposal.is_labelled, proposal.guesses, questions + choices)


def _config(proposal: Proposal, name: str, rubric: Path, gold: Path) -> str:
    comment = "# Guessed from the gold file. After an edit, run: judge-monitor check\n"
    judge = {"kind": proposal.kind}
    if not proposal.is_recorded:
        comment += "# Use the model, rubric and params of the judge that runs in production.\n"
        judge |= {"provider": "anthropic", "model": _MODEL, "rubric": rubric.as_posix()}
    judge_table = _toml_table(f"judges.{name}", judge | proposal.judge)
    gold_table = _toml_table(f"judges.{name}.gold", {"path": gold.as_posix()} | proposal.gold)
    return "\n".join([comment, judge_table, gold_table])


def _proposal(gold_file: Path) -> Proposal:
    table, records = sample_of(GoldConfig(path=(Source(path=gold_file),)), (), _SAMPLE_ROWS)
    try:
        if not records:
            raise InputError("It has no rows to read. Add a header and a row for each case.")
        proposal = propose(
            list(profile(records, columns_of(records)[:_MAX_COLUMNS])), gold_file.stem
        )
    except InputError as error:
        raise InputError(f"{gold_file}: {error}") from None
    if table.sheet:
        proposal.gold["sheet"] = table.sheet
        proposal.guesses.append(f'The cases are on the sheet "{table.sheet}".')
    return proposal


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Pass another --config.") from None


def _toml_table(name: str, keys: dict[str, Any]) -> str:
    return f"[{name}]\n" + "".join(f"{_toml_line(key, value)}\n" for key, value in keys.items())


def _toml_line(key: str, value: Any) -> str:
    if not isinstance(value, Choice):
        return f"{key} = {_inline_toml(value)}"
    question = _ask(key, value)
    if question.isprintable() and "'''" not in question:
        return f"{key} = '''{question}'''"  # With no escapes, so that an option can be copied.
    return _toml_line(key, question)


def _ask(key: str, choice: Choice) -> str:
    return choice_line(choice.question, [_toml_line(key, option) for option in choice.options])


def _ask_for_column(choice: Choice) -> str:
    return choice_line(choice.question, [f"{{{{{name}}}}}" for name in choice.options])


def _inline_toml(value: Any) -> str:
    """A value as TOML on one line. tomli-w would give each item of a list a line of its own."""
    if isinstance(value, dict):
        pairs = (f"{_toml_key(key)} = {_inline_toml(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline_toml, value))}]"
    return tomli_w.dumps({"key": value}).removeprefix("key = ").rstrip("\n")


def _toml_key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def _ask_for_task(scale: Choice) -> str:
    tasks = [kind_named("score")(scale=each).starter_rubric.task for each in scale.options]
    return choice_line("Which scale should the judge use?", tasks)


def _rubric(proposal: Proposal) -> str:
    """A rubric that shows each column inside a tag, and asks for the guessed kind of verdict."""
    scale = proposal.judge.get("scale")
    kind = kind_named(proposal.kind)(
        verdicts=proposal.judge.get("verdicts", {}),
        answers=proposal.gold.get("answers"),
        scale=scale.options[0] if isinstance(scale, Choice) else scale,
    )
    wording = kind.starter_rubric
    tagged = [(_tag(name), name) for name in proposal.columns]
    tagged += zip(wording.answer_tags, kind.swapped_columns, strict=True)
    blocks = [f"<{tag}>\n{{{{{name}}}}}\n</{tag}>" for tag, name in tagged]
    if proposal.answer:
        blocks.append(f"<graded>\n{_ask_for_column(proposal.answer)}\n</graded>")
    task = wording.task
    if isinstance(scale, Choice):
        task = _ask_for_task(scale)
    ending = f"Reason briefly. End with one line: {wording.last_line}.\n"
    return "\n\n".join([task, *blocks, ending])


def _tag(column: str) -> str:
    return re.sub(r"\W+", "_", column).strip("_").lower()
