"""The file that a person commits to keep the queue's labels."""

from collections.abc import Sequence
from typing import NamedTuple

from monitor.core.cases import Case
from monitor.core.errors import InputError
from monitor.labels.history import labelled_items, with_labels
from monitor.labels.merging import labelled_cases, shown_to
from monitor.replica.context import Context
from monitor.sources.export import ExportedFile, Format, GoldExport, cases_as_file
from monitor.store.gold import AcceptedGold, load_members, member_of, with_texts


class Download(NamedTuple):
    name: str
    file: ExportedFile


def export_gold(ctx: Context, name: str, format: Format | None) -> Download:
    """The judge's gold files with the queue's cases added. Blocking.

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
    with ctx.db.read() as session:
        file_gold = session.get_one(AcceptedGold, name).file_gold
        accepted = {member.labelled for member in load_members(session, file_gold)}
        items = labelled_items(session, name)
    lacking = [
        Case(item, fields, label, from_queue=True)
        for item, fields, label in items
        if shown_to(version, fields) is None and version.judge_kind.is_class(label)
    ]

    others = {each.name: each.config.gold for each in ctx.standings.all() if each.config}
    others.pop(name, None)
    try:
        files = GoldExport(name, config.gold, version, others)
    except InputError:
        if live and any(source.url for source in live.gold.path):
            raise  # The file is most likely still there, with all that the stored cases lack.
        files = None
    may_be_newer = live and not standing.judge.gold_review
    if files and (may_be_newer or accepted <= _labelled(files.cases)):
        in_file = {case.id for case in files.cases}
        labelled = labelled_cases(version, items, in_file).cases
        new = [case for case in labelled if case.id not in in_file]
        file = files.file([*new, *lacking], format)
        return Download(f"{name}.{file.extension}", file)

    with ctx.db.read() as session:
        members, _ = with_labels(session, name, version, file_gold)
        cases = [*with_texts(session, members), *lacking]
        file = cases_as_file(cases, config.gold, version, format)
    return Download(f"{name}-cases-only.{file.extension}", file)


def _labelled(cases: Sequence[Case]) -> set[tuple[str, str, bool]]:
    return {member_of(case).labelled for case in cases}
