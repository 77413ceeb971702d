"""Keep why a run was given up, and which run took its place."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("run", sa.Column("superseded_because", sa.Text))
    op.add_column("run", sa.Column("successor_id", sa.Integer))
