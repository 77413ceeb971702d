"""Read the config file and its includes, keeping each judge's problems to itself."""

import glob
import os
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import SecretStr, ValidationError
from pydantic_settings import SettingsError

from monitor.config.checking import BUILT_IN, NAME, NAME_RULE, checked_criterion, checked_judge
from monitor.config.criteria import Toml, criteria_in
from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.config.secrets import read_secret
from monitor.config.settings import Settings
from monitor.config.validation import as_input_error, validated
from monitor.core.criteria import expand, full_name, name_a_criterion
from monitor.core.errors import InputError
from monitor.core.text import did_you_mean

MAX_BYTES = 8 << 20
_SECTIONS = ("defaults", "providers", "judges")


@dataclass
class Config:
    """The usable part of the config files, and the problems of the rest."""

    settings: Settings
    providers: dict[str, ProviderConfig] = field(default_factory=dict)
    implicit_providers: set[str] = field(default_factory=set)
    """Built-in providers that no readable file has a table for."""
    judges: dict[str, JudgeConfig] = field(default_factory=dict)
    broken_judges: dict[str, str] = field(default_factory=dict)
    """Why each judge that is named but unusable was left out of `judges`."""
    broken_files: list[str] = field(default_factory=list)
    """Problems of included files and providers, which may hide any number of judges."""
    parents: dict[str, str] = field(default_factory=dict)
    """For each criterion, usable or not, the name of the judge that has it."""

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys([*self.broken_files, *self.broken_judges.values()]))

    @property
    def names(self) -> list[str]:
        """Of every judge, usable or not."""
        return [*self.judges, *self.broken_judges]

    @property
    def former_names(self) -> list[str]:
        return [judge.renamed_from for judge in self.judges.values() if judge.renamed_from]

    def judge(self, name: str) -> JudgeConfig:
        """The judge of this name. Raises InputError with the reason if there is no usable one."""
        if name in self.judges:
            return self.judges[name]
        known = [*self.judges, *dict.fromkeys(self.parents.values())]
        unknown = f'There is no judge "{name}". {did_you_mean(name, known)}'
        if name in self.parents.values():
            unknown = name_a_criterion(name, self.select([name]))
        raise InputError(self.broken_judges.get(name, unknown), *self.broken_files)

    def select(self, names: Iterable[str]) -> list[str]:
        """The judges, usable or not, that these names stand for. No names stand for all.

        The name of a judge with criteria stands for them. Raises InputError for an unknown name.
        """
        selected = expand(names, self.parents)
        for name in selected:
            if name not in self.broken_judges:
                self.judge(name)
        return selected or self.names


def load_config(path: Path) -> Config:
    """Read the file and its includes. Raises InputError only if the main file is unusable."""
    path = path.absolute()
    main = _read(path, (*_SECTIONS, *Settings.model_fields))
    config = Config(_settings(path, main))
    files = {path: main}
    for included in _included_files(path, config):
        try:
            files[included] = _read(included, _SECTIONS)
        except InputError as error:
            config.broken_files.append(str(error))
    _add_providers(config, files, path)
    _add_judges(config, files, _with_absolute_paths(main.get("defaults", {}), path.parent))
    return config


