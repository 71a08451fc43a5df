"""vecsim for sqlite3 and apsw: learn, store, search and map vectors in SQL."""

import sqlite3
import sys
from pathlib import Path
from typing import Any

from ._signals import is_confined_to_thread, watch_signals
from ._vectors import guard_numpy, vector

__all__ = ["load", "loadable_path", "vector", "watch_signals"]

_DBCONFIG_ENABLE_LOAD_EXTENSION = 1005
_CANNOT_LOAD = (
    f"the sqlite3 module of {sys.executable} was built without extension loading. Either run"
    " `pip install apsw` and pass an apsw.Connection, or use a Python that has it: Debian's,"
    " Homebrew's, conda's, or one configured with --enable-loadable-sqlite-extensions"
)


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
    if standard and not hasattr(connection, "enable_load_extension"):
        raise sqlite3.NotSupportedError(_CANNOT_LOAD)
    allowed = _allows_extensions(connection)
    connection.enable_load_extension(True)
    try:
        connection.load_extension(loadable_path())
        if files:  # before Python 3.12, only SQL can name an entry point
            sql = "SELECT load_extension(?, 'sqlite3_vecsim_files_init')"
            connection.execute(sql, [loadable_path()]).fetchall()
    finally:
        connection.enable_load_extension(allowed)

    guard_numpy(connection)
    if not standard or is_confined_to_thread(connection):
        watch_signals(connection)


def _allows_extensions(connection: Any) -> bool:
    if not isinstance(connection, sqlite3.Connection):
        return bool(connection.config(_DBCONFIG_ENABLE_LOAD_EXTENSION, -1))
    try:
        connection.execute("SELECT load_extension(NULL)").fetchall()
    except sqlite3.OperationalError:
        return False
    return True
