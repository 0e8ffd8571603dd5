"""What the queries share."""

from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Row, Select, Table, func, select
from sqlalchemy.dialects import postgresql, sqlite

from app.domain.errors import NotFound
from app.domain.paging import Page

AnyRow = Row[*tuple[Any, ...]]
Query = Select[*tuple[Any, ...]]
SEALING_LOCK, MIGRATION_LOCK, POLICY_LOCK = range(0x4353_0001, 0x4353_0004)


def typed[M: BaseModel](model: type[M], row: AnyRow, **others: Any) -> M:
    return model.model_validate(row._asdict() | others)


def row_of(connection: Connection, table: Table, kind: str, row_id: str, lock: bool = False) -> AnyRow:
    query = select(table).filter_by(id=row_id)
    if (row := connection.execute(locking(query) if lock else query).first()) is None:
        raise NotFound(kind, row_id)
    return row


def locking(query: Query) -> Query:
    """Until the transaction ends. Rows that only refer to these can still be written."""
    return query.with_for_update(key_share=True)


def matching(query: Query, **filters: object) -> Query:
    """Narrow by those of the columns that were given a value."""
    return query.filter_by(**{column: value for column, value in filters.items() if value is not None})


def page_of(
    connection: Connection,
    query: Query,
    key: ColumnElement[Any],
    cursor: object,
    limit: int,
    newest_first: bool = False,
) -> Page[AnyRow]:
    if cursor is not None:
        query = query.where(key < cursor if newest_first else key > cursor)
    rows = connection.execute(query.order_by(key.desc() if newest_first else key).limit(limit + 1)).all()
    return Page(items=list(rows[:limit]), next_cursor=str(rows[limit - 1]._mapping[key]) if len(rows) > limit else None)


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def insert_new(connection: Connection, table: Table, row: dict[str, Any]) -> AnyRow | None:
    """The row as it was stored; None if something unique in it is taken."""
    return connection.execute(upsert(connection, table).on_conflict_do_nothing().returning(table), row).first()


def take_turn(connection: Connection, lock: int) -> None:
    """Exclude other holders of this lock until the transaction ends. SQLite has one writer anyway."""
    if connection.dialect.name != "sqlite":
        connection.execute(select(func.pg_advisory_xact_lock(lock)))
