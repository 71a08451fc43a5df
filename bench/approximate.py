"""Approximate search, beside vec1, vectorlite, hnswlib, usearch, FAISS and rabitqlib.

Arguments choose data sets, as in `words`. It draws recall against speed in build/recall.png."""

import multiprocessing
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import faiss
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import datasets
from datasets import Dataset, Matrix
from harness import ROOT, compare, duration, print_table, stopwatch
from rivals import RIVALS, K, Ladder
from tables import SEARCH, Store, create

DATASETS = datasets.ALL | {"averages": datasets.averages}
RECALLS = (0.95, 0.99)
ASKED = (0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99, 0.995)
QUERIES = 500
SLOWEST_QUERY = 0.008  # seconds
LEAST_GAIN = 0.001  # of recall
Truth = NDArray[np.int64]
Curve = list[tuple[float, float]]  # recall, and queries a second


@dataclass
class Result:
    build_seconds: float
    curves: list[Curve]

    def speed_at(self, recall: float) -> float:
        """The best of the curves, read between their points; 0 if none gets there."""
        reached = [np.array(sorted(curve)).T for curve in self.curves if max(curve)[0] >= recall]
        logs = [
            np.interp(np.log(1 - recall), np.log(1.0001 - recalls[::-1]), np.log(speeds[::-1]))
            for recalls, speeds in reached
        ]
        return float(np.exp(max(logs, default=-np.inf)))


def true_neighbours(data: Dataset, k: int) -> Truth:
    truth: Truth = faiss.knn(data.unit_length(data.queries), data.unit_length(data.rows), k)[1]
    return truth


def climb(ladder: Ladder, queries: Matrix, truth: Truth) -> Curve:
    """Measures each setting, until one is accurate enough or too slow, or effort stops helping."""
    curve: Curve = []
    for search in ladder:
        found: list[Sequence[int]] = []
        seconds, _ = stopwatch(partial(found.extend, map(search, queries)))
        recall = np.mean(
            [len({*ids} & {*true}) / K for ids, true in zip(found, truth, strict=False)]
        )
        curve.append((float(recall), len(queries) / seconds))
        if recall > max(RECALLS) + LEAST_GAIN or seconds / len(queries) > SLOWEST_QUERY:
            break
        if len(curve) > 3 and recall - curve[-3][0] < LEAST_GAIN:
            break
    return curve


def our_ladder(store: Store) -> Ladder:
    def search(recall: float, query: Matrix) -> list[int]:
        return [
            row[0]
            for row in store.db.execute(f"{SEARCH} AND recall = ?", (query.tobytes(), recall))
        ]

    return (partial(search, recall) for recall in ASKED)


def measure_ours(data: Dataset, folder: Path, truth: Truth) -> Result:
    dim = data.rows.shape[1]
    exact = create("vecsim", folder / "exact", dim, data.metric)
    exact.insert(data.rows)
    store = create("vecsim", folder / "indexed", dim, data.metric, ["recall=0.95"])
    seconds, _ = stopwatch(partial(store.insert, data.rows))
    extra = store.path.stat().st_size / exact.path.stat().st_size - 1
    cold = {
        "vecsim": store.cold_seconds(data.queries[:9]),
        "exact": exact.cold_seconds(data.queries[:9]),
    }
    compare(
        f"{data.name}: first query of a new process; the index adds {extra:.1%} to the file", cold
    )

    store.warm_seconds(data.queries[QUERIES:], f"{SEARCH} AND recall = 0.995")
    curve = climb(our_ladder(store), data.queries[:QUERIES], truth)
    rows = [
        [asked, recall, f"{speed:.0f}"]
        for asked, (recall, speed) in zip(ASKED, curve, strict=False)
    ]
    print_table(f"{data.name}: vecsim", ["recall asked", "measured", "queries/s"], rows)
    exact.remove()
    store.remove()
    return Result(seconds, [curve])


def measure_rival(name: str, dataset: str, folder: Path, truth: Truth) -> Result:
    data = DATASETS[dataset]()
    rows, queries = data.unit_length(data.rows), data.unit_length(data.queries[:QUERIES])
    seconds, ladders = stopwatch(partial(RIVALS[name], rows, folder))
    return Result(seconds, [climb(ladder, queries, truth) for ladder in ladders])


def measure(data: Dataset, folder: Path) -> dict[str, Result]:
    truth = true_neighbours(data, K)
    results = {"vecsim": measure_ours(data, folder, truth)}
    for name in RIVALS:  # a process each, as their libraries clash
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            results[name] = pool.apply(measure_rival, (name, data.name, folder, truth))
    return results


def report(name: str, results: dict[str, Result]) -> None:
    ours = results["vecsim"]

    def speed(result: Result, recall: float) -> str:
        theirs = result.speed_at(recall)
        return f"{theirs:.0f} ({ours.speed_at(recall) / theirs:.1f}x)" if theirs else "not reached"

    rows = [
        [engine, f"{duration(r.build_seconds)} ({r.build_seconds / ours.build_seconds:.1f}x)"]
        + [speed(r, recall) for recall in RECALLS]
        for engine, r in results.items()
    ]
    header = ["", "load and index", *(f"queries/s at {recall}" for recall in RECALLS)]
    print_table(f"{name}: k = {K}, with vecsim's lead in brackets", header, rows)


def draw(everything: dict[str, dict[str, Result]], path: Path) -> None:
    figure = Figure(figsize=(4.2 * len(everything), 3.8), layout="constrained")
    recalls = 1 - np.geomspace(0.15, 0.01, 40)
    for place, (name, results) in enumerate(everything.items(), 1):
        axes = figure.add_subplot(
            1, len(everything), place, title=name, xlabel="recall@10", yscale="log"
        )
        for engine, result in results.items():
            lowest = min(min(curve)[0] for curve in result.curves)
            speeds = [(result.speed_at(r) if r >= lowest else 0) or np.nan for r in recalls]
            axes.plot(recalls, speeds, label=engine, linewidth=3 if engine == "vecsim" else 1.2)
        axes.grid(alpha=0.3, which="both")
    figure.axes[0].set_ylabel("queries a second, one thread")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(path, dpi=90)


def main() -> None:
    everything = {}
    for name in sys.argv[1:] or DATASETS:
        with tempfile.TemporaryDirectory() as folder:
            everything[name] = measure(DATASETS[name](), Path(folder))
        report(name, everything[name])
    draw(everything, ROOT / "build" / "recall.png")


if __name__ == "__main__":
    main()
