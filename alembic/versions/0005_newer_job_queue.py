"""The job queue on PostgreSQL: procrastinate's own migrations from 3.10 to 3.12, frozen."""

from pathlib import Path

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        schema = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8")
        connection.exec_driver_sql(schema, execution_options={"no_parameters": True})
