"""vecsim for sqlite3 and apsw: learn, store, search and map vectors in SQL."""

import sqlite3
from pathlib import Path
from typing import Any

from ._loading import load_extension
from ._signals import is_confined_to_main_thread, watch_signals
from ._vectors import guard_numpy, vector

__all__ = ["load", "loadable_path", "vector", "watch_signals"]


def loadable_path() -> str:
    """The extension's file, for a driver's own load_extension."""
    return str(next(Path(__file__).absolute().parent.glob("vecsim.*")))


def load(connection: Any, *, files: bool = False) -> None:
    """Adds vecsim to a sqlite3 or apsw connection, whether or not it allows extensions.

    `files` adds vec_import_file, with which SQL can read any file that the process can.
    """
    if not hasattr(connection, "execute"):
        raise TypeError(f"load() takes a sqlite3 or apsw connection, not {connection!r}")
    standard = isinstance(connection, sqlite3.Connection)
    load_extension(connection, loadable_path(), files)
    if not standard:
        guard_numpy(connection)
    if not standard or is_confined_to_main_thread(connection):
        watch_signals(connection)
