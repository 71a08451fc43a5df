"""Exact search, beside sqlite-vec, FAISS and numpy. Arguments choose data sets, as in `words`."""

import itertools
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import faiss
import numpy as np

import datasets
from datasets import Dataset
from harness import compare, connect, duration, median_each, print_table, stopwatch
from tables import EXTENSIONS, SEARCH, Store, create

RUNS = {"vecsim": 100, "sqlite-vec": 5}
TAGS = {"50%": [0], "1%": list(range(1, 11)), "0.01%": list(range(11, 21))}
OTHER_TAG = 21  # no filter asks for it


def tags(count: int) -> list[int]:
    """A tag for each row, so that each one in TAGS has its share of the rows."""
    shares = [0.5] + [0.01] * 10 + [0.0001] * 10
    chosen = np.random.default_rng(1).choice(OTHER_TAG + 1, count, p=[*shares, 1 - sum(shares)])
    return [int(tag) for tag in chosen]


def in_memory(data: Dataset) -> dict[str, float]:
    rows = data.rows.copy()
    if data.metric == "cosine":
        faiss.normalize_L2(rows)
    half_squares = (rows**2).sum(axis=1) / 2
    metric = faiss.METRIC_L2 if data.metric == "l2" else faiss.METRIC_INNER_PRODUCT
    index = faiss.IndexFlat(rows.shape[1], metric)
    index.add(rows)
    queries = data.queries[:20]
    return {
        "FAISS flat": median_each(lambda query: index.search(query[None], 10), queries),
        "numpy": median_each(lambda q: np.argpartition(half_squares - rows @ q, 10)[:10], queries),
    }


def after_commit(store: Store, data: Dataset) -> dict[str, float]:
    """A query right after each of several one-row commits."""
    insert = f"INSERT INTO items VALUES (?, ?, {OTHER_TAG})"
    ids = itertools.count(len(data.rows))
    seconds = {}
    for name, writer in ("own", store.db), ("another connection's", connect(store.path)):
        times = []
        for row, query in zip(data.queries[500:540], data.queries, strict=False):
            writer.execute(insert, [next(ids), row.tobytes()])
            times.append(stopwatch(partial(store.fetch, SEARCH, query.tobytes()))[0])
        seconds[f"after {name} commit"] = float(np.median(times))
    return seconds


def searches(stores: dict[str, Store], data: Dataset) -> None:
    ours = stores["vecsim"]
    for query in data.queries[:3]:
        found = [[d for _, d in s.fetch(SEARCH, query.tobytes())] for s in stores.values()]
        np.testing.assert_allclose(found[0], found[1], rtol=1e-4, atol=1e-5)
    warm = {name: s.warm_seconds(data.queries[: RUNS[name]]) for name, s in stores.items()}
    cache = ours.cache_bytes() / data.rows.nbytes
    changed = after_commit(ours, data)
    ours.db.execute("SELECT vecsim_config('cache_mb', 1)")
    uncached = {"cache_mb = 1": ours.warm_seconds(data.queries[:9])}
    ours.db.execute("SELECT vecsim_config('cache_mb', 1024)")
    title = f"{data.name}: warm query; the cache is {cache:.1%} of the raw bytes"
    compare(title, warm | in_memory(data) | changed | uncached)
    cold = {name: store.cold_seconds(data.queries[:15]) for name, store in stores.items()}
    compare(f"{data.name}: first query of a new process", cold)


def filtered(stores: dict[str, Store], data: Dataset, kind: str, where: str) -> list[list[str]]:
    """Each query has another tag than the one before, where several have the same share."""

    def seconds(store: Store, share: str) -> float:
        runs = data.queries[: min(RUNS[store.engine], 21)]
        pairs = zip((query.tobytes() for query in runs), itertools.cycle(TAGS[share]), strict=False)
        return median_each(lambda pair: store.fetch(f"{SEARCH} AND {where}", *pair), pairs)

    times = {share: [seconds(store, share) for store in stores.values()] for share in TAGS}
    return [[kind, s, duration(a), duration(b), f"{b / a:.1f}x"] for s, (a, b) in times.items()]


@contextmanager
def loaded_stores(folder: Path, data: Dataset, tag: str) -> Iterator[dict[str, Store]]:
    """A store for each engine, with the column `tag` so declared. Prints what loading took."""
    dim, column = data.rows.shape[1], tags(len(data.rows))
    stores = {name: create(name, folder / name, dim, data.metric, [tag]) for name in EXTENSIONS}
    loads = {n: stopwatch(partial(s.insert, data.rows, column))[0] for n, s in stores.items()}
    sizes = {n: f"{s.path.stat().st_size / data.rows.nbytes:.2f}x raw" for n, s in stores.items()}
    compare(f"{data.name}: loading, with {tag}", loads, file=sizes)
    yield stores
    for store in stores.values():
        store.remove()


def run(folder: Path, data: Dataset) -> None:
    with loaded_stores(folder, data, "tag INTEGER") as stores:
        searches(stores, data)
        for store in stores.values():
            store.db.execute("CREATE TABLE tags(tag, id, PRIMARY KEY (tag, id)) WITHOUT ROWID")
            store.db.execute("INSERT INTO tags SELECT tag, id FROM items")
        rows = filtered(stores, data, "column", "tag = ?")
        rows += filtered(stores, data, "IN", "id IN (SELECT id FROM tags WHERE tag = ?)")
    with loaded_stores(folder, data, "tag INTEGER PARTITION KEY") as stores:
        rows += filtered(stores, data, "INDEXED", "tag = ?")
    print_table(f"{data.name}: filters", ["filter", "passes", *EXTENSIONS, "ratio"], rows)


def main() -> None:
    for name in sys.argv[1:] or datasets.ALL:
        with tempfile.TemporaryDirectory() as folder:
            run(Path(folder), datasets.ALL[name]())


if __name__ == "__main__":
    main()
