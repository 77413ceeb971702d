"""Keep when a judge's unlabelled rows were first read."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("storedgoldrows", sa.Column("unlabelled_since", sa.DateTime(timezone=True)))
