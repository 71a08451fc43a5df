"""The approximate indexes that vecsim is compared with, each with the settings to try.

All are built on two threads where they can be, and queried on one. Cosine data reaches them at unit
length, so that none pays for normalizing."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import apsw
import apsw.sqlite_extra
import faiss
import hnswlib
import numpy as np
import rabitqlib
import usearch.index
import vectorlite_py

from datasets import Matrix
from harness import connect, transaction

K = 10
Search = Callable[[Matrix], Sequence[int]]
Ladder = Iterator[Search]  # ever slower and more accurate
Build = Callable[[Matrix, Path], list[Ladder]]

GRAPH_DEGREE, GRAPH_BEAM = 16, 100
BEAMS = [10, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 4096]
PROBES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024]


def list_count(rows: Matrix) -> int:
    return 2 * int(math.sqrt(len(rows)))


def training_sample(rows: Matrix) -> Matrix:
    return rows[np.random.default_rng(1).choice(len(rows), 40 * list_count(rows), replace=False)]


def build_hnswlib(rows: Matrix, _: Path) -> list[Ladder]:
    index = hnswlib.Index("l2", rows.shape[1])
    index.init_index(len(rows), M=GRAPH_DEGREE, ef_construction=GRAPH_BEAM)
    index.add_items(rows, num_threads=2)

    def ladder() -> Ladder:
        for beam in BEAMS:
            index.set_ef(beam)
            yield lambda query: index.knn_query(query, K, num_threads=1)[0][0]

    return [ladder()]


def build_usearch(rows: Matrix, _: Path) -> list[Ladder]:
    index = usearch.index.Index(
        ndim=rows.shape[1], metric="l2sq", connectivity=GRAPH_DEGREE, expansion_add=GRAPH_BEAM
    )
    index.add(np.arange(len(rows)), rows, threads=2)

    def ladder() -> Ladder:
        for beam in BEAMS:
            index.expansion_search = beam
            yield lambda query: index.search(query, K, threads=1).keys

    return [ladder()]


def build_faiss(rows: Matrix, _: Path) -> list[Ladder]:
    dim = rows.shape[1]
    faiss.omp_set_num_threads(2)
    index = faiss.index_factory(dim, f"IVF{list_count(rows)},PQ{dim // 2}x4fs,RFlat")
    index.train(training_sample(rows))
    index.add(rows)
    faiss.omp_set_num_threads(1)

    def ladder(rerank: int) -> Ladder:
        index.k_factor = rerank
        for probes in PROBES:
            faiss.extract_index_ivf(index).nprobe = probes
            yield lambda query: index.search(query[None], K)[1][0]

    return [ladder(rerank) for rerank in (3, 10)]


def build_symphonyqg(rows: Matrix, _: Path) -> list[Ladder]:
    index = rabitqlib.SymqgIndex(rows.shape[1])
    index.add(rows, num_threads=2)

    def search(beam: int, query: Matrix) -> list[int]:
        return list(index.search(query[None], K, beam)[0][0].tolist())

    return [(partial(search, beam) for beam in BEAMS)]


def build_rabitq_ivf(rows: Matrix, _: Path) -> list[Ladder]:
    index = rabitqlib.IvfIndex(rows.shape[1], list_count(rows), nbits=32)
    index.train(training_sample(rows), num_threads=2)
    index.add(rows, num_threads=2)

    def search(probes: int, query: Matrix) -> list[int]:
        return list(index.search(query[None], K, probes)[0][0].tolist())

    return [(partial(search, probes) for probes in PROBES)]


def build_vectorlite(rows: Matrix, folder: Path) -> list[Ladder]:
    db = connect(folder / "vectorlite", vectorlite_py.vectorlite_path())
    graph = f"hnsw(max_elements={len(rows)}, M={GRAPH_DEGREE}, ef_construction={GRAPH_BEAM})"
    db.execute(f"CREATE VIRTUAL TABLE t USING vectorlite(v float32[{rows.shape[1]}] l2, {graph})")
    with transaction(db):
        db.executemany("INSERT INTO t(rowid, v) VALUES (?, ?)", enumerate(map(bytes, rows)))

    def search(beam: int, query: Matrix) -> list[int]:
        sql = f"SELECT rowid, distance FROM t WHERE knn_search(v, knn_param(?, {K}, ?))"
        return [row[0] for row in db.execute(sql, [query.tobytes(), beam])]

    return [(partial(search, beam) for beam in BEAMS)]


def build_vec1(quantizer: str, rows: Matrix, folder: Path) -> list[Ladder]:
    db = apsw.Connection(str(folder / quantizer))
    db.enable_load_extension(True)
    apsw.sqlite_extra.load(db, "vec1")
    db.execute("SELECT vec1_config('nthread', 2)").fetchall()
    db.execute("CREATE VIRTUAL TABLE t USING vec1(v); CREATE TEMP TABLE sample(v)")
    options: dict[str, object] = {"quantizer": quantizer, "nbucket": list_count(rows)}
    options |= {"codesize": 64} if quantizer == "pq" else {"wht": True}
    with db:
        db.executemany(
            "INSERT INTO sample VALUES (?)", ([v.tobytes()] for v in training_sample(rows))
        )
        model = db.execute("SELECT vec1_train(v, ?) FROM sample", [json.dumps(options)]).get
        db.executemany("INSERT INTO t(rowid, v) VALUES (?, ?)", enumerate(map(bytes, rows)))
        db.execute("INSERT INTO t(cmd, arg) VALUES ('rebuild', ?)", [model])

    def search(rerank: int, probes: int, query: Matrix) -> list[int]:
        sql = f"SELECT rowid FROM t(?1, ?2) ORDER BY vec1_l2_distance(?1, v) LIMIT {K}"
        settings = f'{{"K": {rerank}, "nprobe": {probes}}}'
        return [row[0] for row in db.execute(sql, (query.tobytes(), settings))]

    def ladder(rerank: int) -> Ladder:
        return (partial(search, rerank, probes) for probes in PROBES)

    return [ladder(rerank) for rerank in (40, 100, 300)]


RIVALS: dict[str, Build] = {
    "vec1 (pq)": partial(build_vec1, "pq"),
    "vec1 (bq)": partial(build_vec1, "bq"),
    "vectorlite": build_vectorlite,
    "hnswlib": build_hnswlib,
    "usearch": build_usearch,
    "FAISS": build_faiss,
    "RaBitQ IVF": build_rabitq_ivf,
    "SymphonyQG": build_symphonyqg,
}
