"""The recall that is delivered for the one asked, on held-out queries and in awkward tables.

It times nothing. Arguments choose data sets, as in `words`."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

import datasets
from datasets import Dataset
from harness import print_table
from tables import Store, create

ASKED = (0.8, 0.9, 0.95, 0.99)
TOPICS = 20
BATCH = 2000
FILTERS = {
    "50% pass": "tag < 5000",
    "1% pass": "tag < 100",
    "0.01% pass": "tag = 7",
    "own topic excluded": "topic <> ?3",
    "one other topic": f"topic = (?3 + 1) % {TOPICS}",
}
Topics = NDArray[np.int64]
Order = NDArray[np.int64]  # row numbers


def recalls(store: Store, data: Dataset, topics: Topics, k: int, where: str = "1") -> list[float]:
    # The topic is selected so that it can be bound even when the filter has no use for it.
    sql = f"SELECT id, ?3 FROM items WHERE embedding MATCH ?1 AND recall = ?2 AND {where} LIMIT {k}"
    shares = []
    for query, topic in zip(data.queries[: 1000 if where == "1" else 200], topics, strict=False):
        true, *found = ({*store.fetch(sql, query.tobytes(), r, int(topic))} for r in (1, *ASKED))
        assert all(len(rows) == len(true) for rows in found)
        shares.append([len(rows & true) / len(true) for rows in found])
    return [float(share) for share in np.mean(shares, axis=0)]


def fill(
    store: Store, data: Dataset, topics: Topics, order: Order, batch: int, first: int = 0
) -> None:
    for start in range(0, len(order), batch):
        chosen = order[start : start + batch]
        tags = (chosen * 7919 % 10_000).tolist()
        store.insert(data.rows[chosen], topics[chosen].tolist(), tags, first=first + start)


def cases(data: Dataset, folder: Path) -> Iterator[Sequence[object]]:
    count, dim = data.rows.shape
    clusters = faiss.Kmeans(dim, TOPICS, niter=8, spherical=data.metric == "cosine")
    clusters.train(data.rows)
    topics, query_topics = clusters.assign(data.rows)[1], clusters.assign(data.queries)[1]

    def table(source: Dataset, order: Order, batch: int) -> Store:
        more = ["topic INTEGER", "tag INTEGER", "recall=0.95"]
        store = create("vecsim", folder / "table", dim, source.metric, more)
        store.db.execute("PRAGMA synchronous = OFF")
        fill(store, source, topics, order, batch)
        return store

    def finish(name: str, store: Store) -> Iterator[Sequence[object]]:
        yield from ([name, k, *recalls(store, data, query_topics, k)] for k in (1, 10, 100))
        store.remove()

    store = table(data, np.arange(count), count)
    for name, where in FILTERS.items():
        yield [name, 10, *recalls(store, data, query_topics, 10, where)]
    yield from finish("loaded at once", store)

    by_topic = np.argsort(topics, kind="stable")
    yield from finish("sorted by topic, in batches", table(data, by_topic, BATCH))

    third = count // 3
    store = table(data, by_topic[: 2 * third], count)
    for start in range(0, third, BATCH):
        store.db.execute("DELETE FROM items WHERE id < ?", [start + BATCH])
        fill(store, data, topics, by_topic[2 * third + start :][:BATCH], BATCH, count + start)
    yield from finish("half replaced by other topics", store)

    lengths = np.random.default_rng(1).lognormal(0, 0.5, (count, 1)).astype(np.float32)
    uneven = replace(data, metric="dot", rows=data.rows * lengths)
    yield from finish("dot, uneven norms", table(uneven, np.arange(count), count))


def main() -> None:
    for name in sys.argv[1:] or datasets.ALL:
        with tempfile.TemporaryDirectory() as folder:
            header = ["", "k", *(f"asked {recall}" for recall in ASKED)]
            print_table(f"{name}: mean recall", header, cases(datasets.ALL[name](), Path(folder)))


if __name__ == "__main__":
    main()
