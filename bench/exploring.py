"""Clusters without k, transforms, and the recipes that use them, on real text.

Usage: exploring.py [DATA [PART...]]. DATA, or else $VECSIM_DATA, is a folder with Banking77.
"""

import os
import re
import sqlite3
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_mutual_info_score

import corpora
import datasets
from datasets import Matrix
from harness import ROOT, compare, connect, duration, median_seconds, print_table, stopwatch
from maps import table_of, timed_call

Labels = NDArray[np.int64]

RUNS = 3
NEW_ROWS = 10  # of the questions, one in so many is held back from the recipes' tables
AXES = 50


def banking(data: Path) -> tuple[list[str], list[str], Matrix]:
    """Banking77's training questions, their intents and their vectors."""
    texts = corpora.banking(data).documents
    return texts, corpora.banking_labels(data), datasets.embedded("banking77", texts)


def discover(db: sqlite3.Connection) -> tuple[float, Labels]:
    call = """vec_cluster(rowid, vector, NULL, '{"metric": "cosine"}')"""
    seconds, points = timed_call(db, call)
    return seconds, np.array([-1 if p["cluster"] is None else p["cluster"] for p in points])


def bench_clusters(data: Path) -> None:
    from evoc import EVoC

    _, intents, rows = banking(data)
    EVoC().fit_predict(rows)  # compiles it
    contenders: dict[str, Callable[[], tuple[float, Labels]]] = {
        "vecsim": partial(discover, table_of(rows)),
        "evoc": partial(stopwatch, lambda: EVoC().fit_predict(rows)),
        "k-means, told 77": partial(stopwatch, lambda: KMeans(77).fit_predict(rows)),
    }
    seconds, information, counts, outside = {}, {}, {}, {}
    for name, run in contenders.items():
        times, results = zip(*(run() for _ in range(RUNS)), strict=True)
        seconds[name] = float(np.median(times))
        information[name] = np.mean([adjusted_mutual_info_score(intents, r) for r in results])
        counts[name] = round(np.mean([labels.max() + 1 for labels in results]))
        outside[name] = f"{np.mean(np.array(results) < 0):.0%}"
    compare("Topics of Banking77", seconds, AMI=information, clusters=counts, unassigned=outside)


def bench_growth(_: Path) -> None:
    words = np.random.default_rng(1).permutation(datasets.words().rows)
    results = {count: discover(table_of(words[:count])) for count in (10_000, 30_000, 90_000)}
    rows = [
        [count, duration(seconds), duration(seconds / count), labels.max() + 1]
        for count, (seconds, labels) in results.items()
    ]
    print_table("Clusters without k, on words", ["rows", "time", "a row", "clusters"], rows)


def fit(db: sqlite3.Connection, call: str) -> tuple[float, Matrix]:
    """The time that an aggregate takes to fit a transform, and the vectors under that."""
    query = f"SELECT {call} FROM items"
    seconds = median_seconds(lambda: db.execute(query).fetchone(), RUNS)
    applied = db.execute("SELECT vec_apply(?, vector) FROM items", db.execute(query).fetchone())
    return seconds, np.array([np.frombuffer(vector, np.float32) for (vector,) in applied])


def difference(exact: NDArray[np.floating], found: NDArray[np.floating]) -> str:
    return f"{np.abs(exact - found).max() / np.abs(exact).max():.0e}"


