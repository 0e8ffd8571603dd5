"""Validations and their results."""

from collections.abc import Sequence
from decimal import Decimal

from sqlalchemy import Connection, bindparam, func, insert, select

from app.domain.errors import NotFound
from app.domain.paging import Page, Paging
from app.domain.terms import Decision
from app.domain.validations.disposition import Disposed
from app.domain.validations.presentations import Presented
from app.domain.validations.validation import Result, Validation
from app.storage.queries.proposals import disowned
from app.storage.records import RESULT, VALIDATION
from app.storage.rows import AnyRow, matching, page_of, row_of, typed
from app.storage.tables import images, proposals, results, reviews, validations

_MOST_PRESENTATIONS = 100
_INSERT = {table: insert(table) for table in (validations, results)}
_SAME_NUMBER = (
    select(validations, reviews.c.resolution)
    .outerjoin(reviews, reviews.c.id == validations.c.id)
    .where(validations.c.account_id == bindparam("account"), validations.c.transaction_id == bindparam("number"))
    .order_by(validations.c.id.desc())
    .limit(_MOST_PRESENTATIONS)
)
_FAILED_AND_PAID = select(*reviews.c["id", "batch_id", "amount", "currency"]).where(
    reviews.c.account_id == bindparam("account"),
    reviews.c.transaction_id == bindparam("number"),
    reviews.c.status == "resolved",
    reviews.c.resolution == "accept",
    reviews.c.message.is_not(None),
)


def add(connection: Connection, validation: Validation) -> None:
    row = {name: getattr(validation, name) for name in ("id", "account_id", "created_at", "decision", "transaction_id")}
    detail = VALIDATION.as_text(validation, exclude={"results", "disposed"})
    connection.execute(_INSERT[validations], {**row, **dict(validation.disposed), "detail": detail})
    for position, result in enumerate(validation.results):
        row = {"id": result.id, "validation_id": validation.id, "signatory_id": result.signatory_id}
        connection.execute(_INSERT[results], {**row, "position": position, "detail": RESULT.as_text(result)})


def find(connection: Connection, validation_id: str) -> Validation:
    return _whole(connection, [row_of(connection, validations, "validation", validation_id)])[0]


def with_result(connection: Connection, result_id: str) -> Validation:
    if (row := connection.execute(select(validations).join(results).where(results.c.id == result_id)).first()) is None:
        raise NotFound("result", result_id)
    return _whole(connection, [row])[0]


def account_of_result(connection: Connection, result_id: str) -> str | None:
    return connection.execute(select(validations.c.account_id).join(results).where(results.c.id == result_id)).scalar()


def page(connection: Connection, account_id: str, decision: Decision | None, paging: Paging) -> Page[Validation]:
    query = matching(select(validations), account_id=account_id, decision=decision)
    rows = page_of(connection, query, validations.c.id, paging.cursor, paging.limit, newest_first=True)
    return Page(items=_whole(connection, rows.items), next_cursor=rows.next_cursor)


def presentations(
    connection: Connection, account_id: str, transaction_id: str | None, amount: Decimal | None, currency: str | None
) -> list[Presented]:
    """Of one cheque, oldest first. Without a transaction id and an amount, no two items are known to be one cheque."""
    if transaction_id is None or amount is None:
        return []
    cheque = {"account": account_id, "number": transaction_id}

    def is_it(other_amount: Decimal | str | None, other_currency: str | None) -> bool:
        return (
            other_amount is not None
            and Decimal(other_amount) == amount
            and len({other_currency, currency} - {None}) < 2
        )

    numbered = (
        (_validation(row, []), row.resolution) for row in reversed(connection.execute(_SAME_NUMBER, cheque).all())
    )
    same = [(one, resolution) for one, resolution in numbered if is_it(*one.money)]
    forged = disowned(connection, [one.id for one, _ in same]) if same else {}
    failed = (row for row in connection.execute(_FAILED_AND_PAID, cheque) if is_it(row.amount, row.currency))
    return [Presented(row.id, row.batch_id, True, False) for row in failed] + [
        Presented(one.id, one.batch_id, one.disposed.disposition == "pay", resolution == "reject" or one.id in forged)
        for one, resolution in same
    ]


def reviewed_alone(connection: Connection, signatory_id: str, most: int) -> list[tuple[Result, Decision]]:
    """Their latest signatures that a reviewer decided: each new ink, alone on its document, and uncontested."""
    others = results.alias()
    query = (
        select(results.c.detail, reviews.c.resolution)
        .join_from(images, results, results.c.id == images.c.id)
        .join(reviews, reviews.c.id == results.c.validation_id)
        .where(images.c.signatory_id == signatory_id, reviews.c.resolution.is_not(None))
        .where(images.c.original_id == reviews.c.id)
        .where(select(func.count()).where(others.c.validation_id == reviews.c.id).scalar_subquery() == 1)
        .where(~select(proposals).filter_by(validation_id=reviews.c.id, status="approved").exists())
    )
    rows = connection.execute(query.order_by(images.c.ordinal.desc()).limit(most))
    return [(RESULT.read(detail), resolution) for detail, resolution in rows]


def _whole(connection: Connection, rows: Sequence[AnyRow]) -> list[Validation]:
    """With their results, in one more query however many there are."""
    parts: dict[str, list[Result]] = {row.id: [] for row in rows}
    for part in connection.execute(
        select(results).where(results.c.validation_id.in_(parts)).order_by(results.c.position)
    ):
        parts[part.validation_id].append(RESULT.read(part.detail))
    return [_validation(row, parts[row.id]) for row in rows]


def _validation(row: AnyRow, own: list[Result]) -> Validation:
    return VALIDATION.read(row.detail, results=own, disposed=typed(Disposed, row))
