"""The task `recommend` against counting, on MovieLens.

Each user's last five films are held out. Each is predicted from the five before it, leaving out
what the user has seen.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from math import hypot
from statistics import mean

import corpora
from harness import connect, duration, print_table, stopwatch

HELD_OUT = RECENT = 5
SHOWN = 10

Ranking = Callable[[list[int]], Iterable[int]]


def hit_rate(histories: list[list[int]], rank: Ranking) -> float:
    """How often the next film is among the first ten that `rank` gives for the recent ones."""
    hits = []
    for films in histories:
        for place in range(len(films) - HELD_OUT, len(films)):
            seen = set(films[:place])
            unseen = (film for film in rank(films[place - RECENT : place]) if film not in seen)
            hits.append(films[place] in islice(unseen, SHOWN))
    return mean(hits)


def popularity(rows: list[list[int]]) -> Ranking:
    best = [film for film, _ in Counter(film for row in rows for film in row).most_common()]
    return lambda _: best


def cooccurrence(rows: list[list[int]]) -> Ranking:
    """Counts within five places of each other. Each recent film's counts have a length of 1."""
    near: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for row in rows:
        for place, film in enumerate(row):
            near[film].update(row[max(place - RECENT, 0) : place] + row[place + 1 :][:RECENT])

    def rank(recent: list[int]) -> list[int]:
        scores: defaultdict[int, float] = defaultdict(float)
        for film in recent:
            length = hypot(*near[film].values())
            for other, count in near[film].items():
                scores[other] += count / length
        return sorted(scores, key=scores.__getitem__, reverse=True)

    return rank


def vecsim(rows: list[list[int]]) -> Ranking:
    db = connect()
    db.executescript("""
        CREATE TABLE histories(films TEXT);
        CREATE VIRTUAL TABLE items USING vecsim(
          id INTEGER PRIMARY KEY, embedding float[], metric=dot)""")
    db.executemany("INSERT INTO histories VALUES (?)", zip(map(json.dumps, rows)))
    db.execute("""INSERT INTO items(items)
                  SELECT vec_train(films, '{"task": "recommend"}') FROM histories""")
    query = "SELECT id FROM items WHERE embedding MATCH vec_embed('items', ?)"
    return lambda recent: (film for (film,) in db.execute(query, [json.dumps(recent)]))


def main() -> None:
    histories = corpora.movielens()
    rows = [films[:-HELD_OUT] for films in histories]
    results = []
    for learn in (vecsim, vecsim, vecsim, cooccurrence, popularity):
        seconds, rank = stopwatch(partial(learn, rows))
        results.append([learn.__name__, hit_rate(histories, rank), duration(seconds)])
    print_table("The next film on MovieLens", ["", "hit rate at 10", "learning"], results)


if __name__ == "__main__":
    main()
