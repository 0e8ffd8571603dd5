"""A cheque's presentations so far, and what people have said of each."""

import json
from decimal import Decimal

from sqlalchemy import Connection, bindparam, select

from app.domain.validations.presentations import Presented
from app.storage.tables import proposals, reviews, validations

_MOST = 100
_SAME_NUMBER = (
    select(*validations.c["id", "decision", "detail"], reviews.c.resolution)
    .outerjoin(reviews)
    .where(validations.c.account_id == bindparam("account"), validations.c.transaction_id == bindparam("number"))
    .order_by(validations.c.id.desc())
    .limit(_MOST)
)


def presentations_of(
    connection: Connection, account_id: str, transaction_id: str | None, amount: Decimal | None, currency: str | None
) -> list[Presented]:
    """Oldest first. Without a transaction id and an amount, no two items are known to be one cheque."""
    if transaction_id is None or amount is None:
        return []
    rows = connection.execute(_SAME_NUMBER, {"account": account_id, "number": transaction_id}).all()
    same = [
        (row, facts)
        for row, facts in ((row, json.loads(row.detail)) for row in reversed(rows))
        if facts["amount"] and Decimal(facts["amount"]) == amount and len({facts["currency"], currency} - {None}) < 2
    ]
    claims = disowned(connection, [row.id for row, _ in same]) if same else {}
    return [
        Presented(
            row.id,
            in_batch=facts["batch_id"] is not None,
            paid="accept" in (row.decision, row.resolution),
            refused=row.resolution == "reject",
            disowned=row.id in claims,
        )
        for row, facts in same
    ]


def disowned(connection: Connection, validation_ids: list[str]) -> dict[str, str]:
    """For those that a pending or approved contest says are forged, that contest's id."""
    live = select(proposals).filter_by(kind="contest").where(proposals.c.status.in_(["pending", "approved"]))
    rows = connection.execute(live.where(proposals.c.validation_id.in_(validation_ids)))
    return {row.validation_id: row.id for row in rows if row.content["actual"] == "forged"}
