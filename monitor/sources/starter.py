"""Write a first config and rubric for a gold file."""

import re
from pathlib import Path
from typing import Any

import tomli_w

from monitor.config.guess.columns import profile
from monitor.config.guess.proposal import Proposal, propose
from monitor.config.judge import GoldConfig
from monitor.config.values import Source
from monitor.core.errors import InputError
from monitor.sources.gold import columns_of, sample_of

_MODEL = "claude-sonnet-5"
_SAMPLE_ROWS = 20_000
_MAX_COLUMNS = 200


def write_starter(gold_file: Path, config_path: Path) -> tuple[Path, Proposal]:
    """Write a config and a rubric, and return the rubric's path and what was guessed.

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
    judge = {"kind": proposal.kind, "provider": "anthropic", "model": _MODEL}
    config = "\n".join(
        [
            "# Guessed from the gold file. After an edit, run: judge-monitor check",
            "# Use the model, rubric and params of the judge that runs in production.\n",
            _toml_table(f"judges.{name}", judge | {"rubric": rubric.as_posix()} | proposal.judge),
            _toml_table(f"judges.{name}.gold", {"path": gold.as_posix()} | proposal.gold),
        ]
    )
    _create(rubric_path, _rubric(proposal))
    _create(config_path, config)
    return rubric_path, proposal


def _proposal(gold_file: Path) -> Proposal:
    table, records = sample_of(GoldConfig(path=(Source(path=gold_file),)), (), _SAMPLE_ROWS)
    try:
        if not records:
            raise InputError("It has no rows to read. Add a header and a row for each case.")
        proposal = propose(profile(records, columns_of(records)[:_MAX_COLUMNS]))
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
    return f"[{name}]\n" + "".join(
        f"{key} = {_inline_toml(value)}\n" for key, value in keys.items()
    )


def _inline_toml(value: Any) -> str:
    """A value as TOML on one line. tomli-w would give each item of a list a line of its own."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_inline_toml(item)}' for key, item in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline_toml, value))}]"
    return tomli_w.dumps({"key": value}).removeprefix("key = ").rstrip("\n")


def _rubric(proposal: Proposal) -> str:
    """A rubric that shows each column inside a tag, and asks for the guessed kind of verdict."""
    kind = proposal.judge_kind
    wording = kind.starter_rubric
    tagged = [(_tag(name), name) for name in proposal.columns]
    tagged += zip(wording.answer_tags, kind.swapped_columns, strict=True)
    blocks = [f"<{tag}>\n{{{{{name}}}}}\n</{tag}>" for tag, name in tagged]
    ending = f"Reason briefly. End with one line: {wording.last_line}.\n"
    return "\n\n".join([wording.task, *blocks, ending])


def _tag(column: str) -> str:
    return re.sub(r"\W+", "_", column).strip("_").lower()
