"""Keep the unlabelled rows of each judge's gold files, and where each row is."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "storedgoldrows",
        sa.Column("judge", sa.String(), sa.ForeignKey("judge.name"), primary_key=True),
        sa.Column("unlabelled", sa.String(), sa.ForeignKey("snapshot.hash")),
        sa.Column("origins", sa.LargeBinary(), nullable=False),
    )
