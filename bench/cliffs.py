"""Uses that could be far slower than their near neighbours. Arguments choose among the parts."""

import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import datasets
from datasets import Matrix
from harness import connect, duration, median_seconds, print_table, stopwatch, transaction

ROWS = 50_000
NEAREST = "SELECT id FROM {} WHERE v MATCH :q LIMIT 10"
BY_COSINE = "SELECT id FROM plain ORDER BY vec_cosine(v, :q) DESC LIMIT 10"

# A use and its seconds, then what it is compared with and that one's seconds.
Result = tuple[str, float, str, float]


def build(path: Path, vectors: Matrix) -> None:
    """The same rows in the ordinary table `plain`, and the vecsim tables `t` and `twin`."""
    db = connect(path)
    db.execute("CREATE TABLE plain(id INTEGER PRIMARY KEY, g INTEGER, name TEXT, v BLOB)")
    db.execute("CREATE INDEX plain_g ON plain(g)")
    db.execute("CREATE TABLE stock(id INTEGER PRIMARY KEY, portions INTEGER)")
    columns = f"id INTEGER PRIMARY KEY, g INTEGER INDEXED, name TEXT, v float[{vectors.shape[1]}]"
    with transaction(db):
        rows = ((i, i * 7919 % 1000, f"row {i}", v.tobytes()) for i, v in enumerate(vectors, 1))
        db.executemany("INSERT INTO plain VALUES (?, ?, ?, ?)", rows)
        db.execute("INSERT INTO stock SELECT id, id % 10000 = 0 FROM plain")
        for table in ("t", "twin"):
            db.execute(f"CREATE VIRTUAL TABLE {table} USING vecsim({columns})")
            db.execute(f"INSERT INTO {table} SELECT * FROM plain")
    db.execute("PRAGMA journal_mode = WAL")
    db.close()


def timed(query: bytes, *steps: tuple[sqlite3.Connection, str], runs: int = 9) -> float:
    """The time of running the statements in turn, once the cache is warm."""

    def work() -> None:
        for db, sql in steps:
            db.execute(sql, {"q": query}).fetchall()

    work()
    work()
    return median_seconds(work, runs)


def snapshots(path: Path, query: bytes) -> Iterator[Result]:
    search = NEAREST.format("twin")
    with closing(connect(path)) as old, closing(connect(path)) as new:
        together = timed(query, (old, search), (new, search))
        with transaction(old):
            old.execute(search, {"q": query}).fetchall()
            new.execute("UPDATE twin SET v = v WHERE id % 100 = 0")
            apart = timed(query, (old, search), (new, search))
    yield "two readers on different snapshots", apart, "on one snapshot", together


def small_cache(path: Path, query: bytes) -> Iterator[Result]:
    with closing(connect(path)) as db:
        steps = [(db, NEAREST.format(table)) for table in ("t", "twin")]
        ample = timed(query, *steps)
        needed, limit = db.execute(
            "SELECT vecsim_info() ->> 'cache_bytes', vecsim_config('cache_mb')"
        ).fetchone()
        db.execute("SELECT vecsim_config('cache_mb', ?)", [round(0.97 * needed / 2**20)])
        short = timed(query, *steps)
        db.execute("SELECT vecsim_config('cache_mb', ?)", [limit])
    yield "two tables in a cache 3% too small", short, "in one that fits", ample


def scans(path: Path, query: bytes) -> Iterator[Result]:
    cases = {
        "ORDER BY g, id LIMIT 10": "SELECT id FROM {} ORDER BY g, id LIMIT 10",
        "keyset paging": "SELECT id FROM {} WHERE (g, id) > (500, 9) ORDER BY g, id LIMIT 10",
        "count(*)": "SELECT count(*) FROM {}",
        "ORDER BY vec_cosine(...)": BY_COSINE.replace("plain", "{}"),
    }
    with closing(connect(path)) as db:
        for name, sql in cases.items():
            ours, theirs = (timed(query, (db, sql.format(table))) for table in ("t", "plain"))
            yield name, ours, "an ordinary table", theirs


def self_joins(path: Path, query: bytes) -> Iterator[Result]:
    join = "SELECT b.id FROM t a JOIN t b ON b.v MATCH a.v AND {} WHERE a.g < 3"
    with closing(connect(path)) as db:
        for cut in ("b.distance < 0.1", "b.k = 5"):
            less, unequal = (
                timed(query, (db, join.format(f"{cut} AND b.id {op} a.id")), runs=3)
                for op in ("<", "<>")
            )
            yield f"a self-join with b.id < a.id and {cut}", less, "with <>", unequal


def drains(path: Path, query: bytes) -> Iterator[Result]:
    cases = {
        "an OR that 1 row passes": "t WHERE v MATCH :q AND (name = 'row 7' OR g < 0)",
        "a join that 5 rows pass": "t JOIN stock USING (id) WHERE v MATCH :q AND portions",
        "ORDER BY distance, name": "t WHERE v MATCH :q ORDER BY distance, name",
        "GROUP BY g": "t WHERE v MATCH :q GROUP BY g ORDER BY min(distance)",
    }
    with closing(connect(path)) as db:
        for name, sql in cases.items():
            ours = timed(query, (db, f"SELECT id FROM {sql} LIMIT 10"))
            other = "ORDER BY vec_cosine(...) on an ordinary table"
            yield f"a search with {name}", ours, other, timed(query, (db, BY_COSINE))


def deletion(path: Path, _query: bytes) -> Iterator[Result]:
    with closing(connect(shutil.copy(path, path.with_name("copy.db")))) as db:
        ours, theirs = (
            stopwatch(partial(db.execute, f"DELETE FROM {table}"))[0] for table in ("t", "plain")
        )
    yield "DELETE FROM t", ours, "an ordinary table", theirs


PARTS: Sequence[Callable[[Path, bytes], Iterator[Result]]] = (
    small_cache,
    snapshots,
    scans,
    self_joins,
    drains,
    deletion,
)


def main() -> None:
    words = datasets.words()
    chosen = [part for part in PARTS if part.__name__ in sys.argv[1:]] or PARTS
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cliffs.db"
        build(path, words.rows[:ROWS])
        rows = [
            [use, duration(taken), other, duration(base), f"{taken / base:.2f}x"]
            for part in chosen
            for use, taken, other, base in part(path, words.queries[0].tobytes())
        ]
    print_table(f"Cliffs, at {ROWS:,} words", ["use", "time", "beside", "time", "ratio"], rows)


if __name__ == "__main__":
    main()
