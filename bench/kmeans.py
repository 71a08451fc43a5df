"""vec_cluster beside superkmeans: at its defaults, and with more effort for an equal inertia."""

import json
import sqlite3
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from superkmeans import SuperKMeans

import datasets
from datasets import Matrix
from harness import connect, duration, print_table, stopwatch

Labels = NDArray[np.integer]

# Its iterations on all the rows, tried in turn once its defaults have fallen short.
ITERATIONS = (10, 25)


def inertia(rows: Matrix, labels: Labels) -> float:
    """The sum of the squared distances of the rows from their clusters' means."""
    clusters = (rows[labels == label] for label in np.unique(labels))
    return sum(float(np.square(c - c.mean(axis=0)).sum(dtype=np.float64)) for c in clusters)


def peer_labels(rows: Matrix, k: int, options: dict[str, float]) -> Labels:
    model = SuperKMeans(k, rows.shape[1], hierarchical=False, **options)
    return np.asarray(model.assign_training_points(rows, model.train(rows)))


def peer_runs(rows: Matrix, k: int) -> Iterator[tuple[float, float]]:
    """Its seconds and inertia, at growing effort."""
    whole = {"sampling_fraction": 1.0, "max_points_per_cluster": len(rows)}
    for options in ({}, *({**whole, "iters": count} for count in ITERATIONS)):
        seconds, labels = stopwatch(partial(peer_labels, rows, k, options))
        yield seconds, inertia(rows, labels)


def compare(name: str, rows: Matrix, db: sqlite3.Connection, k: int) -> list[object]:
    sql = "SELECT vec_cluster(rowid, vector, ?) FROM items"
    seconds, points = stopwatch(lambda: db.execute(sql, [k]).fetchone()[0])
    ours = inertia(rows, np.array([point["cluster"] for point in json.loads(points)]))
    runs = []
    for taken, theirs in peer_runs(rows, k):
        runs.append([duration(taken), f"{theirs / ours:.4f}"])
        if theirs <= ours:
            break
    return [name, k, duration(seconds), *runs[0], *runs[-1]]


def main() -> None:
    words = datasets.words().rows[:100_000]
    words = words / np.linalg.norm(words, axis=1, keepdims=True)
    results = []
    for name, rows in (("100,000 words", words), ("fashion", datasets.fashion().rows)):
        db = connect()
        db.execute("CREATE TABLE items(vector BLOB)")
        db.executemany("INSERT INTO items VALUES (?)", ((row.tobytes(),) for row in rows))
        results += [compare(name, rows, db, k) for k in (100, 1000)]
    header = [
        "data",
        "k",
        "vec_cluster",
        "superkmeans",
        "inertia / ours",
        "at more effort",
        "inertia",
    ]
    print_table("k-means", header, results)


if __name__ == "__main__":
    main()
