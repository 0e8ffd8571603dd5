"""Retouched copies, duplicate cheques, a lockout that weighs evidence, and jobs with a bounded number of tries."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Id = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    # An empty recipe marks the old sketches as unusable. Upkeep makes landmarks, which takes the encryption key.
    op.execute("ALTER TABLE images RENAME COLUMN sketch TO landmarks")
    op.add_column("images", sa.Column("recipe", sa.Text(), nullable=False, server_default=""))
    op.add_column("signatories", sa.Column("image_recipe", sa.Text(), nullable=False, server_default=""))
    op.add_column("samples", sa.Column("confirmed_by", sa.Text()))
    op.add_column("validations", sa.Column("transaction_id", sa.Text()))
    op.add_column("batch_items", sa.Column("in_lockout", sa.Boolean(), nullable=False, server_default=sa.false()))
    for table in ("batch_items", "jobs"):
        op.add_column(table, sa.Column("tries", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "look_alikes",
        sa.Column("signatory_id", Id, primary_key=True),
        sa.Column("other_id", Id, primary_key=True),
    )
    op.execute(
        "INSERT INTO look_alikes SELECT id, resembles FROM signatories WHERE resembles IS NOT NULL "
        "UNION SELECT resembles, id FROM signatories WHERE resembles IS NOT NULL"
    )
    op.execute(  # A clerk's forgery is remembered like a reference, so that it is known on the customer's other ids.
        "UPDATE images SET original_id = id, shelf = 'reference' "
        "WHERE id IN (SELECT id FROM samples WHERE origin = 'clerk_forgery' AND retired_at IS NULL)"
    )
    on_postgres = op.get_bind().dialect.name == "postgresql"
    number = "CAST(detail AS json) ->> 'transaction_id'" if on_postgres else "json_extract(detail, '$.transaction_id')"
    op.execute(f"UPDATE validations SET transaction_id = {number} WHERE {number} IS NOT NULL")
    op.create_index(
        "ix_validations_account_id_transaction_id_id", "validations", ["account_id", "transaction_id", "id"]
    )
    op.execute(
        "UPDATE batch_items SET in_lockout = TRUE "
        'WHERE validation_id IN (SELECT id FROM validations WHERE detail LIKE \'%"code":"lockout"%\')'
    )
    for table in ("accounts", "signatories"):
        _weigh_failures(sa.table(table, sa.column("id"), sa.column("lockout", sa.JSON)))
    _move_reversals()


def _weigh_failures(table: sa.TableClause) -> None:
    """A mismatch stays one failure. A doubt was stored without its score, so it is dropped."""
    connection = op.get_bind()
    for row in connection.execute(sa.select(table).where(sa.cast(table.c.lockout, sa.Text) != "{}")).all():
        strikes = [{"at": at, "validation_id": None, "weight": 1} for at in row.lockout.get("mismatches", [])]
        lockout = {"strikes": strikes, "until": row.lockout.get("until")}
        connection.execute(sa.update(table).where(table.c.id == row.id).values(lockout=lockout))


def _move_reversals() -> None:
    """A reversed contest was taken off the day of its reversal. It belongs to the day when it was counted."""
    connection, moment = op.get_bind(), sa.DateTime(timezone=True)
    tallies = sa.table("tallies", sa.column("day", sa.Date), sa.column("name"), sa.column("total", sa.BigInteger))
    reversals = sa.text(
        "SELECT event.at, contest.decided_at, event.detail FROM proposals contest "
        "JOIN audit_events event ON event.subject_id = contest.id "
        "WHERE contest.status = 'reversed' AND event.action = 'contest.reversed' AND event.sequence IS NOT NULL"
    )
    for reversed_at, approved_at, detail in connection.execute(reversals.columns(at=moment, decided_at=moment)).all():
        for at, change in ((reversed_at, 1), (approved_at, -1)):
            day = (at - at.utcoffset() if at.tzinfo else at).date()
            counted = tallies.c.day == day, tallies.c.name == json.loads(detail).get("tally", "").removeprefix("-")
            connection.execute(sa.update(tallies).where(*counted).values(total=tallies.c.total + change))
