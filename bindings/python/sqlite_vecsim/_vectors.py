"""Lists and arrays as SQL parameters."""

import sqlite3
import struct
import sys
from collections.abc import Collection
from typing import Any


def vector(values: Collection[Any]) -> bytes:
    """The vector, as a blob to bind, of a list of numbers or a numpy array of any real type."""
    if isinstance(values, bytes | bytearray | str):
        raise TypeError("vector() takes numbers; bind a blob or JSON text as it is")
    if not hasattr(values, "astype"):
        return struct.pack(f"<{len(values)}f", *values)
    array: Any = values
    if array.ndim != 1:
        raise ValueError(f"a vector has one axis, not the shape {array.shape}")
    return bytes(array.astype("<f4", casting="same_kind", copy=False).tobytes())


def guard_numpy(connection: Any) -> None:
    """Both drivers bind numpy's arrays and numbers as their bytes, which SQL would then misread.

    Converting an array unasked would spoil those that are meant to be stored as they are, so it is
    refused. An adapter or a tracer of the application's own stays in place.
    """
    numpy = sys.modules.get("numpy")
    if numpy is None:
        return
    numbers = {numpy.dtype(code).type for code in "?efg" + numpy.typecodes["AllInteger"]}

    def check_bindings(_cursor: object, _sql: str, bindings: Any) -> bool:
        for value in bindings.values() if hasattr(bindings, "values") else bindings or ():
            if isinstance(value, numpy.ndarray):
                _check_array(value)
            elif type(value) in numbers:
                raise TypeError(f"apsw would bind a numpy.{value.dtype} as a blob: use its .item()")
        return True

    if isinstance(connection, sqlite3.Connection):
        sqlite3.adapters.setdefault((numpy.ndarray, sqlite3.PrepareProtocol), _check_array)
        for number in numbers:
            plain = float if issubclass(number, numpy.floating) else int
            sqlite3.adapters.setdefault((number, sqlite3.PrepareProtocol), plain)
    elif getattr(connection, "exec_trace", True) is None:
        connection.exec_trace = check_bindings


def _check_array(array: Any) -> Any:
    if array.dtype not in ("<f4", "uint8") or not array.flags.c_contiguous:
        raise TypeError(
            f"this array of {array.dtype} is no contiguous float32 vector:"
            " bind sqlite_vecsim.vector(array), or array.tobytes() to store its bytes"
        )
    return array
