"""The applications in examples/, used as their developers would use them."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import delete, text, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from sqlite_vecsim import vector

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CATALOG, NOTEBOOK = EXAMPLES / "sqlalchemy_app", EXAMPLES / "django_app"
ALEMBIC = ["-m", "alembic", "-c", CATALOG / "alembic.ini"]
CHECK = "INSERT INTO {0}({0}) VALUES ('integrity-check')"


def run(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tables(path):
    with closing(sqlite3.connect(path)) as db:
        return {name for (name,) in db.execute("SELECT tbl_name FROM sqlite_schema")}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(CATALOG)
    monkeypatch.syspath_prepend(NOTEBOOK)


def test_alembic_migrates_a_filled_table_and_offers_to_drop_nothing():
    import catalog

    run(*ALEMBIC, "upgrade", "1")
    found = run(CATALOG / "catalog.py")
    assert found.split()[1::2] == ["raincoat", "jumper", "blazer"]
    run(*ALEMBIC, "upgrade", "head")
    assert run(CATALOG / "catalog.py") == found
    with catalog.connect().begin() as connection:
        connection.execute(text(CHECK.format("products_near")))
    assert "No new upgrade operations" in run(*ALEMBIC, "check")
    run(*ALEMBIC, "downgrade", "base")
    assert tables("catalog.db") == {"alembic_version"}


def test_sqlalchemy_writes_as_to_any_table():
    from catalog import Product, connect, nearest

    run(*ALEMBIC, "upgrade", "head")
    with Session(connect()) as session:

        def names():
            return [product.name for product, _ in nearest(session, [1, 0, 0], budget=10)]

        products = [Product(name=f"p{i}", price=i, embedding=vector([1, i, 0])) for i in range(20)]
        session.add_all(products)
        session.commit()
        assert [product.id for product in products] == list(range(1, 21))
        assert names() == ["p0", "p1", "p2"]

        products[0].embedding = None
        session.delete(products[1])
        upsert = insert(Product).values(name="p9", price=0)
        upsert = upsert.on_conflict_do_update(["name"], set_={"embedding": vector([1, 0, 0])})
        assert session.scalar(upsert.returning(Product.id)) == 10
        assert names() == ["p9", "p2", "p3"]
        session.rollback()
        assert names() == ["p0", "p1", "p2"]

        added = session.execute(insert(Product).values(name="new", price=1))
        assert added.inserted_primary_key == (21,)
        moved = update(Product).where(Product.price < 3).values(embedding=vector([0, 0, 1]))
        assert session.execute(moved).rowcount == 4
        assert session.execute(delete(Product).where(Product.price.between(3, 4))).rowcount == 2
        assert names() == ["p5", "p6", "p7"]
        with pytest.raises(IntegrityError, match="must have 3 dimensions"):
            session.execute(update(Product).values(embedding=vector([1, 2])))


def test_django():
    import manage

    manage.set_up()
    from django.core.management import call_command
    from django.db import IntegrityError, connection
    from notes.models import Folder, Note

    def texts():
        return [note.text for note in work.nearest([1, 0, 0])]

    call_command("migrate", "notes", "0001")
    work, home = (Folder.objects.create(name=name) for name in ("work", "home"))
    with closing(sqlite3.connect("notes.db")) as other_program, other_program:
        columns = "folder_id, text, embedding"
        other_program.execute(f"INSERT INTO notes_note({columns}) VALUES (1, 'old', '[1,9,0]')")
    call_command("migrate")
    call_command("makemigrations", check=True, dry_run=True)
    connection.cursor().execute(CHECK.format("notes_near"))

    note = Note(folder=work, text="draft", embedding=vector([1, 5, 0]))
    note.save()
    note.text = "saved twice"
    note.save()
    assert (note.pk, Note.objects.count()) == (2, 2)
    many = Note.objects.bulk_create(
        Note(folder=[work, home][i % 2], text=str(i), embedding=vector([1, i, 0])) for i in range(4)
    )
    assert [note.pk for note in many] == [3, 4, 5, 6]
    assert texts() == ["0", "2", "saved twice"]
    assert Note.objects.filter(text__in=["0", "1"]).update(embedding=None) == 2
    assert texts() == ["2", "saved twice", "old"]

    (found,) = home.nearest([1, 3, 0])
    assert (found, found.pinned, found.distance) == (many[3], False, pytest.approx(0, abs=1e-6))
    with pytest.raises(IntegrityError, match="must have 3 dimensions"):
        Note.objects.create(folder=home, embedding=vector([1]))
    Folder.objects.filter(name="work").delete()
    assert texts() == []

    call_command("migrate", "notes", "zero")
    assert tables("notes.db") == {"django_migrations", "sqlite_sequence"}
