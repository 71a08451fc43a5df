"""Reading and writing vector files beside gensim and numpy, and checking that all agree."""

import sqlite3
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import datasets
from harness import LIBRARY, compare, connect, median_seconds, stopwatch, transaction

# gensim's own samples of other programs' files, with what its loader must be told about each.
SAMPLES: dict[str, dict[str, object]] = {
    "word2vec_pre_kv_c": {},
    "euclidean_vectors.bin": {"binary": True},
    "lee_fasttext.vec": {},
    "test_glove.txt": {"no_header": True},
    "w2v_keyedvectors_load_test.modeldata": {"unicode_errors": "replace"},
}
TEXT_ROWS = 30_000  # gensim needs minutes for the whole set as text


def check(claim: bool, what: str) -> None:
    if not claim:
        raise SystemExit(f"mismatch: {what}")


def check_import(db: sqlite3.Connection, path: Path, keys: list[str] | range, data: bytes) -> None:
    rows = db.execute("SELECT * FROM vec_import_file(?)", [str(path)]).fetchall()
    check([key for key, _ in rows] == list(keys), f"the keys of {path.name}")
    check(b"".join(vector for _, vector in rows) == data, f"the vectors of {path.name}")


def check_samples(db: sqlite3.Connection) -> None:
    for name, options in SAMPLES.items():
        model = KeyedVectors.load_word2vec_format(datapath(name), **options)
        check_import(db, Path(datapath(name)), model.index_to_key, model.vectors.tobytes())


def check_npy_variants(db: sqlite3.Connection, matrix: datasets.Matrix, path: Path) -> None:
    for kind in ("<f2", "<f4", "<f8", ">f2", ">f4", ">f8"):
        for saved in (matrix.astype(kind), np.asfortranarray(matrix, kind)):
            np.save(path, saved)
            check_import(db, path, range(len(matrix)), saved.astype("<f4").tobytes())


def fill(db: sqlite3.Connection, model: KeyedVectors) -> None:
    db.executescript("DROP TABLE IF EXISTS words; CREATE TABLE words(word, vector)")
    rows = zip(model.index_to_key, map(bytes, model.vectors), strict=True)
    with transaction(db):
        db.executemany("INSERT INTO words VALUES (?, ?)", rows)


def export(db: sqlite3.Connection, name: str, path: Path) -> None:
    query = "SELECT vec_export(word, vector, ?) FROM words"
    path.write_bytes(db.execute(query, [name]).fetchone()[0])


def time_imports(db: sqlite3.Connection, path: Path) -> dict[str, float]:
    def scan(source: str, argument: object) -> None:
        query = f"SELECT max(key), sum(length(embedding)) FROM {source}(?)"
        db.execute(query, [argument]).fetchone()

    def store() -> None:
        db.execute("CREATE TABLE copy AS SELECT * FROM vec_import_file(?)", [str(path)])
        db.execute("DROP TABLE copy")

    return {
        "vecsim": median_seconds(partial(scan, "vec_import_file", str(path)), 3),
        "vecsim, into a table": median_seconds(store, 3),
        "vecsim, from a blob": median_seconds(partial(scan, "vec_import", path.read_bytes()), 3),
    }


def run_word2vec(db: sqlite3.Connection, matrix: datasets.Matrix, folder: Path, name: str) -> None:
    binary = name == "word2vec-binary"
    ours, theirs = folder / "ours", folder / "theirs"
    model = KeyedVectors(matrix.shape[1])
    model.add_vectors([f"wörd{i}" for i in range(len(matrix))], matrix)
    fill(db, model)
    title = f"{name}, {len(matrix):,} x {matrix.shape[1]}"

    saving, _ = stopwatch(lambda: model.save_word2vec_format(str(theirs), binary=binary))
    exporting = median_seconds(partial(export, db, name, ours), 3)
    compare(f"Write {title}", {"vecsim": exporting, "gensim": saving})

    loading, loaded = stopwatch(lambda: KeyedVectors.load_word2vec_format(ours, binary=binary))
    compare(f"Read {title}", {**time_imports(db, ours), "gensim": loading})

    check(loaded.index_to_key == model.index_to_key, "the keys that gensim read")
    check(loaded.vectors.tobytes() == matrix.tobytes(), "the vectors that gensim read")
    check(not binary or ours.read_bytes() == theirs.read_bytes(), "the two binary files")
    check_import(db, theirs, model.index_to_key, matrix.tobytes())


def run_npy(db: sqlite3.Connection, matrix: datasets.Matrix, folder: Path) -> None:
    ours, theirs = folder / "ours.npy", folder / "theirs.npy"
    export(db, "npy", ours)
    np.save(theirs, matrix)
    check(ours.read_bytes() == theirs.read_bytes(), "the two npy files")
    loading = median_seconds(partial(np.load, ours), 3)
    compare(f"Read npy, {len(matrix):,} rows", {**time_imports(db, ours), "numpy": loading})
    check_npy_variants(db, matrix[:TEXT_ROWS], theirs)


def main() -> None:
    db = connect()
    db.execute("SELECT load_extension(?, 'sqlite3_vecsim_files_init')", [LIBRARY])
    matrix = datasets.words().rows
    check_samples(db)
    with tempfile.TemporaryDirectory() as folder:
        run_word2vec(db, matrix[:TEXT_ROWS], Path(folder), "word2vec-text")
        run_word2vec(db, matrix, Path(folder), "word2vec-binary")
        run_npy(db, matrix, Path(folder))
    print("\ngensim, numpy and vecsim read each other's files to the same bits.")


if __name__ == "__main__":
    main()
