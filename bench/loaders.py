"""Reading safetensors, fvecs, TSV and printed vectors, beside the loaders that people use."""

import sqlite3
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ml_dtypes
import numpy as np
import pandas as pd
from faiss.contrib.vecs_io import fvecs_read, fvecs_write
from safetensors.numpy import load_file, save_file
from tensorboardX.embedding import make_mat

import datasets
from datasets import Matrix
from files import check, check_import, time_imports
from harness import LIBRARY, compare, connect, median_seconds

Loaders = dict[str, Callable[[], Matrix]]

BINARY_ROWS, TEXT_ROWS, PRINTED_ROWS = 100_000, 10_000, 2000


def run(db: sqlite3.Connection, title: str, path: Path, loaders: Loaders) -> None:
    """The first loader's result is also the one that vecsim must match, bit for bit."""
    matrix = next(iter(loaders.values()))()
    check_import(db, path, range(len(matrix)), matrix.tobytes())
    peers = {name: median_seconds(load, 3) for name, load in loaders.items()}
    compare(f"Read {title}, {len(matrix):,} rows", time_imports(db, path) | peers)


def load_tensor(path: Path) -> Matrix:
    return np.asarray(load_file(path)["embeddings"], np.float32)


def run_binary(db: sqlite3.Connection, matrix: Matrix, path: Path) -> None:
    for name, kind in {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}.items():
        save_file({"embeddings": matrix.astype(kind)}, path)
        run(db, f"safetensors, {name}", path, {"safetensors": partial(load_tensor, path)})
    fvecs_write(str(path), matrix)
    run(db, "fvecs", path, {"FAISS": partial(fvecs_read, str(path))})


def run_tsv(db: sqlite3.Connection, matrix: Matrix, folder: Path) -> None:
    make_mat(matrix, str(folder))
    path = folder / "tensors.tsv"
    loaders: Loaders = {
        "numpy.loadtxt": lambda: np.loadtxt(path, np.float32),
        "pandas": lambda: pd.read_csv(path, sep="\t", header=None, dtype=np.float32).to_numpy(),
    }
    run(db, "the projector's TSV", path, loaders)


def run_printed(db: sqlite3.Connection, matrix: Matrix) -> None:
    texts = [str(row) for row in matrix]
    db.execute("CREATE TABLE printed(vector)")
    db.executemany("INSERT INTO printed VALUES (?)", zip(texts))

    def ours() -> list[bytes]:
        return [vector for (vector,) in db.execute("SELECT vec_f32(vector) FROM printed")]

    def theirs() -> list[bytes]:
        return [np.fromstring(text[1:-1], np.float32, sep=" ").tobytes() for text in texts]

    check(ours() == theirs(), "the printed vectors")
    seconds = {"vecsim": median_seconds(ours, 3), "numpy.fromstring": median_seconds(theirs, 3)}
    compare(f"Read vectors as numpy prints them, {len(texts):,} rows", seconds)


def main() -> None:
    db = connect()
    db.execute("SELECT load_extension(?, 'sqlite3_vecsim_files_init')", [LIBRARY])
    matrix = datasets.words().rows
    with tempfile.TemporaryDirectory() as folder:
        run_binary(db, matrix[:BINARY_ROWS], Path(folder) / "vectors")
        run_tsv(db, matrix[:TEXT_ROWS], Path(folder))
    run_printed(db, matrix[:PRINTED_ROWS])


if __name__ == "__main__":
    main()
