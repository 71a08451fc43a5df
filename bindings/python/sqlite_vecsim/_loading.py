"""Loading the library, without changing who else may load one.

A connection has two permissions: one for the driver's load_extension, and one for SQL's function
of that name. enable_load_extension sets both, and Debian's SQLite starts with only the first.
"""

import sqlite3
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

_DBCONFIG_ENABLE_LOAD_EXTENSION = 1005  # the driver's permission alone
_CANNOT_LOAD = (
    f"the sqlite3 module of {sys.executable} was built without extension loading. Either run"
    " `pip install apsw` and pass an apsw.Connection, or use a Python that has it: Debian's,"
    " Homebrew's, conda's, or one configured with --enable-loadable-sqlite-extensions"
)


def load_extension(connection: Any, path: str, files: bool) -> None:
    entry = "sqlite3_vecsim_files_init" if files else "sqlite3_vecsim_init"
    if not isinstance(connection, sqlite3.Connection):
        _load_with_apsw(connection, path, entry)
    elif not hasattr(connection, "enable_load_extension"):
        raise sqlite3.NotSupportedError(_CANNOT_LOAD)
    elif hasattr(connection, "setconfig"):
        _load_with_setconfig(connection, path, entry)
    elif files:
        # Before Python 3.12 no entry point can be named, so SQLite derives one from a link's name.
        with TemporaryDirectory() as folder:
            link = Path(folder, "vecsimfiles" + Path(path).suffix)
            link.symlink_to(path)
            _load_without_setconfig(connection, str(link))
    else:
        _load_without_setconfig(connection, path)


def _load_with_apsw(connection: Any, path: str, entry: str) -> None:
    allowed = connection.config(_DBCONFIG_ENABLE_LOAD_EXTENSION, -1)
    connection.config(_DBCONFIG_ENABLE_LOAD_EXTENSION, 1)
    try:
        connection.load_extension(path, entry)
    finally:
        connection.config(_DBCONFIG_ENABLE_LOAD_EXTENSION, int(allowed))


def _load_with_setconfig(connection: Any, path: str, entry: str) -> None:
    allowed = connection.getconfig(_DBCONFIG_ENABLE_LOAD_EXTENSION)
    connection.setconfig(_DBCONFIG_ENABLE_LOAD_EXTENSION, True)
    try:
        connection.load_extension(path, entrypoint=entry)
    finally:
        connection.setconfig(_DBCONFIG_ENABLE_LOAD_EXTENSION, allowed)


def _load_without_setconfig(connection: Any, path: str) -> None:
    """Here the driver lacks its permission only if SQL lacks its own too."""
    try:
        connection.load_extension(path)
        return
    except sqlite3.OperationalError as error:
        if str(error) != "not authorized":
            raise
    connection.enable_load_extension(True)
    try:
        connection.load_extension(path)
    finally:
        connection.enable_load_extension(False)
