"""The job queue on PostgreSQL: procrastinate 3.10's schema, frozen, as that library's own file changes."""

from pathlib import Path

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        schema = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8")
        connection.exec_driver_sql(schema, execution_options={"no_parameters": True})
