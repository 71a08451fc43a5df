"""The benchmarks' data, fetched or made on first use and kept outside the tree."""

import gzip
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness import ROOT

Matrix = NDArray[np.float32]

CACHE = Path(os.environ.get("VECSIM_CACHE", Path.home() / ".cache" / "vecsim"))
FASHION = Path("/usr/share/datasets/fashion-mnist")
QUERIES = 1000


@dataclass(frozen=True)
class Dataset:
    """Rows to store, and queries that are not among them."""

    name: str
    metric: str
    rows: Matrix
    queries: Matrix

    def unit_length(self, vectors: Matrix) -> Matrix:
        """The vectors as a peer that has only the Euclidean distance needs them."""
        if self.metric != "cosine":
            return vectors
        scaled: Matrix = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return scaled


def gcide() -> Path:
    """The dictionary as text, one paragraph a line."""
    path = CACHE / "gcide.txt"
    if not path.exists():
        path.write_bytes(subprocess.check_output([ROOT / "tools" / "gcide.sh"]))
    return path


def _cached(name: str, make: Callable[[], Matrix]) -> Matrix:
    path = CACHE / f"{name}.npy"
    if not path.exists():
        np.save(path, make())
    matrix: Matrix = np.load(path)
    return matrix


def _hold_out(name: str, vectors: Matrix) -> Dataset:
    held = np.random.default_rng(1).choice(len(vectors), QUERIES, replace=False)
    return Dataset(name, "cosine", np.delete(vectors, held, axis=0), vectors[held])


def _fetch_words() -> Matrix:
    conda = shutil.which("micromamba") or shutil.which("conda")
    if conda is None:
        raise SystemExit("the words data comes from conda-forge: install micromamba or conda")
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder) / "env"
        create = [conda, "create", "-qy", "--no-deps", "-c", "conda-forge", "-p", str(prefix)]
        subprocess.run([*create, "spacy-model-en_core_web_lg"], check=True)
        vectors: Matrix = np.load(next(prefix.rglob("vocab/vectors")))
    return vectors[vectors.any(axis=1)]


def _embed(texts: list[str], batch: int = 64) -> Matrix:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    model = "Xenova/all-MiniLM-L6-v2"
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    session = onnxruntime.InferenceSession(hf_hub_download(model, "onnx/model.onnx"))
    encodings = [tokenizer.encode(text) for text in texts]
    tokens = [e.ids[: sum(e.attention_mask)] for e in encodings]
    lengths = np.array([len(ids) for ids in tokens])

    vectors = np.empty((len(texts), 384), np.float32)
    for length in np.unique(lengths):  # equal lengths need no padding
        alike = np.flatnonzero(lengths == length)
        for rows in np.split(alike, range(batch, len(alike), batch)):
            ids = np.array([tokens[i] for i in rows])
            feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            vectors[rows] = session.run(None, feed)[0].mean(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def _embed_sentences(count: int = 100_000 + QUERIES) -> Matrix:
    texts = list(dict.fromkeys(gcide().read_text().splitlines()))
    chosen = np.sort(np.random.default_rng(1).choice(len(texts), count, replace=False))
    return _embed([texts[i] for i in chosen])


def embedded(name: str, texts: list[str]) -> Matrix:
    """The texts' vectors from all-MiniLM-L6-v2, which are kept under that name."""
    return _cached(name, lambda: _embed(texts))


def _fashion_file(name: str, header: int) -> NDArray[np.uint8]:
    return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header)


def words() -> Dataset:
    """spaCy's en_core_web_lg word vectors, 300 dimensions."""
    return _hold_out("words", _cached("words", _fetch_words))


def averages() -> Dataset:
    """The rows of words(), with queries of another kind: each is the mean of five common words."""
    rows = words().rows
    chosen = np.random.default_rng(1).integers(20_000, size=(QUERIES, 5))
    return Dataset("averages", "cosine", rows, rows[chosen].mean(axis=1))


def sentences() -> Dataset:
    """100,000 gcide paragraphs embedded by all-MiniLM-L6-v2, 384 dimensions."""
    return _hold_out("sentences", _cached("sentences", _embed_sentences))


def fashion() -> Dataset:
    """Zalando's Fashion-MNIST: 60,000 images of 784 pixels."""
    rows, queries = (
        _fashion_file(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784).astype(np.float32)
        for part in ("train", "t10k")
    )
    return Dataset("fashion", "l2", rows, queries[:QUERIES])


def fashion_labels() -> NDArray[np.uint8]:
    """The class of each row of fashion()."""
    return _fashion_file("train-labels-idx1-ubyte.gz", 8)


ALL: dict[str, Callable[[], Dataset]] = {"words": words, "fashion": fashion, "sentences": sentences}
