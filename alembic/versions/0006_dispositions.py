"""Risk and disposition, reviews of items that failed, whole cheques, shadow batches and accounts' arrangements."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

Id = sa.String().with_variant(sa.String(collation="C"), "postgresql")
Moment = sa.DateTime(timezone=True)
DISPOSED = "disposition", "disposition_cause", "disposed_by", "return_reason"


def upgrade() -> None:
    _add_columns()
    _dispose()
    _copy_to_reviews_and_items()
    for columns in ([], ["batch_id"], ["reason"], ["sampled"]):
        _index("reviews", *columns, "status", "risk", "id")
    _index("batch_items", "batch_id", "risk", "position")


def _add_columns() -> None:
    with op.batch_alter_table("reviews") as reviews:
        reviews.drop_constraint("fk_reviews_id", type_="foreignkey")
        reviews.alter_column("account_id", nullable=True)
    for table in ("validations", "reviews", "batch_items"):
        _add(table, sa.Text, "disposed_by", "return_reason", disposition="held", disposition_cause="decision")
    for table in ("reviews", "batch_items"):
        _add(table, sa.Float, risk="0")
        _add(table, sa.Text, attention="always")
    _add("accounts", sa.JSON, arrangements="{}")
    _add("reviews", sa.Text, "transaction_id", "amount", "currency", "message", "chosen_reason")
    _add("reviews", sa.Text, "released_by", "released_as")
    _add("reviews", Moment, "created_at")
    _add("reviews", sa.Integer, "position")
    _add("reviews", sa.Float, "size")
    _add("reviews", sa.Boolean, sampled=sa.false())
    _add("batches", sa.Boolean, shadow=sa.false())
    _add("batches", Moment, "last_done_at")
    op.execute("UPDATE batches SET last_done_at = finished_at WHERE status = 'done'")
    _add("batches", Id, "live_id", "proposed_policy")
    _add("batches", sa.Text, "proposed_calibration", "calibration")
    _add("batches", sa.JSON, extra_columns="[]")
    _add("batch_items", sa.Text, "routing_number", "sequence_number", "serial_number")
    _add("batch_items", sa.Text, "outcome_in_force", "attention_in_force", "disposition_in_force")
    _add("batch_items", sa.Boolean, remotely_created=sa.false(), misread=sa.false())
    _add("batch_items", sa.JSON, extra="{}")
    _add("batch_items", Id, "review_id")
    _add("batch_items", sa.Float, "risk_in_force", exposure="0")
    _add("batch_items", sa.Integer, "same_cheque_as", "same_image_as")
    _add("batch_uploads", sa.LargeBinary, "back")
    op.create_table(
        "kept_cheques",
        sa.Column("id", Id, primary_key=True),
        sa.Column("account_id", Id, index=True),
        sa.Column("kept_at", Moment, nullable=False),
        sa.Column("settled_at", Moment, index=True),
        sa.Column("sides", sa.JSON, nullable=False),
        sa.Column("page", sa.Integer),
        sa.Column("front", sa.LargeBinary),
        sa.Column("back", sa.LargeBinary),
    )


def _dispose() -> None:
    """By the decision and the review. What was contested is held until upkeep has weighed its contests."""
    op.execute("UPDATE validations SET disposition = 'pay' WHERE decision = 'accept'")
    op.execute("UPDATE validations SET disposition = 'return' WHERE decision = 'reject'")
    op.execute(
        "UPDATE validations SET disposition_cause = 'reviewer', disposed_by = reviews.resolved_by, "
        "disposition = CASE reviews.resolution WHEN 'accept' THEN 'pay' ELSE 'return' END "
        "FROM reviews WHERE reviews.id = validations.id AND reviews.resolution IS NOT NULL"
    )
    reasons = {"known_forgery": "Z", "mismatch": "L", "duplicate": "Y", "signature_missing": "K"}
    cases = " ".join(f"WHEN detail LIKE '%\"code\":\"{code}\"%' THEN '{reason}'" for code, reason in reasons.items())
    op.execute(
        f"UPDATE validations SET return_reason = CASE {cases} WHEN detail LIKE '% more must sign.%' THEN 'K' "
        "WHEN detail LIKE '%The mandate covers amounts%' THEN 'P' WHEN detail LIKE '%No mandate is in force%' THEN 'Q' "
        "ELSE 'L' END WHERE disposition = 'return'"
    )
    op.execute(
        "UPDATE validations SET disposition = 'held', disposition_cause = 'contest', disposed_by = NULL WHERE id IN "
        "(SELECT validation_id FROM proposals WHERE kind = 'contest' AND status IN ('pending', 'approved'))"
    )
    day = "CAST(created_at AT TIME ZONE 'UTC' AS date)" if _on_postgres() else "date(created_at)"
    op.execute(f"INSERT INTO tallies SELECT {day}, disposition, count(*) FROM validations GROUP BY 1, 2")


def _copy_to_reviews_and_items() -> None:
    """No chance was worked out for them, so what was not accepted counts its whole amount."""
    copied = ", ".join(f"{name} = validations.{name}" for name in DISPOSED)
    amount, currency = (
        f"CAST(detail AS json) ->> '{name}'" if _on_postgres() else f"json_extract(detail, '$.{name}')"
        for name in ("amount", "currency")
    )
    op.execute(
        f"UPDATE reviews SET {copied}, transaction_id = validations.transaction_id, amount = {amount}, "
        f"currency = {currency}, created_at = validations.created_at FROM validations WHERE validations.id = reviews.id"
    )
    op.execute("UPDATE reviews SET size = CAST(amount AS float), risk = coalesce(CAST(amount AS float), 1000)")
    op.execute(f"UPDATE batch_items SET {copied} FROM validations WHERE validations.id = batch_items.validation_id")
    op.execute(
        "UPDATE reviews SET position = item.position FROM batch_items item WHERE item.validation_id = reviews.id"
    )
    op.execute("UPDATE batch_items SET exposure = coalesce(CAST(amount AS float), 1000)")
    op.execute(
        "UPDATE batch_items SET risk = exposure * CASE outcome WHEN 'accept' THEN 0.005 ELSE 1 END, "
        "attention = CASE WHEN outcome IN ('accept', 'reject') THEN 'never' ELSE 'always' END, "
        "review_id = CASE outcome WHEN 'review' THEN validation_id END"
    )


def _add(table: str, kind: object, *optional: str, **defaults: object) -> None:
    for name in optional:
        op.add_column(table, sa.Column(name, kind))
    for name, default in defaults.items():
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))


def _index(table: str, *columns: str) -> None:
    op.create_index(f"ix_{table}_{'_'.join(columns)}", table, columns)


def _on_postgres() -> bool:
    return op.get_bind().dialect.name == "postgresql"
