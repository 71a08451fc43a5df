"""Create the products, and the index on their embeddings."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "products",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False, unique=True),
        sa.Column("price", sa.Integer, nullable=False, index=True),
        sa.Column("embedding", sa.LargeBinary),
    )
    op.execute(
        "CREATE VIRTUAL TABLE products_near USING vecsim(content=products, embedding float[3])"
    )


def downgrade() -> None:
    op.drop_table("products_near")
    op.drop_table("products")
