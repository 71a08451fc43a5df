"""Lists and arrays as SQL parameters."""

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
    """apsw binds numpy's arrays and numbers as their bytes, which SQL would then misread.

    Converting them unasked would change what other code stores and finds, so binding one becomes an
    error on this connection. A tracer of the application's own stays in place.
    """
    numpy = sys.modules.get("numpy")
    if numpy is None:
        return
    numbers = (numpy.dtype(code).type for code in "?efg" + numpy.typecodes["AllInteger"])
    checks = {numpy.ndarray: _check_array} | dict.fromkeys(numbers, _refuse_number)

    def check_bindings(_cursor: object, _sql: str, bindings: Any) -> bool:
        for value in bindings.values() if hasattr(bindings, "values") else bindings or ():
            kind = numpy.ndarray if isinstance(value, numpy.ndarray) else type(value)
            if kind in checks:
                checks[kind](value)
        return True

    if getattr(connection, "exec_trace", True) is None:
        connection.exec_trace = check_bindings


def _refuse_number(number: Any) -> None:
    raise TypeError(f"a numpy.{number.dtype} would be bound as a blob: bind its .item()")


def _check_array(array: Any) -> None:
    if array.dtype not in ("<f4", "uint8") or not array.flags.c_contiguous:
        raise TypeError(
            f"this array of {array.dtype} is no contiguous float32 vector:"
            " bind sqlite_vecsim.vector(array), or array.tobytes() to store its bytes"
        )
