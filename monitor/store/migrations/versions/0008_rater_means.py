"""Note the cases that wait for a run, now that raters' scores are averaged."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("acceptedgold", sa.Column("waiting", sa.Text))
