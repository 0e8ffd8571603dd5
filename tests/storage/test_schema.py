import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from app.domain.errors import Misconfigured
from app.storage.schema import HEAD, alembic_config
from app.storage.tables import metadata


def test_the_migrations_build_exactly_the_tables(branch):
    def ours(name, kind, _):
        return not (kind == "table" and name.startswith("procrastinate"))

    with branch.bank.ledger.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts={"include_name": ours}), metadata) == []
        assert ScriptDirectory.from_config(alembic_config(connection)).get_current_head() == HEAD


def test_a_database_from_a_newer_version_is_refused(start, branch):
    branch.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Misconfigured, match="newer Countersign"):
        start()