def bench_transforms(data: Path) -> None:
    rows = banking(data)[2]
    wide = rows.astype(np.float64)
    random = np.random.default_rng(1)
    rotation = np.linalg.qr(random.normal(size=(rows.shape[1],) * 2))[0]
    others = (wide @ rotation + random.normal(0, 0.02, rows.shape)).astype(np.float32)
    db = table_of(rows)
    db.execute("ALTER TABLE items ADD other")
    update = "UPDATE items SET other = ?2 WHERE rowid = ?1"
    db.executemany(update, enumerate(map(bytes, others), 1))

    seconds, scores = fit(db, f"vec_pca(vector, {AXES})")
    exact = PCA(AXES, svd_solver="full").fit_transform(wide)
    times, errors = {"vecsim": seconds}, {"vecsim": difference(exact, scores)}
    for name, given in {"scikit-learn, float32": rows, "scikit-learn, float64": wide}.items():
        times[name] = median_seconds(partial(PCA(AXES).fit, given), RUNS)
        errors[name] = difference(exact, PCA(AXES).fit_transform(given))
    compare(f"Fitting a PCA of Banking77 to {AXES} dimensions", times, error=errors)

    seconds, turned = fit(db, "vec_align(vector, other)")
    solve = partial(orthogonal_procrustes, wide, others.astype(np.float64))
    times = {"vecsim": seconds, "scipy, float64": median_seconds(solve, RUNS)}
    errors = {"vecsim": difference(wide @ solve()[0], turned)}
    compare("Aligning Banking77 with a noisy rotation of it", times, error=errors)


def run_recipe(db: sqlite3.Connection, name: str, edits: dict[str, str]) -> None:
    """Runs a script of sql/ on the connection's tables. Each edit replaces a pattern in it."""
    script = (ROOT / "sql" / f"{name}.sql").read_text()
    for pattern, replacement in {r"(?m)^\..*": "", **edits}.items():
        script, count = re.subn(pattern, replacement, script)
        if not count:
            raise SystemExit(f"{name}.sql lacks {pattern}")
    db.executescript(script)


def tickets(data: Path) -> sqlite3.Connection:
    """Banking77 in the tables of sql/sample/tickets.sql, less the questions in the table new."""
    texts, intents, rows = banking(data)
    db = connect()
    db.execute("CREATE TABLE questions(id INTEGER PRIMARY KEY, topic, body, embedding)")
    questions = zip(intents, texts, map(bytes, rows), strict=True)
    db.executemany("INSERT INTO questions VALUES (NULL, ?, ?, ?)", questions)
    db.executescript(f"""
        CREATE TABLE new AS SELECT * FROM questions WHERE id % {NEW_ROWS} = 0;
        CREATE TABLE tickets(id INTEGER PRIMARY KEY, topic, body);
        INSERT INTO tickets SELECT id, topic, body FROM questions WHERE id % {NEW_ROWS};
        CREATE VIRTUAL TABLE meanings USING vecsim(id INTEGER PRIMARY KEY, embedding float[384]);
        INSERT INTO meanings SELECT id, embedding FROM questions JOIN tickets USING (id);
    """)
    return db


NEW_INBOX = {r"INSERT INTO inbox[^;]*": "INSERT INTO inbox SELECT body, embedding FROM new"}


def share(hits: Sequence[bool]) -> str:
    return f"{np.mean(hits):.0%} of {len(hits)}"


def try_topics(data: Path) -> str:
    db = tickets(data)
    run_recipe(db, "topics", {})
    named = db.execute("""
        SELECT size, name, topic, max(tickets) FROM topic_names JOIN (
            SELECT cluster, topic, count(*) AS tickets FROM topics JOIN tickets USING (id)
            GROUP BY cluster, topic) USING (cluster)
        GROUP BY cluster ORDER BY cluster""").fetchall()
    print_table("The largest topics", ["size", "name", "commonest intent", "with it"], named[:8])
    return share([bool({*n.split()} & {*t.lower().split("_")}) for _, n, t, _ in named])


def try_vote(data: Path) -> str:
    db = tickets(data)
    run_recipe(db, "vote", NEW_INBOX)
    found = db.execute("SELECT topic FROM classified").fetchall()
    return share([a == b for a, b in zip(found, db.execute("SELECT topic FROM new"), strict=True)])


