"""Make each person's label a vote, let labels correct the gold files, and join a sitting's runs."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _add_votes_and_corrections()
    op.add_column("run", sa.Column("continued_by", sa.Integer))
    op.create_table(
        "handout",
        sa.Column("judge", sa.String, nullable=False),
        sa.Column("item", sa.String, nullable=False),
        sa.Column("by", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("recalled", sa.Boolean, nullable=False),
        sa.ForeignKeyConstraint(["judge"], ["judge.name"], name="fk_handout_judge"),
        sa.PrimaryKeyConstraint("judge", "item", name="pk_handout"),
    )


def _add_votes_and_corrections() -> None:
    op.add_column("label", sa.Column("why", sa.Text))
    op.add_column("label", sa.Column("was", sa.String))
    op.add_column("label", sa.Column("file_label", sa.String))
    op.add_column("label", sa.Column("recorded", sa.Text))
    for flag in ("replaced", "lapsed"):
        column = sa.Column(flag, sa.Boolean, nullable=False, server_default=sa.false())
        op.add_column("label", column)
    # Until now an item's newest label replaced all the others, whoever had given them.
    op.execute("""
        UPDATE label SET replaced = true
        WHERE id NOT IN (SELECT max(id) FROM label GROUP BY judge, item)
    """)
