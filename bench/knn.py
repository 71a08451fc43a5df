"""vec_knn: exact batches beside numpy, FAISS and turbovec; a whole table beside SymphonyQG.

Arguments choose data sets, as in `words`. Everything runs on two threads."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import faiss
import numpy as np
import rabitqlib
import turbovec
from numpy.typing import NDArray

import datasets
from datasets import Dataset, Matrix
from harness import compare, median_seconds, stopwatch, transaction
from tables import SEARCH, Store, create

ROWS, QUERIES, SAMPLE, RUNS = 100_000, 5000, 1000, 3
K, RECALL = 10, 0.95
Ids = NDArray[np.int64]


def recall_of(found: Ids, truth: Ids) -> float:
    return float(np.mean([len({*a} & {*b}) / len(b) for a, b in zip(found, truth, strict=False)]))


def split(data: Dataset) -> tuple[Matrix, Matrix]:
    """At most ROWS rows, and queries that are not among them."""
    vectors = np.random.default_rng(1).permutation(data.unit_length(data.rows))
    return vectors[QUERIES : QUERIES + ROWS], vectors[:QUERIES]


def knn(store: Store, queries: str | None) -> Ids:
    sql = f"SELECT key FROM vec_knn('items', ?, {K})"
    return np.fromiter((key for (key,) in store.db.execute(sql, [queries])), np.int64).reshape(
        -1, K
    )


def bare_product(rows: Matrix, queries: Matrix, step: int = 500) -> None:
    out = np.empty((step, len(rows)), np.float32)
    for first in range(0, len(queries), step):
        np.matmul(queries[first : first + step], rows.T, out=out)


def exact_batch(data: Dataset, folder: Path) -> None:
    rows, queries = split(data)
    store = create("vecsim", folder / "exact", rows.shape[1], data.metric)
    store.insert(rows)
    store.db.execute("CREATE TABLE queries(id, embedding)")
    with transaction(store.db):
        store.db.executemany("INSERT INTO queries VALUES (?, ?)", enumerate(map(bytes, queries)))
    finders: dict[str, Callable[[], Ids]] = {
        "vecsim": partial(knn, store, "queries"),
        "FAISS flat": lambda: faiss.knn(queries, rows, K)[1],
        "vecsim, one by one": lambda: np.array(
            [[key for key, _ in store.fetch(SEARCH, bytes(query))] for query in queries]
        ),
    }
    if data.metric == "cosine":  # it has only the dot product, and needs a multiple of 8
        padding = ((0, 0), (0, -rows.shape[1] % 8))
        index, padded = turbovec.TurboQuantIndex(bit_width=4), np.pad(queries, padding)
        index.add(np.pad(rows, padding))
        finders["turbovec"] = lambda: index.search(padded, K)[1]
    found = {name: find() for name, find in finders.items()}
    seconds = {name: median_seconds(find, RUNS) for name, find in finders.items()}
    seconds["numpy's product alone"] = median_seconds(partial(bare_product, rows, queries), RUNS)
    recalls = {name: recall_of(ids, found["FAISS flat"]) for name, ids in found.items()}
    compare(f"{data.name}: {QUERIES:,} queries on {len(rows):,} rows", seconds, recall=recalls)
    store.remove()


def whole_by_vecsim(data: Dataset, rows: Matrix, folder: Path) -> Ids:
    store = create("vecsim", folder / "whole", rows.shape[1], data.metric, [f"recall={RECALL}"])
    store.insert(rows)
    found = knn(store, None)
    store.remove()
    return found


def without_self(ids: Ids) -> Ids:
    return np.array([row[row != number][:K] for number, row in enumerate(ids)])


def whole_table(data: Dataset, folder: Path) -> None:
    """SymphonyQG is told the narrowest beam that reaches the recall; vecsim must find its own."""
    rows, _ = split(data)
    truth = without_self(faiss.knn(rows[:SAMPLE], rows, K + 1)[1])
    ours, found = stopwatch(partial(whole_by_vecsim, data, rows, folder))
    graph = rabitqlib.SymqgIndex(rows.shape[1])
    building, _ = stopwatch(lambda: graph.add(rows, num_threads=2))

    def reached(beam: int) -> float:
        return recall_of(without_self(graph.search(rows[:SAMPLE], K + 1, beam)[0]), truth)

    beam = next(beam for beam in range(K + 2, 1000, 2) if reached(beam) >= RECALL)
    searching, _ = stopwatch(lambda: graph.search(rows, K + 1, beam, num_threads=2))
    compare(
        f"{data.name}: load and index {len(rows):,} rows, and find the neighbours of each",
        {"vecsim": ours, "SymphonyQG": building + searching},
        recall={"vecsim": recall_of(found, truth), "SymphonyQG": reached(beam)},
    )


def main() -> None:
    for name in sys.argv[1:] or datasets.ALL:
        data = datasets.ALL[name]()
        with tempfile.TemporaryDirectory() as folder:
            exact_batch(data, Path(folder))
            whole_table(data, Path(folder))


if __name__ == "__main__":
    main()