def try_place(data: Path) -> str:
    db = tickets(data)
    run_recipe(db, "place", {**NEW_INBOX, r"(?s)-- The topic of the ticket.*": ""})
    topics, *places = zip(
        *db.execute("SELECT topic, x, y FROM map JOIN tickets USING (id)"), strict=True
    )
    points = np.transpose(places)
    placed = db.execute("SELECT x, y FROM placed").fetchall()
    beside = [(topics[np.square(points - place).sum(axis=1).argmin()],) for place in placed]
    return share([a == b for a, b in zip(beside, db.execute("SELECT topic FROM new"), strict=True)])


# In the later period, each of these words takes the other's place.
SWAPS = {"tax": "peace", "congress": "children", "budget": "freedom", "military": "health"}


def try_change(_: Path) -> str:
    swaps = SWAPS | {b: a for a, b in SWAPS.items()}
    db = connect()
    db.execute("CREATE TABLE texts(period, body)")
    for path in sorted(corpora.nltk().glob("state_union/[12]*.txt")):
        later = path.name >= "1976"
        text = path.read_text("latin-1").lower()
        if later:
            text = re.sub(r"\w+", lambda word: swaps.get(word[0], word[0]), text)
        lines = (("now" if later else "then", line) for line in text.splitlines())
        db.executemany("INSERT INTO texts VALUES (?, ?)", lines)
    run_recipe(db, "change", {'"dim": 8': '"dim": 32'})
    most = {
        word for (word,) in db.execute("SELECT word FROM changes ORDER BY change DESC LIMIT 20")
    }
    return share([word in most for word in swaps])


KINDS = [
    "wheat barley sorghum corn",
    "copper zinc nickel aluminium",
    "monday tuesday thursday friday",
    "january april june october",
    "france italy spain belgium",
    "rose fell dropped declined",
]


def try_odd(_: Path) -> str:
    db = connect()
    db.execute("CREATE TABLE news(body)")
    db.executemany("INSERT INTO news VALUES (?)", zip(corpora.reuters().documents))
    db.executescript("""
        CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count, embedding float[]);
        INSERT INTO words(words) SELECT vec_train(body, '{"seed": 1}') FROM news""")
    run_recipe(db, "odd", {r"INSERT INTO lists[^;]*;": ""})
    lists = [
        (kind.split(), odd)
        for kind in KINDS
        for other in KINDS
        if other != kind
        for odd in other.split()
    ]
    insert = "INSERT INTO lists VALUES (json_array(?, ?, ?, ?, ?))"
    db.executemany(insert, ([*kind, odd] for kind, odd in lists))
    found = db.execute("SELECT word FROM odd_ones")
    return share([word == odd for (word,), (_, odd) in zip(found, lists, strict=True)])


def bench_recipes(data: Path) -> None:
    rows = [
        ["topics.sql", "topics whose name has a word of their intent's", try_topics(data)],
        ["vote.sql", "new questions given the right intent", try_vote(data)],
        ["place.sql", "new questions placed beside one of their intent", try_place(data)],
        ["change.sql", "swapped words among the 20 most changed", try_change(data)],
        ["odd.sql", "lists whose stranger is found", try_odd(data)],
    ]
    print_table("Recipes on real text", ["recipe", "measure", "result"], rows)


PARTS: dict[str, Callable[[Path], None]] = {
    "clusters": bench_clusters,
    "growth": bench_growth,
    "transforms": bench_transforms,
    "recipes": bench_recipes,
}


def main() -> None:
    warnings.simplefilter("ignore")
    folder = sys.argv[1] if sys.argv[1:] else os.environ.get("VECSIM_DATA", "")
    if not folder or not (Path(folder) / "banking77").is_dir():
        print("Skipping this topic. Give, or put in VECSIM_DATA, a folder with banking77/ of:")
        print(corpora.SOURCES)
        return
    for name in sys.argv[2:] or PARTS:
        PARTS[name](Path(folder))


if __name__ == "__main__":
    main()
