"""How approximate search grows to 3 million rows: the word vectors, repeated with noise added."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import datasets
from datasets import Dataset, Matrix
from harness import duration, print_table, stopwatch
from tables import SEARCH, Store, create

NOISE = 0.5  # of a vector's length: about the distance to its nearest word
SINGLE_INSERTS = 3000


def perturbed(rows: Matrix, seed: int) -> Matrix:
    noise = np.random.default_rng(seed).standard_normal(rows.shape, np.float32)
    noise *= np.linalg.norm(rows, axis=1, keepdims=True) * NOISE / np.sqrt(rows.shape[1])
    return rows + noise


def load(store: Store, data: Dataset, count: int) -> float:
    """The seconds of one transaction, without those spent on making the rows."""
    seconds = 0.0
    store.db.execute("BEGIN")
    for copy, first in enumerate(range(0, count, len(data.rows))):
        rows = (perturbed(data.rows, copy) if copy else data.rows)[: count - first]
        values = enumerate(map(bytes, rows), first)
        seconds += stopwatch(
            partial(store.db.executemany, "INSERT INTO items VALUES (?, ?)", values)
        )[0]
    return seconds + stopwatch(partial(store.db.execute, "COMMIT"))[0]


def slowest_insert(store: Store, data: Dataset) -> float:
    store.db.execute("PRAGMA synchronous = OFF")
    insert = partial(store.db.execute, "INSERT INTO items VALUES (NULL, ?)")
    rows = perturbed(data.rows[:: len(data.rows) // SINGLE_INSERTS], 99)
    return max(stopwatch(partial(insert, [row.tobytes()]))[0] for row in rows)


def measure(folder: Path, data: Dataset, count: int) -> list[object]:
    store = create("vecsim", folder / "table", data.rows.shape[1], data.metric, ["recall=0.95"])
    store.db.execute("SELECT vecsim_config('cache_mb', 2048)")
    build = load(store, data, count)
    queries, exact = data.queries[:300], f"{SEARCH} AND recall = 1"
    found = [[{*store.fetch(sql, q.tobytes())} for sql in (SEARCH, exact)] for q in queries]
    recall = float(np.mean([len(ours & true) / len(true) for ours, true in found]))
    times = [store.warm_seconds(queries), store.warm_seconds(queries[:20], exact)]
    megabytes = [
        f"{size / 2**20:.0f} MB" for size in (store.cache_bytes(), store.path.stat().st_size)
    ]
    stall = slowest_insert(store, data)
    store.remove()
    return [f"{count:,}", duration(build), recall, *map(duration, [*times, stall]), *megabytes]


def main() -> None:
    data = datasets.words()
    header = [
        "rows",
        "load and index",
        "recall",
        "query",
        "exact query",
        "slowest insert",
        "cache",
        "file",
    ]
    with tempfile.TemporaryDirectory() as folder:
        counts = [int(count) for count in sys.argv[1:]] or [300_000, 1_000_000, 3_000_000]
        print_table("Asked for 0.95", header, (measure(Path(folder), data, n) for n in counts))


if __name__ == "__main__":
    main()
