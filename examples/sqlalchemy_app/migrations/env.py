"""Alembic's settings. Only `include_name` is there for vecsim."""

from alembic import context
from catalog import Base, connect

with connect().begin() as connection:
    context.configure(
        connection=connection,
        target_metadata=Base.metadata,
        render_as_batch=True,
        # All that the index makes starts with its name. Autogenerate would offer to drop it.
        include_name=lambda name, _type, _parents: not (name or "").startswith("products_near"),
    )
    context.run_migrations()
