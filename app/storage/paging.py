"""Lists come a page at a time, by cursor, so that the thousandth page costs what the first does."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Select

from app.domain.terms import Strict
from app.storage.database import AnyRow

T = TypeVar("T")
Limit = Annotated[int, Field(ge=1, le=500)]
Position = Annotated[int, Field(ge=0, lt=2**63)]


class Paging(Strict):
    cursor: str | None = Field(None, pattern=r"^[!-~]{1,120}$", description="The previous page's `next_cursor`.")
    limit: Limit = 50


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None = Field(description="Null on the last page.")


def page_of(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    key: ColumnElement[Any],
    cursor: object,
    limit: int,
    newest_first: bool = False,
) -> tuple[Sequence[AnyRow], str | None]:
    if cursor is not None:
        query = query.where(key < cursor if newest_first else key > cursor)
    rows = connection.execute(query.order_by(key.desc() if newest_first else key).limit(limit + 1)).all()
    return rows[:limit], str(rows[limit - 1]._mapping[key]) if len(rows) > limit else None


def matching(query: Select[*tuple[Any, ...]], **filters: object) -> Select[*tuple[Any, ...]]:
    """Narrow by those of the columns that were given a value."""
    return query.filter_by(**{column: value for column, value in filters.items() if value is not None})
