"""Keep what changed each judge for as long as it holds, starting with today's regressions."""

import json
from datetime import UTC

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_REGRESSIONS = sa.text(
    "SELECT judge.name, found.id, found.finished_at, found.change, baseline.id, baseline.summary "
    "FROM judge JOIN run AS last ON last.id = judge.last_run_id AND last.regressed "
    # A run that reused its replies has inherited the regression from the one that bought them.
    "JOIN run AS found ON found.id = (SELECT min(id) FROM run WHERE run.judge = last.judge "
    "AND run.checked_at = last.checked_at AND run.regressed) "
    "JOIN run AS baseline ON baseline.id = found.previous_id"
).columns(finished_at=sa.DateTime(timezone=True))


def upgrade() -> None:
    op.add_column("judge", sa.Column("causes", sa.Text, nullable=False, server_default="[]"))
    database = op.get_bind()
    for name, run_id, at, change, baseline_id, summary in database.execute(_REGRESSIONS).all():
        cause = {
            "kind": "unknown",
            "run_id": run_id,
            "at": at.replace(tzinfo=at.tzinfo or UTC).isoformat(),
            "baseline_id": baseline_id,
            "before": json.loads(summary),
            "regression": change and json.loads(change),
        }
        update = sa.text("UPDATE judge SET causes = :causes WHERE name = :name")
        database.execute(update, {"causes": json.dumps([cause]), "name": name})
