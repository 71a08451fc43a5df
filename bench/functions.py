"""The functions on vectors over an ordinary table, beside sqlite-vec's."""

import json
import sqlite3
import tempfile
from functools import partial
from pathlib import Path

import sqlite_vec

import datasets
from harness import connect, duration, median_seconds, print_table, transaction

Query = dict[str, bytes | str]

ROWS = 10_000

# vecsim's expression, then sqlite-vec's. Each table has one column, v.
CASES = [
    ("cosine to a blob", "blobs", "vec_cosine(v, :blob)", "vec_distance_cosine(v, :blob)"),
    ("cosine to JSON", "blobs", "vec_cosine(v, :json)", "vec_distance_cosine(v, :json)"),
    ("Euclidean to a blob", "blobs", "vec_l2(v, :blob)", "vec_distance_l2(v, :blob)"),
    ("add", "blobs", "length(vec_add(v, :blob))", "length(vec_add(v, :blob))"),
    ("normalize", "blobs", "length(vec_normalize(v))", "length(vec_normalize(v))"),
    ("read JSON", "texts", "length(vec_f32(v))", "length(vec_f32(v))"),
    ("write JSON", "blobs", "vec_to_json(v) > ''", "vec_to_json(v) > ''"),
    ("only fetch the blob", "blobs", "v > ''", "v > ''"),
]


def fill(db: sqlite3.Connection, rows: datasets.Matrix) -> None:
    db.executescript("CREATE TABLE blobs(v); CREATE TABLE texts(v)")
    with transaction(db):
        db.executemany("INSERT INTO blobs VALUES (?)", ([row.tobytes()] for row in rows))
        db.executemany("INSERT INTO texts VALUES (?)", ([json.dumps(row.tolist())] for row in rows))


def seconds_a_row(db: sqlite3.Connection, table: str, expression: str, query: Query) -> float:
    work = partial(db.execute, f"SELECT sum({expression}) FROM {table}", query)
    return median_seconds(work, 3) / ROWS


def main() -> None:
    data = datasets.sentences()
    query: Query = {"blob": data.queries[0].tobytes(), "json": json.dumps(data.queries[0].tolist())}
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.db"
        vecsim, peer = connect(path), connect(path, sqlite_vec.loadable_path())
        fill(vecsim, data.rows[:ROWS])
        for name, table, our_expression, their_expression in CASES:
            ours = seconds_a_row(vecsim, table, our_expression, query)
            theirs = seconds_a_row(peer, table, their_expression, query)
            results.append([name, duration(ours), duration(theirs), f"{theirs / ours:.1f}x"])
    title = f"Time a row, over {ROWS:,} rows of {data.name}"
    print_table(title, ["", "vecsim", "sqlite-vec", "ratio"], results)


if __name__ == "__main__":
    main()
