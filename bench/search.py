"""The task `search` against FTS5's BM25 and MiniLM.

Usage: search.py [DATA [PART...]]. DATA, or else $VECSIM_DATA, is a folder with the files that
corpora.SOURCES lists. The default is all of PARTS.
"""

import os
import random
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from math import log2
from pathlib import Path
from statistics import mean

import numpy as np

import corpora
from corpora import Collection
from harness import ROOT, compare, connect, median_seconds, print_table, stopwatch, transaction

RUNS = 3
GCIDE_SAMPLE = 50  # MiniLM embeds one paragraph in so many, and its time is multiplied

FROM_ROWS = """vec_train(body, '{"task": "search"}')"""
FROM_PAIRS = "vec_train_pairs(body, topic)"
BY_MEANING = "SELECT id FROM meanings WHERE embedding MATCH vec_embed('words', :question) LIMIT 10"
BY_WORDS = """
    SELECT rowid FROM texts((
      SELECT group_concat('"' || token || '"', ' OR ')
      FROM vec_tokens(:question, '{"tokenizer": "unicode61"}')))
    ORDER BY rank LIMIT 10"""


def hybrid_recipe() -> str:
    """The statement of sql/hybrid.sql, for ten ids."""
    script = (ROOT / "sql" / "hybrid.sql").read_text()
    statement = script[script.index("\nWITH") :].split(";")[0]
    return f"SELECT id FROM ({re.sub(r'LIMIT [0-9]+$', 'LIMIT 10', statement)})"


class Database:
    """A collection, under the names that the recipes use."""

    def __init__(self, documents: Sequence[str], topics: Sequence[str] = ()) -> None:
        self.db = connect()
        self.db.executescript("""
            CREATE TABLE tickets(id INTEGER PRIMARY KEY, topic TEXT, body TEXT);
            CREATE VIRTUAL TABLE texts USING fts5(
              body, content=tickets, content_rowid=id, tokenize=porter);
            CREATE VIRTUAL TABLE words USING vecsim(
              word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
            CREATE VIRTUAL TABLE meanings USING vecsim(
              id INTEGER PRIMARY KEY, embedding float[])""")
        rows = ((i, topics[i] if topics else None, body) for i, body in enumerate(documents))
        with transaction(self.db):
            self.db.executemany("INSERT INTO tickets VALUES (?, ?, ?)", rows)
        self.db.execute("INSERT INTO texts(texts) VALUES ('rebuild')")

    def train(self, aggregate: str = FROM_ROWS) -> None:
        self.db.execute(f"INSERT INTO words(words) SELECT {aggregate} FROM tickets")

    def store(self) -> None:
        self.db.executescript("""
            DELETE FROM meanings;
            INSERT INTO meanings SELECT id, vec_embed('words', body) FROM tickets""")

    def train_and_embed(self) -> None:
        self.train()
        self.db.execute("SELECT count(vec_embed('words', body)) FROM tickets").fetchone()

    def rank(self, sql: str, queries: Iterable[str]) -> list[list[int]]:
        return [[row[0] for row in self.db.execute(sql, {"question": q})] for q in queries]


class MiniLM:
    """all-MiniLM-L6-v2 on ONNX Runtime, with its own limit of 256 tokens."""

    def __init__(self) -> None:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        model = "Xenova/all-MiniLM-L6-v2"
        self.session = onnxruntime.InferenceSession(hf_hub_download(model, "onnx/model.onnx"))
        self.tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
        self.tokenizer.enable_truncation(256)
        self.tokenizer.no_padding()

    def embed(self, texts: Sequence[str], batch: int = 32) -> None:
        """Texts of equal length go together, so no time is spent on padding."""
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch(texts)]
        for length in set(map(len, tokens)):
            alike = np.array([ids for ids in tokens if len(ids) == length])
            for ids in np.split(alike, range(batch, len(alike), batch)):
                ones = np.ones_like(ids)
                feed = {"input_ids": ids, "attention_mask": ones, "token_type_ids": 0 * ones}
                self.session.run(None, feed)[0].mean(axis=1)


def ndcg(rankings: Iterable[Sequence[int]], collection: Collection) -> float:
    def gain(hits: Iterable[bool]) -> float:
        return sum(hit / log2(place + 2) for place, hit in enumerate(hits))

    return mean(
        gain(found in relevant for found in ranking) / gain([True] * min(len(relevant), 10))
        for ranking, relevant in zip(rankings, collection.relevant, strict=True)
    )


def misspelt(queries: Iterable[str]) -> list[str]:
    """Drops a letter from each word of six or more."""
    chance = random.Random(1)

    def drop_letter(word: re.Match[str]) -> str:
        place = chance.randrange(len(word[0]))
        return word[0][:place] + word[0][place + 1 :]

    return [re.sub("[A-Za-z]{6,}", drop_letter, query) for query in queries]


def mean_scores(database: Database, aggregate: str, collection: Collection) -> list[float]:
    """By meaning, the same with typos, and by the hybrid recipe."""
    queries = collection.queries
    cases = [(BY_MEANING, queries), (BY_MEANING, misspelt(queries)), (hybrid_recipe(), queries)]
    runs = []
    for _ in range(RUNS):
        database.train(aggregate)
        database.store()
        runs.append([ndcg(database.rank(*case), collection) for case in cases])
    return [mean(scores) for scores in zip(*runs, strict=True)]


def quality(data: Path | None) -> None:
    collections = [corpora.cranfield(data), corpora.banking(data)] if data else []
    rows = []
    for collection in [*collections, corpora.abc_news(), corpora.reuters(), corpora.dictionary()]:
        database = Database(collection.documents)
        keywords = ndcg(database.rank(BY_WORDS, collection.queries), collection)
        rows.append([collection.name, keywords, *mean_scores(database, FROM_ROWS, collection)])
    print_table("nDCG@10", ["", "BM25", "search", "with typos", "hybrid"], rows)


def pairs(data: Path | None) -> None:
    if data:
        collection = corpora.banking(data)
        database = Database(collection.documents, corpora.banking_labels(data))
        row = [collection.name, *mean_scores(database, FROM_PAIRS, collection)]
        print_table("nDCG@10, from questions and labels", ["", "search", "typos", "hybrid"], [row])


def race(name: str, documents: Sequence[str], peer: MiniLM, runs: int, every: int) -> None:
    seconds = {
        "vecsim": median_seconds(Database(documents).train_and_embed, runs),
        "MiniLM": every * stopwatch(lambda: peer.embed(documents[::every]))[0],
    }
    compare(f"{name}: vecsim trains and embeds, and MiniLM only embeds", seconds)


def speed(data: Path | None) -> None:
    peer = MiniLM()
    if data:
        race("Cranfield", corpora.cranfield(data).documents, peer, RUNS, 1)
    race("gcide", corpora.gcide(), peer, 1, GCIDE_SAMPLE)


PARTS: dict[str, Callable[[Path | None], None]] = {
    "quality": quality,
    "pairs": pairs,
    "speed": speed,
}


def main() -> None:
    folder = sys.argv[1] if sys.argv[1:] else os.environ.get("VECSIM_DATA", "")
    data = Path(folder) if folder and (Path(folder) / "cranfield").is_dir() else None
    if data is None:
        print("Skipping two collections. Give, or put in VECSIM_DATA, a folder with:")
        print(corpora.SOURCES)
    for name in sys.argv[2:] or PARTS:
        PARTS[name](data)


if __name__ == "__main__":
    main()
