"""Say which judge a criterion belongs to, and which round its runs are part of."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("judge", sa.Column("criterion_of", sa.String))
    op.create_index("ix_judge_criterion_of", "judge", ["criterion_of"])
    op.add_column("run", sa.Column("round_at", sa.DateTime(timezone=True)))
