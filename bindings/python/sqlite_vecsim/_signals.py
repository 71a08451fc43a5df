"""Ctrl-C during a long job.

Python runs signal handlers only between bytecodes, and none run while SQLite works. Long jobs poll
the SQL function vecsim_cancelled(), so defining that in Python gives the handlers their turn, and
costs other statements nothing.
"""

import sqlite3
import sys
import threading
from collections.abc import Iterator
from functools import partial
from types import FrameType
from typing import Any, NoReturn


def watch_signals(connection: Any) -> None:
    """Lets signal handlers run during long jobs, and stops a job if one raises an exception.

    load() does this, except for a sqlite3 connection with check_same_thread=False. Call it for one
    of those only if threads take turns with it: sqlite3 can deadlock when one thread uses a
    connection while another is in a function defined in Python.
    """
    cancelled = partial(next, _cancellations())
    cancelled()
    if hasattr(connection, "create_scalar_function"):
        connection.create_scalar_function("vecsim_cancelled", cancelled, 0)
    else:
        connection.create_function("vecsim_cancelled", 0, cancelled)


def is_confined_to_main_thread(connection: sqlite3.Connection) -> bool:
    """Whether check_same_thread, which has no attribute, ties it to the thread of signals."""
    if threading.current_thread() is not threading.main_thread():
        return False
    refused = threading.Event()

    def try_from_another_thread() -> None:
        try:
            sqlite3.Connection.cursor(connection)
        except sqlite3.ProgrammingError:
            refused.set()

    thread = threading.Thread(target=try_from_another_thread)
    try:
        thread.start()
    except RuntimeError:  # Python is exiting, or can start no more threads
        return False
    thread.join()
    return refused.is_set()


def _cancellations() -> Iterator[bool]:
    """A generator resumes inside its try; a function would meet the exception before its own."""
    cancelled = False
    while True:
        try:
            yield cancelled
            while True:
                yield False
        except GeneratorExit:
            return
        except BaseException as exception:
            _raise_on_return(exception, sys._getframe(1))
            cancelled = True


def _raise_on_return(exception: BaseException, caller: FrameType) -> None:
    """Raises the exception in the caller of SQLite, in place of the statement's "interrupted".

    sqlite3 discards what a callback raises, so it is raised from a trace function, which Python
    then removes. A debugger's own is left alone.
    """

    def trace(*_: object) -> NoReturn:
        raise exception

    if sys.gettrace() is None:
        caller.f_trace = trace
        sys.settrace(lambda *_: None)
