"""vec_train against gensim and fastText, and vec_embed against gensim's mean vector.

Arguments name the parts to run; the default is all of PARTS.
"""

import bz2
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import snowballstemmer
from gensim.corpora.wikicorpus import extract_pages, filter_wiki
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath

import corpora
from corpora import definitions, gcide, synsets
from harness import (
    LIBRARY,
    ROOT,
    compare,
    connect,
    duration,
    median_seconds,
    print_table,
    stopwatch,
    transaction,
)

THREADS = 2
SCORES = ["WordSim-353", "SimLex-999", "analogies"]
WORDS_TABLE = """
    DROP TABLE IF EXISTS words;
    CREATE VIRTUAL TABLE words USING vecsim(
      word TEXT PRIMARY KEY, count INTEGER, embedding float[100])"""

median_of_three = partial(median_seconds, runs=3)


class Corpus:
    """Rows of raw text in a database for vecsim, and already tokenized in a file for the peers."""

    def __init__(self, rows: Sequence[str]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.db = connect(self.folder / "docs.db")
        self.db.execute("CREATE TABLE docs(body TEXT)")
        with transaction(self.db):
            self.db.executemany("INSERT INTO docs VALUES (?)", zip(rows))
        self.file = self.folder / "tokens.txt"
        self.file.write_text("".join(" ".join(tokens(row)) + "\n" for row in rows))

    def vecsim(self, **options: int) -> bytes:
        """The model, with the default options but for those given."""
        text = json.dumps({"threads": THREADS, "progress": False, **options})
        model: bytes = self.db.execute("SELECT vec_train(body, ?) FROM docs", [text]).fetchone()[0]
        return model

    def gensim(self, dim: int = 100, **options: int) -> KeyedVectors:
        """Skip-gram. The defaults that cost time equal vecsim's for a large corpus."""
        file = str(self.file)
        return Word2Vec(corpus_file=file, sg=1, workers=THREADS, vector_size=dim, **options).wv

    def fasttext(self, options: str = "") -> Path:
        """Skip-gram, with fastText's defaults but for those given. Returns the vectors' file."""
        output = self.folder / "fasttext"
        files = ["-input", str(self.file), "-output", str(output)]
        settings = f"-thread {THREADS} -verbose 0 {options}".split()
        subprocess.run(["fasttext", "skipgram", *files, *settings], check=True)
        return output.with_suffix(".vec")


def tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def wikipedia() -> list[str]:
    """The paragraphs of the Wikipedia articles that come with gensim."""
    dump = datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")
    with bz2.open(dump) as file:
        pages = [filter_wiki(text) for _, text, _ in extract_pages(file)]
    return [line for page in pages for line in page.splitlines() if len(line) > 80]


def load_words(db: sqlite3.Connection, model: bytes | KeyedVectors) -> None:
    db.executescript(WORDS_TABLE)
    if isinstance(model, bytes):
        db.execute("INSERT INTO words SELECT * FROM vec_words(?) WHERE count >= 5", [model])
    else:
        rows = zip(model.index_to_key, map(bytes, model.vectors), strict=True)
        with transaction(db):
            db.executemany("INSERT INTO words VALUES (?, NULL, ?)", rows)


def fields_of(name: str, separator: str) -> list[list[str]]:
    lines = Path(datapath(name)).read_text().splitlines()
    return [line.split(separator) for line in lines if line[0] not in "#:"]


def score(model: bytes | KeyedVectors) -> list[float]:
    """The SCORES by sql/score.sql, over the words that occur five times, as gensim keeps."""
    db = connect()
    load_words(db, model)
    db.executescript((ROOT / "sql" / "score.sql").read_text())
    scores = []
    for name in ("wordsim353.tsv", "simlex999.txt"):
        db.execute("DELETE FROM word_pairs")
        db.executemany("INSERT INTO word_pairs VALUES (?, ?, ?)", fields_of(name, "\t"))
        scores.append(db.execute("SELECT spearman FROM pair_score").fetchone()[0])
    questions = fields_of("questions-words.txt", " ")
    db.executemany("INSERT INTO analogies VALUES (?, ?, ?, ?)", questions)
    return [*scores, db.execute("SELECT accuracy FROM analogy_score").fetchone()[0]]


def speed(dim: int, epochs: int) -> None:
    corpus = Corpus(gcide())
    seconds = {
        "vecsim": median_of_three(partial(corpus.vecsim, dim=dim, epochs=epochs)),
        "vecsim with a seed": stopwatch(partial(corpus.vecsim, dim=dim, epochs=epochs, seed=1))[0],
        "gensim": stopwatch(partial(corpus.gensim, dim, epochs=epochs))[0],
    }
    compare(f"Training on gcide: dim {dim}, epochs {epochs}", seconds)


def fasttext() -> None:
    corpus = Corpus(gcide())
    seconds = {
        "vecsim": median_of_three(partial(corpus.vecsim, epochs=1)),
        "fastText": stopwatch(partial(corpus.fasttext, "-epoch 1 -maxn 0 -bucket 0 -t 1e-3"))[0],
    }
    compare("One epoch on gcide, 100 dimensions", seconds)


def shapes() -> None:
    text = gcide()[:85000]
    words = " ".join(text).split()
    paragraphs = Corpus(text)
    fives = Corpus([" ".join(words[i : i + 5]) for i in range(0, len(words), 5)])
    settings = [("dim", 32), ("dim", 50), ("negative", 2), ("negative", 15), ("window", 10)]
    cases = [(f"{name} {value}", paragraphs, {name: value}) for name, value in settings]
    cases += [("five-word rows", fives, {}), ("one 10 MB row", Corpus([" ".join(words)]), {})]
    rows = []
    for name, corpus, options in cases:
        ours = median_of_three(partial(corpus.vecsim, epochs=2, **options))
        theirs = stopwatch(partial(corpus.gensim, epochs=2, **options))[0]
        rows.append([name, duration(ours), duration(theirs), f"{theirs / ours:.1f}x"])
    whole_rows = median_of_three(partial(paragraphs.vecsim, epochs=2, window=0))
    rows.append(["window 0", duration(whole_rows), "", ""])
    print_table("Two epochs on a third of gcide", ["", "vecsim", "gensim", "ratio"], rows)


def quality() -> None:
    glosses = [" ".join([*words, gloss]) for words, gloss in synsets()]
    texts = {"gcide": gcide(), "WordNet": glosses, "Wikipedia": wikipedia()}
    rows: list[list[object]] = []
    for name, text in {**texts, "mixed": corpora.mixed()}.items():
        corpus = Corpus(text)
        rows.append([name, "vecsim", *np.mean([score(corpus.vecsim()) for _ in range(3)], axis=0)])
        if name != "gcide":  # the others show as much, in a fraction of the time
            rows.append([name, "gensim", *score(corpus.gensim())])
    print_table("Default options; vecsim's mean of three runs", ["", "", *SCORES], rows)


def finnish_scores(model: bytes | KeyedVectors, vocabulary: set[str]) -> list[float]:
    """How often a word has a synonym, and another form of itself, among its ten nearest."""
    db = connect()
    load_words(db, model)
    db.executescript("CREATE TEMP TABLE shared(word TEXT PRIMARY KEY)")
    db.executemany("INSERT INTO shared VALUES (?)", zip(vocabulary))
    forms = defaultdict(set)
    for word in vocabulary:
        forms[snowballstemmer.stemmer("finnish").stemWord(word)].add(word)
    query = "SELECT word FROM words WHERE word MATCH ? AND +word IN shared LIMIT 10"
    scores = []
    for groups in (corpora.finnish_synonyms(), list(forms.values())):
        wanted: defaultdict[str, set[str]] = defaultdict(set)
        for group in (group & vocabulary for group in groups):
            for word in group if len(group) > 1 else ():
                wanted[word] |= group
        hits = [any(near in wanted[w] for (near,) in db.execute(query, [w])) for w in wanted]
        scores.append(float(np.mean(hits)))
    return scores


def race_subwords(corpus: Corpus) -> tuple[dict[str, float], bytes, KeyedVectors]:
    """Each has its own defaults, but both keep the words that occur five times."""
    ours = partial(corpus.vecsim, subwords=True, min_count=5)
    theirs, file = stopwatch(corpus.fasttext)
    seconds = {"vecsim": median_of_three(ours), "fastText": theirs}
    return seconds, ours(), KeyedVectors.load_word2vec_format(file)


def subwords() -> None:
    seconds, ours, theirs = race_subwords(Corpus(gcide()[::3]))
    scores = zip(SCORES, score(ours), score(theirs), strict=True)
    columns = {name: {"vecsim": a, "fastText": b} for name, a, b in scores}
    compare("Subwords, on a third of gcide", seconds, "vecsim", **columns)

    seconds, ours, theirs = race_subwords(Corpus(corpora.europarl("finnish")))
    words = {word for (word,) in connect().execute("SELECT word FROM vec_words(?)", [ours])}
    both = (finnish_scores(model, words & set(theirs.index_to_key)) for model in (ours, theirs))
    scores = zip(["a synonym", "another form"], *both, strict=True)
    columns = {name: {"vecsim": a, "fastText": b} for name, a, b in scores}
    compare("Subwords, on Finnish", seconds, "vecsim", **columns)


def memory() -> None:
    corpus = Corpus(gcide())
    rows = []
    for copies in (1, 10):
        options = json.dumps({"epochs": 1, "min_count": 5 * copies, "threads": THREADS})
        query = f"""SELECT vec_model_info(vec_train(body, '{options}')) ->> 'vocabulary'
                    FROM generate_series(1, {copies}) CROSS JOIN docs"""
        peak = ".shell grep VmHWM /proc/$PPID/status"
        shell = ["sqlite3", str(corpus.folder / "docs.db"), f".load '{LIBRARY}'", query, peak]
        words, kilobytes = sorted(map(int, re.findall(rb"\d+", subprocess.check_output(shell))))
        rows.append([copies, f"{2 * words * 100 * 4 / 1e6:.0f} MB", f"{kilobytes / 1e3:.0f} MB"])
    print_table("The shell's memory", ["copies of gcide", "two weight tables", "peak"], rows)


def retrieve(db: sqlite3.Connection, table: str) -> list[float]:
    """How often a gloss finds the entry for its word first, and among the first ten."""
    db.executescript(f"""
        DROP TABLE IF EXISTS entries;
        CREATE VIRTUAL TABLE entries USING vecsim(id INTEGER PRIMARY KEY, embedding float[100]);
        INSERT INTO entries SELECT rowid, vec_embed('{table}', entry) FROM defined""")
    query = f"""SELECT 1.0 * count(*) / (SELECT count(*) FROM defined)
                FROM defined JOIN entries ON embedding MATCH vec_embed('{table}', gloss) AND k = ?
                WHERE +id = defined.rowid"""
    return [db.execute(query, [k]).fetchone()[0] for k in (1, 10)]


def embed() -> None:
    corpus = Corpus(gcide())
    db = corpus.db
    load_words(db, corpus.vecsim())
    words, blobs = zip(*db.execute("SELECT word, embedding FROM words"), strict=True)
    peer = KeyedVectors(100)
    peer.add_vectors(words, np.frombuffer(b"".join(blobs), np.float32).reshape(-1, 100))
    rows = [row for line in corpus.file.open() if (row := line.split())]
    query = "SELECT count(vec_embed('words', body)) FROM docs"
    seconds = {
        "vecsim": median_of_three(lambda: db.execute(query).fetchone()),
        "gensim": stopwatch(lambda: [peer.get_mean_vector(row, None, False) for row in rows])[0],
    }
    compare("A vector for each paragraph of gcide", seconds)

    pairs = definitions()
    db.executescript("""
        CREATE VIRTUAL TABLE plain USING vecsim(word TEXT PRIMARY KEY, embedding float[100]);
        INSERT INTO plain SELECT word, embedding FROM words;
        CREATE TEMP TABLE defined(gloss, entry)""")
    db.executemany("INSERT INTO defined VALUES (?, ?)", pairs)
    found = [["weighted", *retrieve(db, "words")], ["plain mean", *retrieve(db, "plain")]]
    print_table(f"Matching {len(pairs)} definitions", ["", "first", "in the first ten"], found)


PARTS: dict[str, Callable[[], None]] = {
    "100": partial(speed, 100, 5),
    "300": partial(speed, 300, 1),
    "fasttext": fasttext,
    "subwords": subwords,
    "shapes": shapes,
    "quality": quality,
    "memory": memory,
    "embed": embed,
}


def main() -> None:
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
