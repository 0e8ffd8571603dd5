"""Bring a database to the current schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from app.domain.errors import Misconfigured
from app.storage.database import Database
from app.storage.rows import MIGRATION_LOCK, take_turn

if TYPE_CHECKING:
    from alembic.config import Config

HEAD = "0006"


def exists(database: Database) -> bool:
    if database.embedded and not database.path.is_file():  # Connecting would create it.
        return False
    with database.read() as connection:
        return _revision(connection) is not None


@contextmanager
def setting_up(database: Database) -> Iterator[Connection]:
    """A transaction that processes which start together take in turn."""
    with database.write(patient=True) as connection:
        take_turn(connection, MIGRATION_LOCK)
        yield connection


def migrate(database: Database) -> None:
    if database.embedded:
        database.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with database.read() as connection:
        if _revision(connection) == HEAD:
            return
    from alembic import command, util  # Slow to import, and seldom needed.

    with setting_up(database) as connection:
        try:
            command.upgrade(alembic_config(connection), "head")
        except util.CommandError as error:
            raise Misconfigured(f"The database was made by a newer Countersign; upgrade this one. {error}") from error


def alembic_config(connection: Connection) -> Config:
    from alembic.config import Config

    packaged = Path(__file__).parent / "migrations"  # In a wheel; a checkout has them at its top.
    folder = packaged if packaged.is_dir() else Path(__file__).parents[2] / "alembic"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
