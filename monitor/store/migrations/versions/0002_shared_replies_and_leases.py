"""Store each reply once, and keep every claim on work as a lease.

Claims are not carried over: whoever held one was of the release before, and has stopped.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_JUDGMENT_INDEXES = {
    "ix_judgment_all": None,
    "ix_judgment_flipped": "flipped IS true",
    "ix_judgment_critical": "critical IS true",
    "ix_judgment_changed": "was IS NOT NULL",
}

_COPY_REPLIES = """
    INSERT INTO reply (run_id, case_id, swapped, stop, served_model, fingerprint,
                       input_tokens, output_tokens, latency, text)
    SELECT run_id, case_id, swapped,
           CASE WHEN invalid IN ('truncated', 'refused', 'too_long') THEN invalid
                ELSE 'complete' END,
           served_model, fingerprint, input_tokens, output_tokens, latency, reply
    FROM old_judgment WHERE NOT reused
    ORDER BY run_id, position, swapped
"""

# A reused judgment held a copy of the reply from the judge's last complete run that paid for one.
_COPY_JUDGMENTS = """
    INSERT INTO judgment (run_id, position, swapped, base_run_id, case_id, label, verdict, invalid,
                          outcome, critical, flipped, was, reply_id)
    SELECT copied.run_id, position, swapped, copied.run_id, case_id, label, verdict, invalid,
           outcome, critical, flipped, was,
           (SELECT reply.id FROM reply JOIN run AS payer ON payer.id = reply.run_id
            WHERE reply.case_id = copied.case_id AND reply.swapped = copied.swapped
              AND reply.run_id <= copied.run_id AND payer.judge = run.judge
              AND (payer.id = run.id OR payer.state = 'complete')
            ORDER BY reply.run_id DESC LIMIT 1)
    FROM old_judgment AS copied JOIN run ON run.id = copied.run_id
"""

# The first copy of a reply may have passed keep_replies, while a later run still has its text.
_RESTORE_TEXTS = """
    UPDATE reply SET text = copied.reply
    FROM old_judgment AS copied JOIN judgment USING (run_id, position, swapped)
    WHERE copied.reused AND copied.reply IS NOT NULL
      AND reply.id = judgment.reply_id AND reply.text IS NULL
"""


def upgrade() -> None:
    _separate_replies()
    _add_leases()
    _rebuild_canary_state()
    _rebuild_traffic_state()
    op.rename_table("spentticket", "endedsignin")


def _separate_replies() -> None:
    on_postgresql = op.get_bind().dialect.name == "postgresql"
    op.add_column("run", sa.Column("base_run_id", sa.Integer()))
    for name in _JUDGMENT_INDEXES:
        op.drop_index(name, "judgment")
    op.rename_table("judgment", "old_judgment")
    if on_postgresql:  # Where an index's name is unique in the whole schema.
        op.execute("ALTER INDEX pk_judgment RENAME TO pk_old_judgment")
    _create_reply_table()
    _create_judgment_table()

    op.execute(_COPY_REPLIES)
    op.create_index("ix_reply_for_copying", "reply", ["case_id", "swapped", "run_id"])
    if on_postgresql:  # Or its planner takes the new table for empty.
        op.execute("ANALYZE reply")
    op.execute(_COPY_JUDGMENTS)
    op.execute(_RESTORE_TEXTS)
    op.drop_index("ix_reply_for_copying", "reply")
    op.drop_table("old_judgment")

    op.create_index("ix_judgment_reply_id", "judgment", ["reply_id"])
    columns = ["base_run_id", "outcome", "position", "run_id", "swapped", "dropped_by"]
    for name, where in _JUDGMENT_INDEXES.items():
        only = sa.text(where) if where else None
        op.create_index(name, "judgment", columns, sqlite_where=only, postgresql_where=only)


def _create_reply_table() -> None:
    op.create_table(
        "reply",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("case_id", sa.String(), nullable=False),
        sa.Column("swapped", sa.Boolean(), nullable=False),
        sa.Column("stop", sa.String(), nullable=False),
        sa.Column("served_model", sa.Text()),
        sa.Column("fingerprint", sa.Text()),
        sa.Column("input_tokens", sa.Integer()),
        sa.Column("output_tokens", sa.Integer()),
        sa.Column("latency", sa.Float()),
        sa.Column("text", sa.Text()),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_reply_run_id"),
        sa.PrimaryKeyConstraint("id", name="pk_reply"),
    )


def _create_judgment_table() -> None:
    op.create_table(
        "judgment",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("swapped", sa.Boolean(), nullable=False),
        sa.Column("base_run_id", sa.Integer(), nullable=False),
        sa.Column("dropped_by", sa.Integer()),
        sa.Column("reply_id", sa.BigInteger(), nullable=False),
        sa.Column("case_id", sa.String(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("verdict", sa.String()),
        sa.Column("invalid", sa.String()),
        sa.Column("outcome", sa.Integer(), nullable=False),
        sa.Column("critical", sa.Boolean(), nullable=False),
        sa.Column("flipped", sa.Boolean(), nullable=False),
        sa.Column("was", sa.String()),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_judgment_run_id"),
        sa.ForeignKeyConstraint(["reply_id"], ["reply.id"], name="fk_judgment_reply_id"),
        sa.PrimaryKeyConstraint("run_id", "position", "swapped", name="pk_judgment"),
    )


def _add_leases() -> None:
    op.create_table(
        "lease",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("replica", sa.String(), nullable=False),
        sa.Column("token", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_lease"),
    )
    op.drop_column("run", "worker")
    op.drop_column("run", "claim")


def _rebuild_canary_state() -> None:
    op.create_table(
        "canarystate",
        sa.Column("judge", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("detector", sa.Text(), nullable=False),
        sa.Column("model_names", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["judge"], ["judge.name"], name="fk_canarystate_judge"),
        sa.ForeignKeyConstraint(["version"], ["storedversion.hash"], name="fk_canarystate_version"),
        sa.PrimaryKeyConstraint("judge", name="pk_canarystate"),
    )
    # Two keys of each probe have new names.
    op.execute("""
        INSERT INTO canarystate
        SELECT judge, version,
               replace(replace(canary, '"slot":', '"question":'), '"samples":', '"replies":'), names
        FROM watch
    """)
    op.drop_table("watch")


def _rebuild_traffic_state() -> None:
    op.create_table(
        "trafficstate",
        sa.Column("judge", sa.String(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True)),
        sa.Column("coverage_inputs", sa.String()),
        sa.Column("pass_rate_inputs", sa.String()),
        sa.Column("gap_window", sa.Integer()),
        sa.Column("oldest_text_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["judge"], ["judge.name"], name="fk_trafficstate_judge"),
        sa.PrimaryKeyConstraint("judge", name="pk_trafficstate"),
    )
    op.execute("""
        INSERT INTO trafficstate
        SELECT judge, failures, retry_at, coverage_of, pass_rate_of, gap_window, oldest_text_at
        FROM trafficwork
    """)
    label_edits = sa.Column("label_edits", sa.Integer(), nullable=False, server_default="0")
    op.add_column("judge", label_edits)
    op.execute("""
        UPDATE judge SET label_edits = trafficwork.labels
        FROM trafficwork WHERE trafficwork.judge = judge.name
    """)
    op.drop_table("trafficwork")
