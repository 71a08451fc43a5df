"""Everything else that users call, on shapes that nothing was tuned on, through each host.

A yardstick is the same job in sqlite-vec or, where it has none, SQLite just moving the bytes."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from datasets import CACHE
from harness import connect, duration, median_seconds, print_table, stopwatch
from tables import EXTENSIONS, MODULES

SHAPES = [(8, 10), (2, 1_000_000), (96, 50_000), (4096, 3000)]  # dimensions, rows
HOSTED_SHAPE = SHAPES[2]
NODE_FOLDER = CACHE / "bench-node"
Host = Callable[[Path, str, list[str]], list[float]]

SOME = "(SELECT * FROM source LIMIT 20000)"
FETCH = f"SELECT count(v > '') FROM {SOME}"
NEAREST = (
    "SELECT sum(distance) FROM (SELECT v FROM source LIMIT {}) q"
    " CROSS JOIN t WHERE t.v MATCH q.v AND k = {}"
)
QUERY = "(SELECT v FROM source WHERE id = 1)"
RANKED = (
    f"SELECT sum(d) FROM (SELECT vec_distance_l2(v, {QUERY}) d FROM source ORDER BY d LIMIT {{}})"
)
STREAMED = f"SELECT sum(distance) FROM (SELECT distance FROM t WHERE v MATCH {QUERY} LIMIT {{}})"
CREATE = "CREATE VIRTUAL TABLE {} USING $module({}, v float[$dim] distance_metric=l2{});"
EVERY_7TH = "id IN (SELECT id FROM source WHERE id % 7 = 1 LIMIT 1000)"

# vecsim's SQL, then the yardstick's if it differs. They run once each, in order.
CASES: dict[str, tuple[str, ...]] = {
    "load": (
        CREATE.format("t", "id INTEGER PRIMARY KEY", ", n INTEGER")
        + "INSERT INTO t SELECT *, 0 FROM source",
    ),
    "load text keys, wide rows": (
        CREATE.format("w", "key TEXT PRIMARY KEY", ", +body TEXT")
        + f"INSERT INTO w SELECT 'key ' || id, v, printf('%2000d', id) FROM {SOME}",
    ),
    "load JSON": (
        CREATE.format("j", "id INTEGER PRIMARY KEY", "") + "INSERT INTO j SELECT * FROM texts",
    ),
    "first searches": (NEAREST.format(2, 10),),
    "k = 10, by self-join": (NEAREST.format(20, 10),),
    "k = 1,000": (NEAREST.format(3, 1000),),
    "LIMIT 10,000": (STREAMED.format(10000), RANKED.format(10000)),
    "drain": (STREAMED.format(-1), RANKED.format(-1)),
    "search wide rows": (
        "SELECT sum(length(body)) FROM (SELECT v FROM source LIMIT 20) q"
        " CROSS JOIN w WHERE w.v MATCH q.v AND k = 10",
    ),
    "look up by key": (f"SELECT count(w.v) FROM {SOME} s CROSS JOIN w ON w.key = 'key ' || s.id",),
    "read vectors": ("SELECT count(v > '') FROM (SELECT v FROM t LIMIT 20000)",),
    "count": ("SELECT count(*) FROM t",),
    "update vectors": (f"UPDATE t SET v = {QUERY} WHERE {EVERY_7TH}",),
    "update a column": (f"UPDATE t SET n = 1 WHERE {EVERY_7TH}",),
    "delete": (f"DELETE FROM t WHERE {EVERY_7TH}",),
    "20 autocommit inserts": (f"INSERT INTO t(v, n) VALUES ({QUERY}, 0);" * 20,),
    "optimize": (
        "INSERT INTO t(t) VALUES ('optimize')",
        CREATE.format("c", "id INTEGER PRIMARY KEY", "") + "INSERT INTO c SELECT * FROM source",
    ),
    "integrity-check": (
        "INSERT INTO t(t) VALUES ('integrity-check')",
        "SELECT count(v > '') FROM t",
    ),
    "vec_slice": (f"SELECT count(vec_slice(v, 0, 2)) FROM {SOME}",),
    "vec_sub, vec_lerp": (
        f"SELECT count(vec_lerp(vec_sub(v, v), v, 0.5)) FROM {SOME}",
        f"SELECT count(vec_add(vec_sub(v, v), v)) FROM {SOME}",
    ),
    "vec_scale": (
        f"SELECT count(vec_scale(v, 2)) FROM {SOME}",
        f"SELECT count(vec_normalize(v)) FROM {SOME}",
    ),
    "vec_dot, vec_norm": (
        f"SELECT sum(vec_dot(v, v) + vec_norm(v)) FROM {SOME}",
        f"SELECT sum(vec_distance_l2(v, v) + vec_length(v)) FROM {SOME}",
    ),
    "vec_avg": (f"SELECT vec_avg(v) FROM {SOME}", FETCH),
    "vec_each": ("SELECT sum(value) FROM (SELECT v FROM source LIMIT 300), vec_each(v)",),
}


def in_python(path: Path, extension: str, statements: list[str]) -> list[float]:
    db = connect(path, extension)
    return [stopwatch(partial(db.executescript, sql))[0] for sql in statements]


def in_shell(path: Path, extension: str, statements: list[str]) -> list[float]:
    script = f".load {extension}\n.timer on\n" + "".join(f"{sql};\n" for sql in statements)
    output = subprocess.check_output(["sqlite3", "-bail", path], input=script.encode())
    return [
        max(float(user) + float(system), 1e-5) if float(real) < 0.005 else float(real)
        for real, user, system in re.findall(rb"Run Time: real (\S+) user (\S+) sys (\S+)", output)
    ]


def in_node(path: Path, extension: str, statements: list[str]) -> list[float]:
    if not (NODE_FOLDER / "node_modules").exists():
        subprocess.run(["npm", "install", "--prefix", NODE_FOLDER, "better-sqlite3@12"], check=True)
    command: list[str | Path] = [
        "node",
        Path(__file__).with_name("sweep_host.cjs"),
        path,
        extension,
    ]
    environment = os.environ | {"NODE_PATH": str(NODE_FOLDER / "node_modules")}
    output = subprocess.check_output(
        command, input=json.dumps(statements).encode(), env=environment
    )
    return [float(line) for line in output.split()]


def make_source(path: Path, dim: int, count: int) -> None:
    rows = np.random.default_rng(2).standard_normal((count, dim), np.float32)
    db = connect(path)
    db.executescript("CREATE TABLE source(id INTEGER PRIMARY KEY, v); BEGIN")
    db.executemany("INSERT INTO source(v) VALUES (?)", ([memoryview(row)] for row in rows))
    db.executescript("CREATE TABLE texts AS SELECT id, vec_to_json(v) FROM source LIMIT 500")


def connect_and_search(path: Path, extension: str) -> None:
    db = connect(path, extension)
    db.execute(NEAREST.format(1, 10)).fetchall()
    db.close()


def search_often(path: Path, extension: str) -> float:
    return median_seconds(partial(connect_and_search, path, extension), 11)


def run(host: Host, folder: Path, engine: str, dim: int) -> dict[str, float]:
    path, extension = Path(shutil.copy(folder / "source", folder / engine)), EXTENSIONS[engine]
    chosen = (case[0 if engine == "vecsim" else -1] for case in CASES.values())
    statements = [
        sql.replace("$module", MODULES[engine]).replace("$dim", str(dim)) for sql in chosen
    ]
    seconds = dict(zip(CASES, host(path, extension, statements), strict=True))
    if host is in_python:
        seconds["a connection a query"] = search_often(path, extension)
        with ProcessPoolExecutor(2) as pool:
            seconds["two processes at once"] = max(
                pool.map(search_often, [path] * 2, [extension] * 2)
            )
    return seconds


def main() -> None:
    columns: dict[str, dict[str, str]] = {}
    for dim, count in SHAPES:
        hosts: dict[str, Host] = {f"{count:,} x {dim}": in_python}
        if (dim, count) == HOSTED_SHAPE:
            hosts |= {"in the shell": in_shell} | (
                {"in Node": in_node} if shutil.which("npm") else {}
            )
        with tempfile.TemporaryDirectory() as name:
            make_source(Path(name) / "source", dim, count)
            for title, host in hosts.items():
                ours, theirs = (run(host, Path(name), engine, dim) for engine in EXTENSIONS)
                columns[title] = {
                    c: f"{duration(t)} ({theirs[c] / t:.1f}x)" for c, t in ours.items()
                }
    rows = (
        [case, *(column.get(case, "") for column in columns.values())]
        for case in next(iter(columns.values()))
    )
    print_table("vecsim's time, and its speed over the yardstick's", ["", *columns], rows)


if __name__ == "__main__":
    main()
