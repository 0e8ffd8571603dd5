"""Runs on the connection that app.storage.schema hands over, inside its transaction."""

from alembic import context

from app.storage.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    include_name=lambda name, kind, _: not (kind == "table" and name.startswith("procrastinate_")),
    render_as_batch=True,
)
context.run_migrations()
