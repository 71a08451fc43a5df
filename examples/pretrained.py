"""Makes a pretrained model a SQL function, so that plain SQL fills a table and searches it."""

import argparse
import sqlite3

import sqlite_vecsim
from sentences import ARTICLES, Encoder, show

FILL = """
    CREATE VIRTUAL TABLE meanings USING vecsim(id INTEGER PRIMARY KEY, embedding float[384]);
    INSERT INTO meanings SELECT id, minilm(title) FROM articles"""

SEARCH = """
    SELECT similarity, title FROM meanings JOIN articles USING (id)
    WHERE embedding MATCH minilm(:question) ORDER BY distance LIMIT 3"""


def register_minilm(db: sqlite3.Connection, encoder: Encoder) -> None:
    """Adds minilm(text). It is deterministic, so SQLite embeds a constant only once."""

    def minilm(text: str | float | None) -> bytes | None:
        return None if text is None else encoder.embed(str(text))

    db.create_function("minilm", 1, minilm, deterministic=True)


def open_articles(encoder: Encoder) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    sqlite_vecsim.load(db)
    register_minilm(db, encoder)
    db.execute("CREATE TABLE articles(id INTEGER PRIMARY KEY, topic TEXT, title TEXT)")
    db.executemany("INSERT INTO articles(topic, title) VALUES (?, ?)", ARTICLES)
    db.executescript(FILL)
    return db


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", nargs="?", default="I want my money back")
    question = parser.parse_args().question
    show(question, open_articles(Encoder()).execute(SEARCH, {"question": question}))


if __name__ == "__main__":
    main()
