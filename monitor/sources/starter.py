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


def write_starter(gold_file: Path, config_path: Path) -> tuple[Path, Proposal]:
    """Returns the rubric's path and what was guessed. Overwrites nothing."""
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
            _table(f"judges.{name}", judge | {"rubric": rubric.as_posix()} | proposal.judge),
            _table(f"judges.{name}.gold", {"path": gold.as_posix()} | proposal.gold),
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
        proposal = propose(profile(records, columns_of(records)[:200]))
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


def _table(name: str, keys: dict[str, Any]) -> str:
    return f"[{name}]\n" + "".join(f"{key} = {_inline(value)}\n" for key, value in keys.items())


def _inline(value: Any) -> str:
    """On one line, where tomli-w would give each item of a list its own."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_inline(item)}' for key, item in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomli_w.dumps({"key": value}).removeprefix("key = ").rstrip("\n")


def _rubric(proposal: Proposal) -> str:
    tagged = [(re.sub(r"\W+", "_", name).strip("_").lower(), name) for name in proposal.columns]
    if proposal.kind == "pairwise":
        # The tags must not repeat names such as "chosen", which would tell the judge the answer.
        tagged += zip(("answer_a", "answer_b"), proposal.gold["answers"], strict=True)
        tie = ', or "Verdict: tie" if neither is better' if "verdicts" in proposal.judge else ""
        task = "Decide which of the two answers below is better: more correct, then more helpful."
        ending = f'"Verdict: A" or "Verdict: B"{tie}'
    elif proposal.kind == "score":
        low, high = proposal.judge["scale"]
        task = f"Rate the quality of the output below, from {low} (worst) to {high} (best)."
        ending = '"Score: " and a whole number'
    else:
        task = "Decide whether the output below is correct and acceptable."
        ending = '"Verdict: pass" or "Verdict: fail"'
    blocks = [f"<{tag}>\n{{{{{name}}}}}\n</{tag}>" for tag, name in tagged]
    return "\n\n".join([task, *blocks, f"Reason briefly. End with one line: {ending}.\n"])
