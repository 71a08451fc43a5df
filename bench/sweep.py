"""Everything else that users call, on shapes that nothing was tuned on, through each host.

Arguments choose shapes, as in `96x50000`. Each figure is the best of the runs there is time for."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from datasets import CACHE
from harness import connect, duration, median_seconds, print_table, stopwatch, transaction
from sweep_cases import CASES, SOME, nearest
from tables import EXTENSIONS, MODULES

SHAPES = ["8x10", "2x1000000", "96x50000", "4096x3000"]  # dimensions, rows
IN_EVERY_HOST = ["8x10", "96x50000"]
MOST_RUNS, SECONDS_OF_RUNS = 9, 15
NODE_FOLDER = CACHE / "bench-node"
Host = Callable[[Path, str, list[str]], list[float]]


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
    db.execute("CREATE TABLE source(id INTEGER PRIMARY KEY, v)")
    with transaction(db):
        db.executemany("INSERT INTO source(v) VALUES (?)", ([memoryview(row)] for row in rows))
    db.executescript(f"""
        CREATE TABLE texts(id INTEGER PRIMARY KEY, v);
        INSERT INTO texts SELECT id, vec_to_json(v) FROM source LIMIT 500;
        CREATE TABLE docs AS SELECT id / 20 AS id, json_group_array('w' || (1 + id * 7 % 1000)) body
            FROM {SOME} GROUP BY 1;
        CREATE TABLE model AS
            SELECT vec_train(body, json_object('dim', {dim}, 'epochs', 0)) v FROM docs;
        CREATE TABLE map AS SELECT vec_project(id, v, json_object('method', 'pca')) v FROM {SOME};
        CREATE TABLE glove AS SELECT vec_export(id, v, 'glove') v FROM texts;
        CREATE TABLE npy AS SELECT vec_export(id, v, 'npy') v FROM {SOME}""")


def connect_and_search(path: Path, extension: str) -> None:
    db = connect(path, extension)
    db.execute(nearest(1, 10)).fetchall()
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


def ratios(host: Host, folder: Path, dim: int) -> dict[str, str]:
    runs: list[list[dict[str, float]]] = []
    deadline = time.monotonic() + SECONDS_OF_RUNS
    while len(runs) < MOST_RUNS and time.monotonic() < deadline:
        runs.append([run(host, folder, engine, dim) for engine in EXTENSIONS])
    best = {job: [min(run[i][job] for run in runs) for i in (0, 1)] for job in runs[0][0]}
    return {job: f"{duration(a)} ({b / a:.1f}x)" for job, (a, b) in best.items()}


def main() -> None:
    other_hosts: dict[str, Host] = {"shell": in_shell}
    if shutil.which("npm"):
        other_hosts["Node"] = in_node
    columns: dict[str, dict[str, str]] = {}
    for shape in sys.argv[1:] or SHAPES:
        dim, count = map(int, shape.split("x"))
        with tempfile.TemporaryDirectory() as name:
            make_source(Path(name) / "source", dim, count)
            columns[f"{count:,} x {dim}"] = ratios(in_python, Path(name), dim)
            for title, host in other_hosts.items() if shape in IN_EVERY_HOST else ():
                columns[f"{count:,}, {title}"] = ratios(host, Path(name), dim)
    rows = (
        [job, *(column.get(job, "") for column in columns.values())]
        for job in next(iter(columns.values()))
    )
    print_table("vecsim's time, and its speed over the yardstick's", ["", *columns], rows)


if __name__ == "__main__":
    main()
