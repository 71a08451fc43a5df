"""The calls of the sqlite_vec package, with vecsim behind them."""

import struct
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

__all__ = ["install", "load", "loadable_path", "serialize_float32", "serialize_int8"]

# The release of sqlite-vec that this stands in for.
__version__ = "0.1.9"
__version_info__ = tuple(__version__.split("."))


def install() -> None:
    """Makes `import sqlite_vec` give this module, from now on."""
    this = sys.modules[__name__]
    if sys.modules.setdefault("sqlite_vec", this) is not this:
        raise ImportError("sqlite_vec has been imported already: call install() before that")


def loadable_path() -> str:
    """The library's path, without its ending."""
    return str(Path(__file__).absolute().with_name("vec0"))


def load(conn: Any) -> None:
    """Adds the module vec0 and sqlite-vec's functions to a connection that allows extensions."""
    conn.load_extension(loadable_path())


def serialize_float32(vector: Collection[float]) -> bytes:
    return struct.pack(f"<{len(vector)}f", *vector)


def serialize_int8(vector: Collection[int]) -> bytes:
    return struct.pack(f"{len(vector)}b", *vector)
