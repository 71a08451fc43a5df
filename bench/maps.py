"""Maps and clusters, beside umap-learn and scikit-learn. Arguments choose among the parts."""

import json
import sqlite3
import sys
import warnings
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, trustworthiness
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import datasets
from datasets import Matrix
from harness import compare, connect, duration, median_seconds, print_table, stopwatch

JUDGED_ROWS = 5000  # trustworthiness takes quadratic time
SEEDS = 3
METHODS = ("umap", "tsne", "pca")


def table_of(rows: Matrix) -> sqlite3.Connection:
    db = connect()
    db.execute("CREATE TABLE items(vector BLOB)")
    db.executemany("INSERT INTO items VALUES (?)", ((row.tobytes(),) for row in rows))
    return db


def timed_call(db: sqlite3.Connection, call: str, *arguments: object) -> tuple[float, Any]:
    sql = f"SELECT {call} FROM items"
    seconds, result = stopwatch(lambda: db.execute(sql, arguments).fetchone()[0])
    return seconds, json.loads(result)


def project(rows: Matrix, **options: object) -> tuple[float, Matrix]:
    call = "vec_project(rowid, vector, ?)"
    seconds, points = timed_call(table_of(rows), call, json.dumps(options))
    return seconds, np.array([(point["x"], point["y"]) for point in points], np.float32)


def judge(title: str, rows: Matrix, maps: dict[str, tuple[float, Matrix]]) -> None:
    labels = datasets.fashion_labels()[: len(rows)]
    accuracy, trust = {}, {}
    for name, (_, points) in maps.items():
        accuracy[name] = float(cross_val_score(KNeighborsClassifier(10), points, labels).mean())
        score = trustworthiness(rows[:JUDGED_ROWS], points[:JUDGED_ROWS], n_neighbors=15)
        trust[name] = f"{score:.4f}"
    seconds = {name: taken for name, (taken, _) in maps.items()}
    compare(title, seconds, accuracy=accuracy, trustworthiness=trust)


def bench_umap() -> None:
    from umap import UMAP

    rows = datasets.fashion().rows
    UMAP(n_epochs=11).fit(rows[:JUDGED_ROWS])  # compiles it
    peer = stopwatch(lambda: UMAP().fit_transform(rows))
    judge("UMAP, fashion", rows, {"umap-learn": peer, "vecsim": project(rows)})


def bench_tsne() -> None:
    rows = datasets.fashion().rows[:10_000]
    peer = stopwatch(lambda: TSNE(n_jobs=-1).fit_transform(rows))
    maps = {"scikit-learn": peer, "vecsim": project(rows, method="tsne")}
    judge("t-SNE, 10,000 rows of fashion", rows, maps)


def bench_pca() -> None:
    rows = datasets.fashion().rows
    peer = median_seconds(lambda: PCA(2).fit_transform(rows))
    seconds, points = sorted((project(rows, method="pca") for _ in range(5)), key=itemgetter(0))[2]
    centred = rows - rows.mean(axis=0, dtype=np.float64)
    exact = centred @ np.linalg.eigh(centred.T @ centred)[1][:, [-1, -2]]
    points = points - points.mean(axis=0, dtype=np.float64).astype(np.float32)
    exact *= np.sign((exact * points).sum(axis=0)) / np.ptp(exact, axis=0).max()
    error = {"vecsim": f"{np.abs(exact - points).max():.1e}"}
    compare("PCA, fashion", {"scikit-learn": peer, "vecsim": seconds}, error=error)


def inertia(rows: Matrix, labels: NDArray[np.int64]) -> float:
    clusters = (rows[labels == label] for label in np.unique(labels))
    return sum(float(c.var(axis=0, dtype=np.float64).sum()) * len(c) for c in clusters)


def compare_kmeans(name: str, rows: Matrix, k: int) -> list[object]:
    db = table_of(rows)
    runs = []
    for seed in range(SEEDS):
        peer, labels = stopwatch(partial(KMeans(k, random_state=seed).fit_predict, rows))
        call = "vec_cluster(rowid, vector, ?, json_object('seed', ?))"
        seconds, points = timed_call(db, call, k, seed)
        found = np.array([point["cluster"] for point in points])
        runs.append((peer, seconds, inertia(rows, labels), inertia(rows, found)))
    peer, seconds, theirs, ours = np.mean(runs, axis=0)
    return [name, k, duration(peer), duration(seconds), f"{peer / seconds:.1f}x", ours / theirs]


def bench_kmeans() -> None:
    fashion, sentences = datasets.fashion().rows, datasets.sentences().rows[:20_000]
    cases = [("fashion", fashion, 10), ("fashion", fashion, 100), ("sentences", sentences, 50)]
    header = ["data", "k", "scikit-learn", "vecsim", "ratio", "inertia / scikit-learn's"]
    rows = [compare_kmeans(*case) for case in cases]
    print_table(f"k-means, mean of {SEEDS} seeds", header, rows)


def bench_growth() -> None:
    words = np.random.default_rng(1).permutation(datasets.words().rows)
    rows = [
        [count, *(duration(project(words[:count], method=m, metric="cosine")[0]) for m in METHODS)]
        for count in (1000, 10_000, 100_000)
    ]
    print_table("vec_project on words", ["rows", *METHODS], rows)


PARTS: dict[str, Callable[[], None]] = {
    "umap": bench_umap,
    "tsne": bench_tsne,
    "pca": bench_pca,
    "kmeans": bench_kmeans,
    "growth": bench_growth,
}


def main() -> None:
    warnings.simplefilter("ignore")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
