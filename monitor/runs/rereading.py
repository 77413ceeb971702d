"""Read a run's stored replies as this release does."""

from collections.abc import Iterator
from typing import cast

from sqlmodel import Session, col, select

from monitor.core.cases import QuestionKey
from monitor.core.recorded import number_reader, recorded_reader
from monitor.core.reply import Stop
from monitor.core.verdict import ReadWithNumber, VerdictReader
from monitor.core.version import Version
from monitor.store.judgments import in_run
from monitor.store.tables import Judgment, StoredReply

_REPLIES_AT_ONCE = 1000


def read_again(
    session: Session, run_id: int, version: Version
) -> dict[QuestionKey, ReadWithNumber]:
    """The verdict in each of the run's replies whose text is still kept."""
    reader = VerdictReader(version)
    read_recorded, number_in = recorded_reader(version), number_reader(version)

    def read(text: str, stop: Stop) -> ReadWithNumber:
        if version.is_recorded:
            return ReadWithNumber(*read_recorded(text), number_in(text))
        return reader.read_with_number(text, stop)

    return {key: read(text, stop) for key, text, stop in _kept_replies(session, run_id)}


def _kept_replies(session: Session, run_id: int) -> Iterator[tuple[QuestionKey, str, Stop]]:
    """Each of the run's replies whose text is still kept, with few in memory at a time."""
    replies = (
        select(Judgment.case_id, Judgment.swapped, StoredReply.text, StoredReply.stop)
        .join(StoredReply, col(Judgment.reply_id) == StoredReply.id)
        .where(in_run(run_id))
        .execution_options(yield_per=_REPLIES_AT_ONCE)
    )
    for case_id, swapped, text, stop in session.exec(replies):
        if text is not None:
            yield (case_id, swapped), text, cast(Stop, stop)
