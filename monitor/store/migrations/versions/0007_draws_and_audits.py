"""Keep the label queue's random draws, and what they show of new areas and of production."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("judge", sa.Column("queue", sa.Text))
    op.add_column("judge", sa.Column("areas", sa.Text, nullable=False, server_default="[]"))
    op.add_column("judge", sa.Column("production", sa.Text))
    with op.batch_alter_table("queueditem") as items:
        items.add_column(sa.Column("verdict", sa.Text))
        items.alter_column("received_at", existing_type=sa.DateTime(timezone=True), nullable=True)
    op.create_table(
        "draw",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("judge", sa.String, sa.ForeignKey("judge.name"), nullable=False),
        sa.Column("purpose", sa.String, nullable=False),
        sa.Column("version", sa.String, nullable=False),
        sa.Column("drawn_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("items", sa.Text, nullable=False),
        sa.Column("gap", sa.Text),
        sa.Column("audit", sa.Text),
    )
    op.create_index(op.f("ix_draw_judge"), "draw", ["judge"])
