"""Lists come a page at a time, by cursor, so that the thousandth page costs what the first does."""

from collections.abc import Callable, Iterator
from typing import Annotated

from pydantic import BaseModel, Field

from app.domain.terms import Strict

Limit = Annotated[int, Field(ge=1, le=500)]


class Paging(Strict):
    cursor: str | None = Field(None, pattern=r"^[!-~]{1,120}$", description="The previous page's `next_cursor`.")
    limit: Limit = 50


class Page[T](BaseModel):
    items: list[T]
    next_cursor: str | None = Field(description="Null on the last page.")

    def map[U](self, change: Callable[[T], U]) -> Page[U]:
        return Page(items=[change(item) for item in self.items], next_cursor=self.next_cursor)


def every_item[T](fetch: Callable[[Paging], Page[T]]) -> Iterator[T]:
    page = fetch(Paging(limit=500))
    yield from page.items
    while page.next_cursor:
        page = fetch(Paging(cursor=page.next_cursor, limit=500))
        yield from page.items
