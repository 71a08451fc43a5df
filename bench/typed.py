"""int8 and bit vectors and the L1 metric, beside sqlite-vec and FAISS's binary flat index.

Arguments choose cases, as in `bit`."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

import datasets
from harness import (
    connect,
    duration,
    median_each,
    median_seconds,
    print_table,
    stopwatch,
    transaction,
)
from tables import EXTENSIONS, MODULES, Store

ROWS, QUERIES, WRITES = 100_000, 100, 1000
RUNS = {"vecsim": QUERIES, "sqlite-vec": 7}
MARKERS = {"float": "?", "int8": "vec_int8(?)", "bit": "vec_bit(?)"}  # sqlite-vec needs them

Vectors = NDArray[Any]


@dataclass(frozen=True)
class Case:
    """A column, and its rows followed by the queries, in the column's own bytes."""

    data: str
    kind: str
    metric: str
    vectors: Vectors

    @property
    def rows(self) -> Vectors:
        return self.vectors[:-QUERIES]

    @property
    def queries(self) -> Vectors:
        return self.vectors[-QUERIES:]

    @property
    def column(self) -> str:
        return f"{self.kind}[{self.vectors.shape[1] * (8 if self.kind == 'bit' else 1)}]"

    @property
    def name(self) -> str:
        return f"{self.column} {self.metric}, {self.data}"

    def marker(self, store: Store) -> str:
        return "?" if store.engine == "vecsim" else MARKERS[self.kind]


def to_int8(floats: Vectors) -> Vectors:
    levels: Vectors = np.rint(floats * (127 / 4 / floats.std()))
    return levels.clip(-128, 127).astype(np.int8)


def to_bits(floats: Vectors, bits: int) -> Vectors:
    """The signs of random projections, whose Hamming distance follows the angle."""
    planes = np.random.default_rng(1).standard_normal((floats.shape[1], bits), np.float32)
    return np.packbits(floats @ planes > 0, axis=1, bitorder="little")


def cases() -> Iterator[Case]:
    """Gaussian rows are the hardest for bounds, as all are about as far from the query."""
    data = datasets.words()
    words = np.concatenate([data.rows[:ROWS], data.queries[:QUERIES]])
    noise = np.random.default_rng(1).standard_normal((ROWS + QUERIES, 384), np.float32)
    for metric in "l2", "cosine", "l1":
        yield Case("words", "int8", metric, to_int8(words))
    yield Case("Gaussian", "int8", "l2", to_int8(noise))
    yield Case("words", "float", "l1", words)
    yield Case("Gaussian", "float", "l1", noise)
    for bits in 64, 384, 1024:
        yield Case("words", "bit", "hamming", to_bits(words, bits))
    yield Case("all tied", "bit", "hamming", np.zeros((ROWS + QUERIES, 128), np.uint8))


def create(engine: str, folder: Path, case: Case) -> Store:
    db = connect(folder / engine, EXTENSIONS[engine])
    metric = "" if case.kind == "bit" else f"distance_metric={case.metric}"
    db.execute(f"CREATE VIRTUAL TABLE items USING {MODULES[engine]}(v {case.column} {metric})")
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = OFF")
    return Store(engine, folder / engine, db)


def write(store: Store, sql: str, values: list[Any], together: bool = True) -> float:
    """The seconds for each row, in one transaction or in one each."""

    def run() -> None:
        with transaction(store.db):
            store.db.executemany(sql, values)

    return stopwatch(run if together else partial(store.db.executemany, sql, values))[0] / len(
        values
    )


def load(store: Store, case: Case) -> float:
    sql = f"INSERT INTO items(rowid, v) VALUES (?, {case.marker(store)})"
    return write(store, sql, list(enumerate(map(bytes, case.rows))))


def change(store: Store, case: Case) -> list[float | None]:
    """The seconds for an insert with its own commit, an update and a delete."""
    marker, blobs = case.marker(store), list(map(bytes, case.vectors[:WRITES]))
    rowids = np.random.default_rng(1).choice(ROWS, 2 * WRITES, replace=False).tolist()
    updates = list(zip(blobs, rowids[:WRITES], strict=True))
    can_update = store.engine == "vecsim" or case.kind == "float"  # UPDATE loses the marker
    return [
        write(store, f"INSERT INTO items(v) VALUES ({marker})", [[b] for b in blobs], False),
        write(store, f"UPDATE items SET v = {marker} WHERE rowid = ?", updates)
        if can_update
        else None,
        write(store, "DELETE FROM items WHERE rowid = ?", [[i] for i in rowids[WRITES:]]),
    ]


