"""Writes, file size, small tables, scans of an ordinary table, and data that defeats the codes."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import datasets
from datasets import Dataset, Matrix
from harness import compare, connect, duration, median_seconds, print_table, stopwatch, transaction
from tables import EXTENSIONS, Store, create

STATEMENTS = {
    "insert": "INSERT INTO items VALUES (nullif(?1, ?1), ?2)",
    "update": "UPDATE items SET embedding = ?2 WHERE id = ?1",
    "delete": "DELETE FROM items WHERE id = ?1 AND ?2 IS NOT NULL",
}
MODES = {
    "a commit each": "PRAGMA synchronous = FULL",
    "the same, not synced": "PRAGMA synchronous = OFF",
    "in a transaction": "BEGIN",
}
DIMENSIONS = (128, 192, 256, 300, 384, 512, 576, 640, 768, 1000, 1024, 1280, 1536)
SCAN = "SELECT rowid FROM plain ORDER BY {} LIMIT 10"


def noise(count: int, dim: int) -> Matrix:
    return np.random.default_rng(1).standard_normal((count, dim), np.float32)


def write_seconds(stores: list[Store], sql: str, ids: list[int], data: Dataset) -> list[float]:
    """The stores take turns, because the disk's speed drifts."""
    times = [
        [stopwatch(partial(store.db.execute, sql, (row, bytes(vector))))[0] for store in stores]
        for row, vector in zip(ids, data.queries, strict=False)
    ]
    return [float(seconds) for seconds in np.median(times, axis=0)]


def single_writes(folder: Path, data: Dataset) -> None:
    rows = []
    for count in 10_000, 100_000:
        dim = data.rows.shape[1]
        stores = [create(name, folder / name, dim, data.metric) for name in EXTENSIONS]
        for store in stores:
            store.insert(data.rows[:count])
        ids = np.random.default_rng(1).choice(count, (len(MODES), 150), replace=False).tolist()
        for turn, (mode, setup) in enumerate(MODES.items()):
            for store in stores:
                store.db.execute(setup)
            times = (write_seconds(stores, sql, ids[turn], data) for sql in STATEMENTS.values())
            rows.append([mode, count, *(f"{duration(a)} ({b / a:.2f}x)" for a, b in times)])
        for store in stores:
            store.remove()
    title = f"{data.name}: one-row writes, and their speed over sqlite-vec's"
    print_table(title, ["", "rows", *STATEMENTS], rows)


def bulk_deletes(folder: Path, data: Dataset) -> None:
    stores = [create(name, folder / name, data.rows.shape[1], data.metric) for name in EXTENSIONS]
    for store in stores:
        store.insert(data.rows[:100_000])
    rows = []
    for share, where in (
        ("0.1%", "id % 1000 = 1"),
        ("1%", "id % 100 = 2"),
        ("20%", "id % 5 = 3"),
        ("the rest", "id >= 0"),
    ):
        sql = f"DELETE FROM items WHERE {where}"
        ours, theirs = (stopwatch(partial(store.db.execute, sql))[0] for store in stores)
        rows.append([share, f"{duration(ours)} ({theirs / ours:.2f}x)"])
    for store in stores:
        store.remove()
    title = f"{data.name}: one DELETE of scattered rows, and its speed over sqlite-vec's"
    print_table(title, ["of 100,000 rows", "with its commit"], rows)


def small_table(folder: Path, data: Dataset) -> None:
    seconds = {}
    for name in EXTENSIONS:
        store = create(name, folder / name, data.rows.shape[1], data.metric)
        store.insert(data.rows[:1000])
        seconds[name] = store.warm_seconds(data.queries[:200])
        store.remove()
    compare(f"{data.name}: a query on 1,000 rows", seconds)


def file_sizes(folder: Path) -> None:
    def size(kind: str, dim: int, count: int) -> int:
        store = create("vecsim", folder / "size", dim, "cosine", kind=kind)
        store.insert(noise(count, dim))
        taken = store.path.stat().st_size
        store.remove()
        return taken

    rows = [
        [dim, *(size(kind, dim, 10_000) / (40_000 * dim) for kind in ("float", "float16"))]
        for dim in DIMENSIONS
    ]
    title = f"File size over the float32 bytes; one row takes {size('float', 384, 1) // 1024} KB"
    print_table(title, ["dimensions", "float", "float16"], rows)


def plain_scanner(path: Path, rows: Matrix) -> Callable[[str, object], float]:
    db = connect(path)
    db.executescript("DROP TABLE IF EXISTS plain; CREATE TABLE plain(v)")
    with transaction(db):
        db.executemany("INSERT INTO plain VALUES (?)", ([memoryview(row)] for row in rows))
    return lambda order, query: median_seconds(
        lambda: db.execute(SCAN.format(order), [query]).fetchall()
    )


def ordinary_table(folder: Path, data: Dataset) -> None:
    scan, query = plain_scanner(folder / "plain", data.rows), data.queries[0]
    orders = {
        "only fetching": ("v > ?", query.tobytes()),
        "blob": ("vec_cosine(v, ?) DESC", query.tobytes()),
        "JSON": ("vec_cosine(v, ?) DESC", json.dumps(query.tolist())),
        "subquery": ("vec_cosine(v, (SELECT v FROM plain WHERE rowid = ?)) DESC", 1),
    }
    turns = [[scan(*order) for order in orders.values()] for _ in range(3)]
    seconds = dict(zip(orders, np.median(turns, axis=0).tolist(), strict=True))
    compare(f"{data.name}: ORDER BY vec_cosine on an ordinary table", seconds, "only fetching")


def hostile_data(folder: Path) -> None:
    count, dim = 50_000, 256
    base = noise(count, dim)
    is_first = np.arange(dim) == 0
    norms = 10 ** np.linspace(-20, 20, 97)[np.arange(count) % 97, None]
    kinds = {
        "a shared offset": base + 1000,
        "one huge dimension": base * np.where(is_first, 1e6, 1),
        "one huge, constant dimension": np.where(is_first, 1e6, base),
        "norms from 1e-20 to 1e20": base * norms,
        "all rows equal": base * 0 + base[0],
    }
    rows = []
    for name, vectors in ((name, v.astype(np.float32)) for name, v in kinds.items()):
        store = create("vecsim", folder / "hostile", dim, "cosine")
        store.insert(vectors)
        ours = store.warm_seconds(vectors[:7])
        scan = plain_scanner(folder / "plain", vectors)
        plain = scan("1 - vec_cosine(v, ?)", vectors[0].tobytes())
        rows.append([name, duration(ours), duration(plain), f"{plain / ours:.1f}x"])
        store.remove()
    print_table(f"{count:,} awkward rows of {dim}", ["", "search", "plain scan", "ratio"], rows)


def main() -> None:
    data = datasets.ALL[sys.argv[1] if sys.argv[1:] else "sentences"]()
    data = replace(data, rows=data.rows[:100_000])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        single_writes(folder, data)
        bulk_deletes(folder, data)
        small_table(folder, data)
        ordinary_table(folder, data)
        hostile_data(folder)
        file_sizes(folder)


if __name__ == "__main__":
    main()
