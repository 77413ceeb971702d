"""Keep the label queue's random draws, and what they show of new areas and of production."""

import json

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
    _make_draws_of_waiting_items(op.get_bind())


def _make_draws_of_waiting_items(connection: sa.Connection) -> None:
    """What waits in a queue was picked from a gap, and stays on offer as that gap's draw."""
    waiting = sa.text(
        "SELECT id FROM queueditem WHERE judge = :judge AND rank IS NOT NULL AND id NOT IN "
        "(SELECT item FROM label WHERE judge = :judge AND label IS NOT NULL AND NOT replaced) "
        "ORDER BY rank"
    )
    add_draw = sa.text(
        "INSERT INTO draw (judge, purpose, version, drawn_at, items, gap) "
        "SELECT :judge, 'gap', :version, max(queued_at), :items, :gap "
        "FROM queueditem WHERE judge = :judge"
    ).bindparams(
        *(sa.bindparam(name, type_=sa.String) for name in ("judge", "version", "items", "gap"))
    )
    judges = (
        "SELECT name, version, gold, traffic FROM judge "
        "WHERE version IS NOT NULL AND gold IS NOT NULL AND traffic IS NOT NULL"
    )
    for name, version, gold, traffic in connection.execute(sa.text(judges)).all():
        if items := connection.scalars(waiting, {"judge": name}).all():
            gap = {"share": json.loads(traffic).get("uncovered") or 0, "gold_before": gold}
            draw = {"items": json.dumps(items), "gap": json.dumps(gap)}
            connection.execute(add_draw, {"judge": name, "version": version} | draw)
