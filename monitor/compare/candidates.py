"""The candidates that the options of `compare` describe: one for every combination."""

from collections.abc import Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

from monitor.compare.sides import Variant
from monitor.config.judge import JudgeConfig
from monitor.config.load import Config
from monitor.config.values import Source
from monitor.core.errors import InputError
from monitor.core.text import did_you_mean

MOST_CANDIDATES = 50
CONFIGURED = "the configured judge"


class Candidate(NamedTuple):
    """What to change in the configured judge. None leaves a setting as it is."""

    provider: str | None = None
    model: str | None = None
    rubric: Path | None = None
    system: Path | None = None

    @property
    def title(self) -> str:
        """Such as `model gpt-5, rubric draft.md`."""
        changes = [f"{key} {value}" for key, value in self._asdict().items() if value]
        return ", ".join(changes) or "the candidate"

    def variant(self, judge: str, config: Config) -> Variant:
        """Raises InputError if the judge cannot be set up so."""
        return Variant.read(judge, self.title, self._edited(judge, config), config)

    def _edited(self, name: str, config: Config) -> JudgeConfig:
        edits = {
            "provider": self.provider,
            "model": self.model,
            "rubric": self.rubric and Source(path=self.rubric.absolute()),
            "system": self.system and Source(path=self.system.absolute()),
        }
        judge = config.judge(name).model_copy(update={k: v for k, v in edits.items() if v})
        if not config.providers[judge.provider].traits.takes_prompt:
            return judge
        if missing := [f"--{key}" for key in ("model", "rubric") if not getattr(judge, key)]:
            raise InputError(f'Provider "{judge.provider}" also needs {" and ".join(missing)}.')
        return judge.model_copy(update={"fields": ()})  # The rubric names the columns.


def combinations(
    providers: Sequence[str],
    models: Sequence[str],
    rubrics: Sequence[Path],
    systems: Sequence[Path],
) -> list[Candidate]:
    """Each combination once. Raises InputError if there are too many."""
    if not all(name.strip() for name in (*providers, *models)):
        raise InputError("--model and --provider cannot be empty.")
    options = (providers, models, rubrics, systems)
    values = [list(dict.fromkeys(option)) or [None] for option in options]
    count = prod(map(len, values))
    if count > MOST_CANDIDATES:
        raise InputError(
            f"These options make {count:,} candidates, and the limit is {MOST_CANDIDATES}. "
            "Choose the model first, and then the rubric."
        )
    return [Candidate._make(each) for each in product(*values)]


def check_candidates(candidates: Sequence[Candidate], judge: str, config: Config) -> None:
    """Raise InputError if the options cannot apply to this judge."""
    if config.judge(judge).gold.verdict and any(each != Candidate() for each in candidates):
        raise InputError(
            f'The verdicts of "{judge}" are recorded, so there is no model or rubric to change. '
            "To compare two exports, use --base-config."
        )
    for provider in {candidate.provider for candidate in candidates}:
        if provider and provider not in config.providers:
            hint = did_you_mean(provider, config.providers)
            raise InputError(f'There is no provider "{provider}". {hint}', *config.broken_files)


def configured(judge: str, config: Config) -> Variant | None:
    """The judge as that config has it, or None for one that a pull request adds."""
    may_have_it = judge in config.judges | config.broken_judges or config.broken_files
    if not may_have_it:
        return None
    return Variant.read(judge, CONFIGURED, config.judge(judge), config)
