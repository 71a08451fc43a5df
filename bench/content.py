"""An index on an ordinary table, beside a vecsim table and the same table with no index.

Usage: content.py [--cpu] [DATASET...]
"""

import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import datasets
from datasets import Dataset, Matrix
from harness import LIBRARY, connect, duration, print_table, transaction

# Processor time leaves out waiting, for a busy machine and for the disk alike.
CLOCK = "process_time" if "--cpu" in sys.argv else "perf_counter"
now: Callable[[], float] = getattr(time, CLOCK)

EXACT = "SELECT id FROM near WHERE embedding MATCH ? ORDER BY distance LIMIT 10"
APPROXIMATE = EXACT.replace("ORDER", "AND recall = 0.95 ORDER")
SORTS = {"cosine": "vec_cosine(embedding, ?) DESC", "l2": "vec_l2(embedding, ?)"}
INSERT = "INSERT INTO items VALUES (?, ?)"

NEW_PROCESS = f"""
import sqlite3, sys, time
db = sqlite3.connect(sys.argv[1])
db.enable_load_extension(True)
db.load_extension(sys.argv[2])
for query in sys.argv[4:]:
    start = time.{CLOCK}()
    db.execute(sys.argv[3], [bytes.fromhex(query)]).fetchall()
    print(time.{CLOCK}() - start)
"""

Row = list[str]


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = now()
    work(*arguments)
    return now() - start


def row(what: str, seconds: float, beside: str, other: float) -> Row:
    ratio = f"{seconds / other:.2f}x" if 10 * seconds > other else f"1/{other / seconds:.0f}"
    return [what, duration(seconds), beside, duration(other), ratio]


def search(db: sqlite3.Connection, sql: str, query: Matrix) -> None:
    db.execute(sql, [query.tobytes()]).fetchall()


def warm(dbs: Sequence[sqlite3.Connection], sql: str, queries: Matrix) -> list[float]:
    """Each database's median. They take turns, after a pass that is not timed."""
    passes = [
        [[timed(search, db, sql, query) for query in queries] for db in dbs] for _ in range(3)
    ]
    return [statistics.median(a + b) for a, b in zip(passes[1], passes[2], strict=True)]


def new_process(path: Path, sql: str, queries: Matrix) -> list[float]:
    """The time of each search, in a process that makes only these."""
    command = [sys.executable, "-S", "-c", NEW_PROCESS, str(path), LIBRARY, sql]
    times = subprocess.check_output([*command, *(query.tobytes().hex() for query in queries)])
    return [float(seconds) for seconds in times.split()]


def medians(runs: Iterable[Sequence[float]]) -> list[float]:
    return [statistics.median(times) for times in zip(*runs, strict=True)]


def insert_all(db: sqlite3.Connection, rows: Matrix, first: int = 0, sql: str = INSERT) -> None:
    with transaction(db):
        db.executemany(sql, enumerate(map(bytes, rows), first))


def insert_each(db: sqlite3.Connection, rows: Matrix, first: int) -> None:
    for values in enumerate(map(bytes, rows), first):
        db.execute(INSERT, values)


def used_bytes(db: sqlite3.Connection) -> int:
    sql = "SELECT (page_count - freelist_count) * page_size "
    sql += "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    return int(db.execute(sql).fetchone()[0])


