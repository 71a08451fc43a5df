"""One program on sqlite-vec, and on vecsim loaded as vec0. An argument names the data set."""

import itertools
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sqlite_vec

import datasets
from datasets import Matrix
from harness import LIBRARY, connect, duration, median_each, print_table, stopwatch, transaction

ROWS = 100_000
LIBRARIES = {
    "vecsim": str(Path(LIBRARY).with_name("vec0")),
    "sqlite-vec": sqlite_vec.loadable_path(),
}
SEARCHES = {"vecsim": 200, "sqlite-vec": 7}
WRITES = 200

Seconds = dict[str, float]


@dataclass(frozen=True)
class Kind:
    """A type of column, and the SQL that makes its vector from a blob of floats."""

    name: str
    column: str
    vector: str = "?"

    @property
    def search(self) -> str:
        return f"SELECT distance FROM items WHERE v MATCH {self.vector} AND k = 10"


FLOAT = Kind("float", "float[{}]")
KINDS = [
    FLOAT,
    Kind("float, cosine", "float[{}] distance_metric=cosine"),
    Kind("float, L1", "float[{}] distance_metric=l1"),
    Kind("int8", "int8[{}]", "vec_quantize_int8(?, 'unit')"),
    Kind("bit", "bit[{}]", "vec_quantize_binary(?)"),
]


def fill(db: sqlite3.Connection, kind: Kind, rows: Matrix) -> None:
    db.execute(f"CREATE VIRTUAL TABLE items USING vec0(v {kind.column.format(rows.shape[1])})")
    with transaction(db):
        insert = f"INSERT INTO items(v) VALUES ({kind.vector})"
        db.executemany(insert, ([row.tobytes()] for row in rows))


def search(db: sqlite3.Connection, kind: Kind, query: Matrix) -> list[float]:
    return [distance for (distance,) in db.execute(kind.search, [query.tobytes()])]


def warm_seconds(db: sqlite3.Connection, kind: Kind, queries: Matrix) -> float:
    """The median time of a search, after half as many others."""
    warming, timed = np.split(queries, [len(queries) // 3])
    for query in warming:
        search(db, kind, query)
    return median_each(lambda query: search(db, kind, query), timed)


def write_seconds(db: sqlite3.Connection, queries: Matrix) -> Seconds:
    """The mean time of a one-row write, with its share of a commit."""
    rowids = iter(np.random.default_rng(1).permutation(ROWS).tolist())
    blobs = itertools.cycle(query.tobytes() for query in queries)
    writes: dict[str, Callable[[], object]] = {
        "INSERT": lambda: db.execute("INSERT INTO items(v) VALUES (?)", [next(blobs)]),
        "UPDATE": lambda: db.execute(
            "UPDATE items SET v = ? WHERE rowid = ?", [next(blobs), next(rowids) + 1]
        ),
        "DELETE": lambda: db.execute("DELETE FROM items WHERE rowid = ?", [next(rowids) + 1]),
    }

    def seconds(write: Callable[[], object], together: int) -> float:
        def run() -> None:
            for _ in range(WRITES // together):
                with transaction(db):
                    for _ in range(together):
                        write()

        return stopwatch(run)[0] / WRITES

    return {
        f"{name}, {together} to a commit": seconds(write, together)
        for name, write in writes.items()
        for together in (1, WRITES)
    }


def measure(library: str, path: Path, kind: Kind, rows: Matrix, queries: Matrix) -> Seconds:
    db = connect(path, LIBRARIES[library])
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    taken = {f"load {kind.name}": stopwatch(lambda: fill(db, kind, rows))[0]}
    taken[f"search {kind.name}"] = warm_seconds(db, kind, queries[: SEARCHES[library]])
    if kind is FLOAT:
        taken |= write_seconds(db, queries)
    db.close()
    return taken


def check_agreement(folder: Path, kind: Kind, query: Matrix) -> None:
    ours, theirs = (
        search(connect(folder / library, path), kind, query) for library, path in LIBRARIES.items()
    )
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-6)


def in_place_seconds(path: Path, queries: Matrix) -> tuple[Seconds, float]:
    """vecsim's searches of the file that sqlite-vec wrote, and the time to migrate it."""
    db = connect(path, LIBRARIES["vecsim"])
    taken = {
        "in sqlite-vec's format, first search": stopwatch(lambda: search(db, FLOAT, queries[0]))[0],
        "the second": stopwatch(lambda: search(db, FLOAT, queries[1]))[0],
        "when warm": warm_seconds(db, FLOAT, queries[2 : SEARCHES["vecsim"]]),
    }
    other = connect(path, LIBRARIES["vecsim"])
    taken["on a new connection"] = stopwatch(lambda: search(other, FLOAT, queries[0]))[0]
    return taken, stopwatch(lambda: db.execute("INSERT INTO items(items) VALUES ('migrate')"))[0]


def table_row(name: str, ours: float, theirs: float) -> list[str]:
    return [name, duration(ours), duration(theirs), f"{theirs / ours:.1f}x"]


def main() -> None:
    data = getattr(datasets, sys.argv[1] if len(sys.argv) > 1 else "sentences")()
    dim = data.rows.shape[1] // 8 * 8  # for the bits
    rows, queries = (
        matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
        for matrix in (data.rows[:ROWS, :dim], data.queries[:, :dim])
    )
    results = []
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            ours, theirs = (measure(each, folder / each, kind, rows, queries) for each in LIBRARIES)
            check_agreement(folder, kind, queries[-1])
            results += [table_row(job, ours[job], theirs[job]) for job in ours]
            if kind is FLOAT:
                taken, migration = in_place_seconds(folder / "sqlite-vec", queries)
                results += [table_row(job, taken[job], theirs["search float"]) for job in taken]
                results.append(["migrate", duration(migration), "", ""])
    title = f"{len(rows):,} rows of {data.name}, {dim} dimensions, k = 10"
    print_table(title, ["", "vecsim", "sqlite-vec", "ratio"], results)


if __name__ == "__main__":
    main()