def _read(path: Path, keys: tuple[str, ...]) -> Toml:
    """Parse one file, which may have only these top-level keys."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES >> 20} MB. Split it with include.")
        text = path.read_text(encoding="utf-8-sig")
        document = tomllib.loads(text)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. "
            "Pass --config, or write one with: judge-monitor init GOLD_FILE"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    if not text.strip():
        raise InputError(f"{path} is empty. Add a [judges.NAME] table, or [judges] for none.")
    problems = [
        f'{path}: unknown key "{key}". {did_you_mean(key, keys)}'
        for key in document
        if key not in keys
    ]
    problems += [
        f"{path}: {section} must be a table, as in [{section}]."
        for section in _SECTIONS
        if not isinstance(document.get(section, {}), dict)
    ]
    if problems:
        raise InputError(*problems)
    return document


def _settings(path: Path, main: Toml) -> Settings:
    try:
        settings = Settings(**{key: main[key] for key in main if key not in _SECTIONS})
    except ValidationError as error:
        variables = [f"JUDGE_MONITOR_{each['loc'][0]}".upper() for each in error.errors()]
        variable_at_fault = next(filter(os.environ.get, variables), None)
        raise as_input_error(error, variable_at_fault or path) from None
    except SettingsError:
        raise InputError(
            'JUDGE_MONITOR_INCLUDE and JUDGE_MONITOR_NOTIFY_ENV must be JSON lists: ["a", "b"].'
        ) from None
    url = read_secret("JUDGE_MONITOR_DATABASE_URL")
    return settings.model_copy(
        update={
            "data_dir": path.parent / settings.data_dir.expanduser(),
            "database_url": SecretStr(url) if url else settings.database_url,
        }
    )


def _included_files(path: Path, config: Config) -> list[Path]:
    found: set[Path] = set()
    for pattern in config.settings.include:
        matches = glob.glob(pattern, root_dir=path.parent, recursive=True)  # noqa: PTH207
        files = {path.parent / match for match in matches} - {path}
        if not files:
            config.broken_files.append(
                f'{path}: include "{pattern}" matches no file. '
                "Restore the files, or correct or remove the pattern."
            )
        found |= files
    return sorted(found)


def _add_providers(config: Config, files: dict[Path, Toml], main: Path) -> None:
    defined_in: dict[str, Path] = {}
    for path, document in files.items():
        for name, table in document.get("providers", {}).items():
            try:
                if defined_in.setdefault(name, path) != path:
                    raise InputError(f'{path}: provider "{name}" is already in {defined_in[name]}.')
                if path != main and isinstance(table, dict) and table.get("kind") == "python":
                    raise InputError(
                        f'{path}: provider "{name}" runs code, so only the main config file may '
                        f"define it. Move it to {main}."
                    )
                kind = {"kind": name} if name in BUILT_IN else {}
                config.providers[name] = validated(
                    ProviderConfig, _merged(kind, table), path, "providers", name
                )
            except InputError as error:
                config.broken_files.append(str(error))
    for name in BUILT_IN:
        if name not in defined_in:
            config.implicit_providers.add(name)
            config.providers[name] = ProviderConfig.model_validate({"kind": name})


def _add_judges(config: Config, files: dict[Path, Toml], defaults: Toml) -> None:
    defined_in: dict[str, Path] = {}
    for path, document in files.items():
        shared = _merged(defaults, _with_absolute_paths(document.get("defaults", {}), path.parent))
        for name, table in document.get("judges", {}).items():
            readers = _readers(config, name, _merged(shared, table), path)
            names = {name, *readers}
            taken = sorted(each for each in names if each in defined_in)
            for each, read in readers.items():
                try:
                    if taken:
                        first = defined_in[taken[0]]
                        raise InputError(f'{path}: judge "{taken[0]}" is already in {first}.')
                    config.judges[each] = read()
                except InputError as error:
                    config.judges.pop(each, None)
                    config.broken_judges[each] = str(error)
            defined_in |= dict.fromkeys(names.difference(taken), path)
    for name, problem in _rename_problems(config).items():
        del config.judges[name]
        config.broken_judges[name] = f"{defined_in[name]}: judges.{name}.renamed_from: {problem}"


def _readers(
    config: Config, name: str, table: Any, path: Path
) -> dict[str, Callable[[], JudgeConfig]]:
    """How to read each judge that a table defines: itself, or else its criteria."""
    if not (isinstance(table, dict) and "criteria" in table):
        return {name: partial(checked_judge, name, table, path, config.providers)}
    try:
        keys = criteria_in(table, f"{path}: judges.{name}")
    except InputError as error:
        config.broken_files.append(str(error))  # Like a broken file, it hides judges' names.
        return {}
    config.parents |= {full_name(name, key): name for key in keys}
    return {
        full_name(name, key): partial(checked_criterion, key, name, table, path, config.providers)
        for key in keys
    }


def _rename_problems(config: Config) -> dict[str, str]:
    """Why each judge that cannot take over its `renamed_from` cannot."""
    names, claims = set(config.names), Counter(config.former_names)
    problems = {}
    for name, judge in config.judges.items():
        former = judge.renamed_from
        if not former:
            continue
        if not NAME.fullmatch(former):
            problems[name] = NAME_RULE
        elif former in names:
            problems[name] = f'"{former}" is still in the config. Remove that judge, or this key.'
        elif claims[former] > 1:
            problems[name] = f'several judges take over "{former}". Keep this key on one of them.'
    return problems


def _with_absolute_paths(table: Any, folder: Path, key: str = "") -> Any:
    """Make the paths in a defaults table absolute, since judges in other folders inherit them."""
    if isinstance(table, dict):
        return {
            k: v if k in ("params", "constants") else _with_absolute_paths(v, folder, k)
            for k, v in table.items()
        }
    if isinstance(table, list):
        return [_with_absolute_paths(item, folder, key) for item in table]
    if isinstance(table, str) and key in ("rubric", "system", "path") and "://" not in table:
        return str(folder / Path(table).expanduser())
    return table


def _merged(base: Any, over: Any) -> Any:
    """Lay one table over another, and likewise the tables inside them."""
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: _merged(base.get(key), value) for key, value in over.items()}
    return over
