"""Keep the number that a pass mark turned into a verdict."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("judgment", sa.Column("number", sa.Float))