class Contest:
    """Three files: a plain table, the same with the index `near`, and a vecsim table `near`."""

    def __init__(self, data: Dataset, folder: Path) -> None:
        self.data = data
        self.paths = [folder / name for name in ("plain.db", "indexed.db", "vecsim.db")]
        self.plain, self.indexed, self.vecsim = map(connect, self.paths)
        self.other_program = sqlite3.connect(self.paths[1], isolation_level=None)
        self.sort = f"SELECT id FROM items ORDER BY {SORTS[data.metric]} LIMIT 10"
        self.count = len(data.rows)
        create = "CREATE VIRTUAL TABLE near USING vecsim({}, embedding float[{}], metric={})"
        shape = data.rows.shape[1], data.metric
        for db in self.plain, self.indexed:
            db.execute("CREATE TABLE items(id INTEGER PRIMARY KEY, embedding BLOB)")
        self.indexed.execute(create.format("content=items", *shape))
        self.vecsim.execute(create.format("id INTEGER PRIMARY KEY", *shape))
        insert_all(self.vecsim, data.rows, sql="INSERT INTO near VALUES (?, ?)")

    def command(self, text: str) -> None:
        for db in self.indexed, self.vecsim:
            db.execute("INSERT INTO near(near) VALUES (?)", [text])

    def write(self, what: str, insert: Callable[..., None], batches: Sequence[Matrix]) -> Row:
        ours, plain, first = 0.0, 0.0, self.count
        for batch in batches:
            ours += timed(insert, self.other_program, batch, first)
            plain += timed(insert, self.plain, batch, first)
            first += len(batch)
        rows, self.count = first - self.count, first
        return row(what, ours / rows, "no index", plain / rows)

    def loading(self, batch: int = 10_000) -> list[Row]:
        self.count = 0
        batches = [self.data.rows[at : at + batch] for at in range(0, len(self.data.rows), batch)]
        return [self.write(f"writing a row, {batch:,} to a commit", insert_all, batches)]

    def all_pending(self) -> list[Row]:
        path = self.paths[1]
        first, second, sort = medians(
            new_process(path, EXACT, two) + new_process(path, self.sort, two[:1])
            for two in self.data.queries[:10].reshape(5, 2, -1)
        )
        (usual,) = warm([self.vecsim], EXACT, self.data.queries[:20])
        return [
            row("first search, every row pending", first, "ORDER BY", sort),
            row("the second", second, "a warm search", usual),
        ]

    def size(self) -> list[Row]:
        added, raw = used_bytes(self.indexed) - used_bytes(self.plain), self.data.rows.nbytes
        megabytes = [f"{size / 1e6:.1f} MB" for size in (added, raw)]
        return [["added to the file", megabytes[0], "vectors", megabytes[1], f"{added / raw:.3f}x"]]

    def searches(self, kind: str, sql: str, queries: Matrix) -> list[Row]:
        ours, theirs = warm([self.indexed, self.vecsim], sql, queries)
        sort = statistics.median(timed(search, self.indexed, self.sort, q) for q in queries[:3])
        first = medians(
            [new_process(path, sql, one)[0] for path in self.paths[1:]]
            for one in queries[:11, None]
        )
        return [
            row(f"warm {kind} search", ours, "vecsim table", theirs),
            row("", ours, "ORDER BY", sort),
            row(f"first {kind} search of a process", first[0], "vecsim table", first[1]),
        ]

    def after_commit(self, kind: str, sql: str, queries: Matrix) -> list[Row]:
        """The other search follows a commit to another file, so the CPU's caches are as cold."""
        times: dict[sqlite3.Connection, list[float]] = {self.other_program: [], self.plain: []}
        for two in queries.reshape(len(queries) // 2, 2, -1):
            for (writer, seconds), query in zip(times.items(), two, strict=True):
                insert_each(writer, self.data.queries[-1 - len(seconds), None], self.count)
                seconds.append(timed(search, self.indexed, sql, query))
            self.count += 1
        after, usual = map(statistics.median, times.values())
        return [row(f"{kind} search after another's commit", after, "a warm search", usual)]

    def run(self) -> list[Row]:
        queries = self.data.queries[:100]
        rows = self.loading() + self.all_pending()
        self.command("optimize")
        rows += self.size() + self.searches("exact", EXACT, queries)
        self.command("recall=0.95")
        rows += self.size() + self.searches("approximate", APPROXIMATE, queries)
        rows += self.after_commit("exact", EXACT, queries[:40])
        rows += self.after_commit("approximate", APPROXIMATE, queries)
        return [*rows, self.write("writing a row, one to a commit", insert_each, [queries] * 3)]


def main() -> None:
    for name in [word for word in sys.argv[1:] if word != "--cpu"] or ["words", "sentences"]:
        data = datasets.ALL[name]()
        with tempfile.TemporaryDirectory() as folder:
            print_table(
                f"An index on an ordinary table: {name}, {len(data.rows):,} rows",
                ["", "the index", "beside", "", "ratio"],
                Contest(data, Path(folder)).run(),
            )


if __name__ == "__main__":
    main()
