"""What the benchmarks share: a connection, a stopwatch and a table of results."""

import os
import sqlite3
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = os.environ.get("VECSIM_LIBRARY", str(ROOT / "vecsim"))


def connect(path: str | Path = ":memory:", extension: str = LIBRARY) -> sqlite3.Connection:
    """A connection in autocommit mode, with vecsim loaded, or a peer's extension instead."""
    db = sqlite3.connect(path, isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(extension)
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """One commit for the statements inside, on a connection in autocommit mode."""
    db.execute("BEGIN")
    yield
    db.execute("COMMIT")


def stopwatch(work: Callable[[], Item]) -> tuple[float, Item]:
    """The seconds that one call takes, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def median_seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median time of several calls."""
    return statistics.median(stopwatch(work)[0] for _ in range(runs))


def median_each(work: Callable[[Item], object], items: Iterable[Item]) -> float:
    """The median time of one call for each item, such as a query."""
    remaining = list(items)[::-1]
    return median_seconds(lambda: work(remaining.pop()), len(remaining))


def duration(seconds: float) -> str:
    """A time to three digits, in the unit that suits it."""
    for unit, size in (("ns", 1e-9), ("us", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, with floats to three decimals."""
    cells = [[f"{x:.3f}" if isinstance(x, float) else str(x) for x in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    print(f"\n{title}\n")
    for row in (header, ["-" * width for width in widths], *cells):
        print("|", " | ".join(map(str.ljust, row, widths)), "|", flush=True)


def compare(
    title: str, seconds: Mapping[str, float], base: str = "vecsim", **columns: Mapping[str, object]
) -> None:
    """Prints each contender's time, its ratio to that of `base`, and further columns by name."""
    rows = (
        [name, duration(taken), f"{taken / seconds[base]:.2f}x"]
        + [column.get(name, "") for column in columns.values()]
        for name, taken in seconds.items()
    )
    print_table(title, ["", "time", f"time / {base}", *columns], rows)
