"""The file that a person commits to keep the queue's labels and the corrections."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session

from monitor.config.gold import GoldConfig
from monitor.core.cases import Case
from monitor.core.errors import InputError
from monitor.core.version import Version
from monitor.labels.history import (
    corrected_labels,
    labelled_items,
    labels_in_force,
    queue_cases,
    with_labels,
)
from monitor.labels.merging import shown_to
from monitor.replica.context import Context
from monitor.sources.export import GoldExport, cases_as_file
from monitor.sources.writing.formats import ExportedFile, Format
from monitor.store.gold import AcceptedGold, load_members, member_of, with_texts
from monitor.store.gold_rows import origins


class Download(NamedTuple):
    name: str
    file: ExportedFile


def export_gold(ctx: Context, name: str, format: Format | None) -> Download:
    """The judge's gold files with people's labels in them. Blocking.

    Where the files are gone or have lost accepted cases, the stored cases are all that there is.
    The download's name then says so.
    """
    standing = ctx.standings.one(name, removed_too=True)
    name, version = standing.name, standing.version
    # The stored config lacks the query of a URL, which may be what names the file.
    live = ctx.judges.get(name)
    config = live or standing.config
    if not (config and version and standing.judge.gold):
        raise InputError(f'Judge "{name}" has no gold set yet: {standing.judge.problem}')
    files = _read_files(ctx, name, config.gold, version, is_live=live is not None)

    with ctx.db.read() as session:
        file_gold = session.get_one(AcceptedGold, name).file_gold
        accepted = {member.labelled for member in load_members(session, file_gold)}
        lacking = _lacking_a_column(session, name, version)
        may_be_newer = live and not standing.judge.gold_review
        if not (files and (may_be_newer or accepted <= _labelled(files.cases))):
            members, _ = with_labels(session, name, version, file_gold)
            cases = [*with_texts(session, members), *lacking]
            where = origins(session, name, (case.id for case in cases))
            own_ids = {case_id: origin.own_id or "" for case_id, origin in where.items()}
            file = cases_as_file(cases, config.gold, version, format, own_ids)
            stem = f"{name}-cases-only" if config.gold.path else name
            return Download(f"{stem}.{file.extension}", file)
        in_file = {case.id: member_of(case) for case in files.cases}
        file_labels = {case.id: case.label for case in in_file.values()}
        corrected = corrected_labels(session, name, version, file_labels)
        labelled = queue_cases(session, name, version, in_file).cases
    new = [case for case in labelled if case.id not in in_file]
    file = files.file([*new, *lacking], format, corrected)
    return Download(f"{name}.{file.extension}", file)


def _read_files(
    ctx: Context, name: str, config: GoldConfig, version: Version, *, is_live: bool
) -> GoldExport | None:
    """The judge's gold files, or None if it has none that can be read."""
    if not config.path:
        return None
    others = {each.name: each.config.gold for each in ctx.standings.all() if each.config}
    others.pop(name, None)
    try:
        return GoldExport(name, config, version, others)
    except InputError:
        if is_live and any(source.url for source in config.path):
            raise  # The file is most likely still there, with all that the stored cases lack.
        return None


def _lacking_a_column(session: Session, name: str, version: Version) -> list[Case]:
    """The items that were labelled before the rubric used one of its columns."""
    labels = labels_in_force(session, name)
    texts = {item: fields for item, fields, _ in labelled_items(session, name)}
    return [
        Case(item, fields, labels[item], from_queue=True)
        for item, fields in texts.items()
        if shown_to(version, fields) is None and version.judge_kind.is_class(labels[item])
    ]


def _labelled(cases: Sequence[Case]) -> set[tuple[str, str, bool]]:
    return {member_of(case).labelled for case in cases}
