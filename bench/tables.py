"""Tables of vectors in vecsim and in sqlite-vec, for the benchmarks of search."""

import json
import sqlite3
import statistics
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import sqlite_vec

from datasets import Matrix
from harness import LIBRARY, connect, median_each, transaction

EXTENSIONS = {"vecsim": LIBRARY, "sqlite-vec": sqlite_vec.loadable_path()}
MODULES = {"vecsim": "vecsim", "sqlite-vec": "vec0"}
SEARCH = "SELECT id, distance FROM items WHERE embedding MATCH ? AND k = 10"

FIRST_QUERY = """
import sqlite3, sys, time
db = sqlite3.connect(sys.argv[1])
db.enable_load_extension(True)
db.load_extension(sys.argv[2])
start = time.perf_counter()
db.execute(sys.argv[3], [bytes.fromhex(sys.argv[4])]).fetchall()
print(time.perf_counter() - start)
"""


@dataclass
class Store:
    """A database file with one table, `items`, of an id, an embedding and perhaps more."""

    engine: str
    path: Path
    db: sqlite3.Connection

    def insert(self, rows: Matrix, *columns: Iterable[object], first: int = 0) -> None:
        """Adds the rows in one transaction."""
        marks = ", ?" * len(columns)
        values = zip(range(first, first + len(rows)), map(bytes, rows), *columns, strict=True)
        with transaction(self.db):
            self.db.executemany(f"INSERT INTO items VALUES (?, ?{marks})", values)

    def fetch(self, sql: str, *arguments: object) -> list[tuple[int, float]]:
        return self.db.execute(sql, arguments).fetchall()

    def warm_seconds(self, queries: Matrix, sql: str = SEARCH) -> float:
        """The median time of a query, after two that are not timed."""
        blobs = [query.tobytes() for query in queries]
        for blob in blobs[:2]:
            self.fetch(sql, blob)
        return median_each(lambda blob: self.fetch(sql, blob), blobs)

    def cold_seconds(self, queries: Matrix) -> float:
        """The median time of the first query of a new process."""
        command = [sys.executable, "-S", "-c", FIRST_QUERY, str(self.path), EXTENSIONS[self.engine]]
        return statistics.median(
            float(subprocess.check_output([*command, SEARCH, query.tobytes().hex()]))
            for query in queries
        )

    def cache_bytes(self) -> int:
        return int(json.loads(self.db.execute("SELECT vecsim_info()").fetchone()[0])["cache_bytes"])

    def remove(self) -> None:
        if self.engine == "vecsim":  # its cache outlives the connection
            self.db.execute("SELECT vecsim_config('cache_mb', 0), vecsim_config('cache_mb', 1024)")
        self.db.close()
        self.path.unlink()


def create(
    engine: str, path: Path, dim: int, metric: str, more: Sequence[str] = (), kind: str = "float"
) -> Store:
    """An empty table. `more` has further columns and options, in the spelling that both accept."""
    db = connect(path, EXTENSIONS[engine])
    parts = ["id INTEGER PRIMARY KEY", f"embedding {kind}[{dim}] distance_metric={metric}", *more]
    db.execute(f"CREATE VIRTUAL TABLE items USING {MODULES[engine]}({', '.join(parts)})")
    return Store(engine, path, db)
