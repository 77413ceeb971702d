"""A database of its own for a draft, so that measuring it changes nothing that the daemon shows."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from sqlmodel import col, delete, select

from monitor.config.load import Config
from monitor.core.cases import Case
from monitor.core.text import digest
from monitor.python.scratch import scratch_folder
from monitor.replica.context import Context
from monitor.store.database import Database
from monitor.store.gold import load_fields, save_cases
from monitor.store.judges import current_names, lock_or_add_judge
from monitor.store.labels import Label


@contextmanager
def draft_context(real: Database, path: Path, config: Config) -> Iterator[Context]:
    """Open a scratch database with the real one's labels. It outlasts only an interruption."""
    with scratch_folder(config.settings.data_dir, digest(str(path.absolute()))) as scratch:
        ctx = Context.open(replace(config, settings=scratch.in_place_of(config.settings)))
        with closing(ctx.db):
            for name, judge in config.judges.items():
                _copy_labels(real, ctx.db, name, judge.renamed_from or name)
            scratch.keep = True
            yield ctx
            scratch.keep = False


def _copy_labels(real: Database, scratch: Database, name: str, former_name: str) -> None:
    """Give the draft the judge's labels from the queue, which are part of its gold set."""
    with real.read() as session:
        names = current_names(session, [name, former_name]).values()
        of_judge = select(Label).where(col(Label.judge).in_(names))
        labels = session.exec(of_judge.order_by(col(Label.id))).all()
        texts = load_fields(session, {label.item for label in labels})
    with scratch.write() as session:
        lock_or_add_judge(session, name, scratch.now())
        session.exec(delete(Label).where(col(Label.judge) == name))
        save_cases(session, (Case(item, fields, label="") for item, fields in texts.items()))
        session.add_all(
            Label(**each.model_dump(exclude={"id", "judge"}), judge=name) for each in labels
        )
