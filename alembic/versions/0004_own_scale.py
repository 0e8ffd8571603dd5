"""Each signatory's history of undisputed scores."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("signatories", sa.Column("history", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("signatories", sa.Column("scaled_through", sa.Integer(), server_default="0"))
    op.add_column("signatories", sa.Column("scaled_on", sa.Date()))
