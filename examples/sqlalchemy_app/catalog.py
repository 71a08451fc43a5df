"""A catalog on SQLAlchemy. Products are an ordinary model, and `products_near` is an index on it.

Run `alembic upgrade head` first. The database is catalog.db in the current folder.
"""

from collections.abc import Sequence

from sqlalchemy import Engine, column, create_engine, event, select, table
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

import sqlite_vecsim
from sqlite_vecsim import vector


class Base(DeclarativeBase):
    pass


class Product(Base):
    __tablename__ = "products"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    price: Mapped[float] = mapped_column(index=True)
    embedding: Mapped[bytes | None]


# This is no part of the metadata, so that create_all and Alembic do not try to create it.
NEAR = table("products_near", *map(column, ["id", "price", "embedding", "distance"]))


def connect() -> Engine:
    engine = create_engine("sqlite:///catalog.db")
    event.listen(engine, "connect", lambda connection, _: sqlite_vecsim.load(connection))
    return engine


def nearest(session: Session, query: Sequence[float], budget: float) -> list[tuple[Product, float]]:
    """The three nearest products within a budget. A filter on NEAR runs inside the search."""
    search = (
        select(Product, NEAR.c.distance)
        .join_from(NEAR, Product, Product.id == NEAR.c.id)
        .where(NEAR.c.embedding.match(vector(query)), NEAR.c.price <= budget)
        .order_by(NEAR.c.distance)
        .limit(3)
    )
    return [(product, distance) for product, distance in session.execute(search)]


def main() -> None:
    stock = [  # the dimensions are warm, waterproof and formal
        ("raincoat", 60, [0.2, 1, 0.1]),
        ("parka", 180, [1, 0.8, 0]),
        ("jumper", 45, [1, 0, 0.2]),
        ("blazer", 90, [0.3, 0, 1]),
    ]
    with Session(connect()) as session:
        if not session.scalar(select(Product).limit(1)):
            session.add_all(Product(name=n, price=p, embedding=vector(v)) for n, p, v in stock)
            session.commit()
        for product, distance in nearest(session, [1, 0.9, 0], budget=100):
            print(f"{distance:.3f}  {product.name}")


if __name__ == "__main__":
    main()
