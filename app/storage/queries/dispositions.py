"""One item's disposition, wherever it is shown."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select, update

from app.domain.validations.disposition import Disposed
from app.storage.rows import locking
from app.storage.tables import batch_items, proposals, validations

_LOCK = locking(select(validations.c.id).where(validations.c.id == bindparam("id")))
_VALIDATION = update(validations).where(validations.c.id == bindparam("row"))
_ITEM = update(batch_items).where(
    batch_items.c.batch_id == bindparam("batch"), batch_items.c.position == bindparam("item")
)


def lock(connection: Connection, validation_id: str) -> None:
    connection.execute(_LOCK, {"id": validation_id})


def position_of(connection: Connection, batch_id: str, validation_id: str) -> int | None:
    return connection.execute(
        select(batch_items.c.position).filter_by(batch_id=batch_id, validation_id=validation_id)
    ).scalar()


def store(
    connection: Connection, disposed: Disposed, validation_id: str | None, batch_id: str | None, position: int | None
) -> None:
    if validation_id:
        connection.execute(_VALIDATION, {"row": validation_id, **dict(disposed)})
    if position:
        connection.execute(_ITEM, {"batch": batch_id, "item": position, **dict(disposed)})


def unweighed(connection: Connection) -> Sequence[str]:
    """Validations that were contested before there were dispositions. Revision 0006 marks them so."""
    marked = select(validations.c.id).filter_by(disposition_cause="contest", disposed_by=None)
    return connection.scalars(marked.where(validations.c.id.in_(select(proposals.c.validation_id)))).all()
