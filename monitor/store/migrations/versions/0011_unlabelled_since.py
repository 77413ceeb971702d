"""Keep when a judge's unlabelled rows were first read."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("storedgoldrows", sa.Column("unlabelled_since", sa.DateTime(timezone=True)))
