"""Finds the help article that a customer means: by meaning, within a topic, and with keywords."""

import argparse
import sqlite3
from collections.abc import Iterable, Sequence

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import sqlite_vecsim

MODEL = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers/all-MiniLM-L6-v2, converted to ONNX
MAX_TOKENS = 256

ARTICLES = [
    ("delivery", "where is my order"),
    ("delivery", "change the address"),
    ("delivery", "leave instructions for the courier"),
    ("delivery", "which areas do you cover"),
    ("payment", "ask for a refund"),
    ("payment", "my card was charged twice"),
    ("payment", "use a voucher code"),
    ("payment", "error E402 at checkout"),
    ("account", "reset my password"),
    ("account", "close my account"),
    ("account", "error E204 when signing in"),
    ("account", "stop marketing emails"),
]

SCHEMA = """
    CREATE VIRTUAL TABLE articles USING vecsim(
      id INTEGER PRIMARY KEY, topic TEXT INDEXED, title TEXT, embedding float[384]);
    CREATE VIRTUAL TABLE keywords USING fts5(title)"""

BY_MEANING = "SELECT similarity, title FROM articles WHERE embedding MATCH :vector LIMIT 3"

WITHIN_TOPIC = """
    SELECT similarity, title FROM articles
    WHERE embedding MATCH :vector AND topic = :topic LIMIT 3"""

# Reciprocal rank fusion: each list gives an article 1 / (60 + its place).
HYBRID = """
    WITH by_meaning AS (SELECT id, distance FROM articles WHERE embedding MATCH :vector LIMIT 50),
    by_keyword AS (SELECT rowid AS id, rank FROM keywords(:words) ORDER BY rank LIMIT 50),
    places AS (
      SELECT id, rank() OVER (ORDER BY distance) AS place FROM by_meaning
      UNION ALL SELECT id, rank() OVER (ORDER BY rank) FROM by_keyword)
    SELECT sum(1.0 / (60 + place)) AS score, title FROM places JOIN articles USING (id)
    GROUP BY id ORDER BY score DESC LIMIT 3"""


class Encoder:
    def __init__(self) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))

    def embed(self, text: str) -> bytes:
        """The mean of the tokens' vectors, as the model was trained to be used."""
        ids = np.array([self.tokenizer.encode(text).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return sqlite_vecsim.vector(self.session.run(None, feed)[0][0].mean(axis=0))


def index(articles: Sequence[tuple[str, str]], encoder: Encoder) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    sqlite_vecsim.load(db)
    db.executescript(SCHEMA)
    db.executemany(
        "INSERT INTO articles(topic, title, embedding) VALUES (?, ?, ?)",
        ((topic, title, encoder.embed(title)) for topic, title in articles),
    )
    db.execute("INSERT INTO keywords(rowid, title) SELECT id, title FROM articles")
    return db


def any_word(text: str) -> str:
    """An FTS5 query, quoted so that nothing a customer types is read as its syntax."""
    return " OR ".join('"' + word.replace('"', '""') + '"' for word in text.split() or [""])


def show(heading: str, rows: Iterable[tuple[float, str]]) -> None:
    print(heading, *(f"{score:7.3f}  {title}" for score, title in rows), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", nargs="?", default="my food has not come yet")
    parser.add_argument("--topic", default="payment", choices=sorted(dict(ARTICLES)))
    options = parser.parse_args()

    encoder = Encoder()
    db = index(ARTICLES, encoder)
    query = {
        "vector": encoder.embed(options.question),
        "words": any_word(options.question),
        "topic": options.topic,
    }
    show(f"By meaning: {options.question}", db.execute(BY_MEANING, query))
    show(f"Within the topic {options.topic}:", db.execute(WITHIN_TOPIC, query))
    show("By meaning and keywords:", db.execute(HYBRID, query))


if __name__ == "__main__":
    main()
