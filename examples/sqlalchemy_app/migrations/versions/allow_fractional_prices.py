"""Allow fractional prices."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def retype_price(new_type: type[sa.Double[float]] | type[sa.Integer]) -> None:
    with op.batch_alter_table("products") as batch:
        batch.alter_column("price", type_=new_type)
    # A batch copies the table without its triggers. Until this, searches are right, but slow.
    op.execute("INSERT INTO products_near(products_near) VALUES ('rebuild')")


def upgrade() -> None:
    retype_price(sa.Double)


def downgrade() -> None:
    retype_price(sa.Integer)
