"""One table spread over the workers of a Dask cluster, with the answers that one file would give.

Rows go to a shard by a hash of their key. Each shard is a SQLite file on one worker's own disk. A
search asks every shard for its k nearest, and the k nearest of those are the k nearest of all.

Run as a program, this starts a local cluster, compares it with a single file, kills a worker and
compares again.
"""

import argparse
import heapq
import os
import signal
import sqlite3
import tempfile
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import islice
from logging import FATAL
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client, Nanny, Scheduler, SpecCluster

import sqlite_vecsim

Row = tuple[int, bytes]  # key, vector
Hit = tuple[float, int]  # distance, key: the order in which vecsim returns rows


def connect(path: Path, mode: str) -> closing[sqlite3.Connection]:
    """Only `rwc` creates the file, so that a lost shard is an error and not an empty one."""
    db = sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True, timeout=60)
    sqlite_vecsim.load(db)
    return closing(db)


def create_file(path: Path, dim: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with connect(path, "rwc") as db:
        db.execute(f"""CREATE VIRTUAL TABLE IF NOT EXISTS items
                       USING vecsim(id INTEGER PRIMARY KEY, embedding float[{dim}])""")


def write_file(path: Path, rows: Iterable[Row]) -> None:
    """Replaces, so that Dask may run it again after a worker has died."""
    with connect(path, "rw") as db, db:
        db.executemany("INSERT OR REPLACE INTO items VALUES (?, ?)", rows)


def search_file(path: Path, query: bytes, k: int) -> list[Hit]:
    with connect(path, "rw") as db:
        sql = "SELECT distance, id FROM items WHERE embedding MATCH ? LIMIT ?"
        return db.execute(sql, (query, k)).fetchall()


class Shards:
    """`owners` names the disk that holds each shard, and must not change once there are rows.

    A worker declares its disk as a resource, which outlives a restart as its address does not:
    dask worker SCHEDULER --resources disk0=8
    """

    def __init__(self, client: Client, folder: Path, owners: Sequence[str], patience: float = 60):
        self.client, self.folder, self.owners, self.patience = client, folder, owners, patience

    def create(self, dim: int) -> None:
        self._run(create_file, dict.fromkeys(range(len(self.owners)), (dim,)))

    def write(self, rows: Iterable[Row]) -> None:
        routed = defaultdict(list)
        for row in rows:
            routed[zlib.crc32(b"%d" % row[0]) % len(self.owners)].append(row)
        self._run(write_file, {shard: (part,) for shard, part in routed.items()})

    def search(self, query: bytes, k: int) -> list[Hit]:
        found = self._run(search_file, dict.fromkeys(range(len(self.owners)), (query, k)))
        return list(islice(heapq.merge(*found), k))

    def _run(self, work: Callable[..., Any], jobs: Mapping[int, tuple[Any, ...]]) -> list[Any]:
        """Each job waits for its shard's owner, and raises TimeoutError if that does not return."""
        futures = [
            self.client.submit(
                work,
                self.folder / f"{shard}.db",
                *job,
                resources={self.owners[shard]: 1},
                pure=False,
            )
            for shard, job in jobs.items()
        ]
        return [future.result(self.patience) for future in futures]


def local_cluster(disks: Iterable[str]) -> SpecCluster:
    """A worker process for each disk, with a nanny that restarts it."""
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    quiet = local | {"silence_logs": FATAL}
    workers = {disk: {"cls": Nanny, "options": quiet | {"resources": {disk: 1}}} for disk in disks}
    return SpecCluster(workers, scheduler={"cls": Scheduler, "options": local}, silence_logs=FATAL)


def compare(shards: Shards, single: Path, queries: Sequence[bytes], k: int = 10) -> None:
    began = time.perf_counter()
    merged = [shards.search(query, k) for query in queries]
    between = time.perf_counter()
    alone = [search_file(single, query, k) for query in queries]
    ended = time.perf_counter()
    if merged != alone:
        raise SystemExit("the shards and the single file disagree")
    print(
        f"{len(queries)} searches agree with the single file: {between - began:.2f} s on the"
        f" cluster, {ended - between:.2f} s on the file"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--dim", type=int, default=64)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()

    # Each vector is stored about four times, so that the merge has ties to break.
    random = np.random.default_rng(1)
    distinct = list(
        map(sqlite_vecsim.vector, random.normal(size=(options.rows // 4 + 1, options.dim)))
    )
    rows = [(key, distinct[i]) for key, i in enumerate(random.choice(len(distinct), options.rows))]
    queries = distinct[:20]

    disks = [f"disk{number}" for number in range(options.workers)]
    with (
        tempfile.TemporaryDirectory() as folder,
        local_cluster(disks) as cluster,
        Client(cluster) as client,
    ):
        single = Path(folder, "single.db")
        create_file(single, options.dim)
        write_file(single, rows)

        shards = Shards(client, Path(folder, "shards"), owners=2 * disks)
        shards.create(options.dim)
        shards.write(rows)
        compare(shards, single, queries)

        print("Killing a worker, which Dask restarts")
        os.kill(cluster.workers[disks[0]].pid, signal.SIGKILL)
        compare(shards, single, queries)


if __name__ == "__main__":
    main()