def search_sql(store: Store, case: Case) -> str:
    return f"SELECT rowid, distance FROM items WHERE v MATCH {case.marker(store)} AND k = 10"


def search(store: Store, case: Case) -> float:
    return store.warm_seconds(case.queries[: RUNS[store.engine]], search_sql(store, case))


def on_one_thread(store: Store, case: Case) -> float:
    (threads,) = store.db.execute("SELECT vecsim_info() ->> 'threads'").fetchone()
    store.db.execute("SELECT vecsim_config('threads', 1)")
    seconds = search(store, case)
    store.db.execute("SELECT vecsim_config('threads', ?)", [threads])
    return seconds


def beside_faiss(case: Case, seconds: float) -> list[str]:
    """One thread each. The last column is numpy's time merely to read the bits."""
    rows = case.rows
    index = faiss.IndexBinaryFlat(8 * rows.shape[1])
    index.add(rows)
    faiss.omp_set_num_threads(1)
    theirs = median_each(lambda query: index.search(query[None], 10), case.queries)
    read = median_seconds(partial(np.bitwise_or.reduce, rows.view(np.uint64).ravel()), QUERIES)
    return [
        case.name,
        *(f"{duration(s)}, {rows.nbytes / s / 1e9:.0f} GB/s" for s in (seconds, theirs, read)),
    ]


def beyond_the_cache() -> list[str]:
    """So many bits that no CPU's cache holds them."""
    vectors = np.random.default_rng(1).integers(0, 256, (10 * ROWS + QUERIES, 128), np.uint8)
    case = Case("a million random rows", "bit", "hamming", vectors)
    with tempfile.TemporaryDirectory() as folder:
        store = create("vecsim", Path(folder), case)
        load(store, case)
        seconds = on_one_thread(store, case)
        store.remove()
    return beside_faiss(case, seconds)


def ratio(ours: float | None, theirs: float | None) -> str:
    if ours is None or theirs is None:
        return f"{duration(ours or 0)}, fails"
    return f"{duration(ours)}, {duration(theirs)}, {theirs / ours:.1f}x"


def run(folder: Path, case: Case, tables: dict[str, list[list[str]]]) -> None:
    stores = [create(engine, folder, case) for engine in EXTENSIONS]
    loads = [load(store, case) for store in stores]
    for query in case.queries[:2]:
        found = [[d for _, d in s.fetch(search_sql(s, case), query.tobytes())] for s in stores]
        np.testing.assert_allclose(found[0], found[1], rtol=1e-4, atol=1e-5)
    ours, theirs = (search(store, case) for store in stores)
    alone = on_one_thread(stores[0], case)
    tables["searches"].append([case.name, ratio(ours, theirs), ratio(alone, theirs)])
    if case.kind == "bit":
        tables["hamming"].append(beside_faiss(case, alone))
    changes = map(ratio, *(change(store, case) for store in stores))
    tables["writes"].append([case.name, ratio(*loads), *changes])
    for store in stores:
        store.remove()


def main() -> None:
    tables: dict[str, list[list[str]]] = {"searches": [], "hamming": [], "writes": []}
    for case in cases():
        if all(word in case.name for word in sys.argv[1:]):
            with tempfile.TemporaryDirectory() as folder:
                run(Path(folder), case, tables)
    if not sys.argv[1:] or sys.argv[1:] == ["bit"]:
        tables["hamming"].append(beyond_the_cache())
    both = "vecsim, sqlite-vec and their ratio"
    print_table(f"A warm search, k = 10: {both}", ["", "all cores", "one"], tables["searches"])
    print_table("Hamming, one thread", ["", "vecsim", "FAISS", "reading"], tables["hamming"])
    header = ["", "load", "insert and commit", "update", "delete"]
    print_table(f"Writes, for each row: {both}", header, tables["writes"])


if __name__ == "__main__":
    main()
