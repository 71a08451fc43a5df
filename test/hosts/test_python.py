"""The installed Python package, through sqlite3 and apsw."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import metadata, resources

import apsw
import numpy as np
import pytest

import sqlite_vecsim
from sqlite_vecsim import vector

SENTENCES = [
    f"{subject} {verb} {place}"
    for subjects, verbs, places in [
        ("cat dog", "sleeps eats plays", "indoors outside"),
        ("bus tram", "stops leaves arrives", "downtown late"),
    ]
    for subject in subjects.split()
    for verb in verbs.split()
    for place in places.split()
]
MINUTES_OF_TRAINING = """
    WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
    SELECT vec_train(format('a%d b%d c%d', i % 97, i % 89, i % 83), '{"epochs":9999,"dim":300}')
    FROM n"""
INTERRUPTED = (sqlite3.OperationalError, apsw.InterruptError)


@pytest.fixture(params=[sqlite3.connect, apsw.Connection], ids=["sqlite3", "apsw"])
def db(request):
    """Both drivers share the process, each with its own copy of SQLite."""
    connection = request.param(":memory:")
    sqlite_vecsim.load(connection)
    yield connection
    connection.close()


@pytest.fixture
def apsw_db():
    connection = apsw.Connection(":memory:")
    sqlite_vecsim.load(connection)
    return connection


def one(db, sql, *parameters):
    return db.execute(sql, parameters).fetchone()[0]


@contextmanager
def signal_soon(number=signal.SIGINT, handler=signal.default_int_handler):
    before = signal.signal(number, handler)
    timer = threading.Timer(0.2, os.kill, [os.getpid(), number])
    began = time.monotonic()
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(number, before)
    assert time.monotonic() - began < 5


def test_package(db):
    assert one(db, "SELECT vecsim_version()") == metadata.version("sqlite-vecsim")
    assert resources.files(sqlite_vecsim).joinpath("py.typed").is_file()


def test_train_then_search(db):
    db.execute("CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count, v float[8])")
    db.execute(
        """INSERT INTO words SELECT * FROM vec_words(
             (SELECT vec_train(value, '{"dim":8}') FROM json_each(?)))""",
        [json.dumps(SENTENCES)],
    )
    assert one(db, "SELECT word FROM words('cat') LIMIT 1") == "dog"
    assert one(db, "SELECT word FROM words('bus') LIMIT 1") == "tram"


@pytest.mark.parametrize("driver", [sqlite3.connect, apsw.Connection])
def test_plain_path(driver):
    db = driver(":memory:")
    db.enable_load_extension(True)
    db.load_extension(sqlite_vecsim.loadable_path())
    assert one(db, "SELECT vec_norm('[3,4]')") == 5
    sqlite_vecsim.load(db)
    db.load_extension(sqlite_vecsim.loadable_path())  # loading is still allowed


def test_sql_gets_no_files_unless_asked(db, tmp_path):
    path = tmp_path / "vectors.npy"
    np.save(path, np.eye(3))
    count = "SELECT count(*) FROM vec_import_file(?)"
    with pytest.raises(Exception, match="no such table"):
        one(db, count, str(path))
    sqlite_vecsim.load(db, files=True)
    assert one(db, count, str(path)) == 3
    with pytest.raises(Exception, match="not authorized"):
        one(db, "SELECT load_extension(?)", sqlite_vecsim.loadable_path())


def test_python_without_extension_loading():
    class Bare(sqlite3.Connection):
        enable_load_extension = property()

    with pytest.raises(sqlite3.NotSupportedError, match="pip install apsw"):
        sqlite_vecsim.load(Bare(":memory:"))


@pytest.mark.parametrize("dtype", ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8", "longdouble", "i8"])
def test_arrays(db, dtype):
    matrix = np.random.default_rng(1).normal(0, 50, (8, 8)).astype(dtype)
    for array in matrix[0], matrix[:, 1], matrix[2, ::-2]:
        for values in array, list(array), tuple(array.tolist()):
            text = one(db, "SELECT vec_to_json(?)", vector(values))
            assert np.array_equal(np.float32(json.loads(text)), array.astype(np.float32))


@pytest.mark.parametrize(
    "values", [np.eye(2), np.ones(2, complex), np.array(["1"]), b"1234", "[1]"]
)
def test_what_is_no_vector(values):
    with pytest.raises((TypeError, ValueError)):
        vector(values)


@pytest.mark.parametrize("dtype", ["<f2", ">f4", "<f8", "i4"])
def test_raw_arrays_are_never_misread(apsw_db, dtype):
    array = np.array([3, 4], dtype)
    for sql, bindings in ("SELECT vec_norm(?)", [array]), ("SELECT vec_norm(:v)", {"v": array}):
        with pytest.raises(TypeError, match=r"sqlite_vecsim\.vector"):
            apsw_db.execute(sql, bindings)
    assert one(apsw_db, "SELECT vec_norm(?)", array.astype("<f4")) == 5


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "l", "q", "u8", "f2", "f4", "f8", "g"])
def test_numpy_numbers_never_become_blobs(apsw_db, dtype):
    number = np.dtype(dtype).type(1)
    if isinstance(number, float):
        assert one(apsw_db, "SELECT ? = 1", number)
    else:
        with pytest.raises(TypeError, match="item"):
            one(apsw_db, "SELECT ? = 1", number)


def test_other_connections_bind_what_they_did(db):
    array = np.arange(3.0)
    assert (np.ndarray, sqlite3.PrepareProtocol) not in sqlite3.adapters
    for other in sqlite3.connect(":memory:"), apsw.Connection(":memory:"):
        assert one(other, "SELECT ?", array) == array.tobytes()


def may_load(load):
    with pytest.raises(Exception, match=r"not authorized|missing") as refusal:
        load("./missing")
    return "missing" in str(refusal.value)


def permissions(db):
    """Whether the driver, and whether SQL, gets as far as looking for a library."""
    return may_load(db.load_extension), may_load(partial(one, db, "SELECT load_extension(?)"))


def allow_only_the_driver(db):
    db.enable_load_extension(False)
    if configure := getattr(db, "setconfig", None) or getattr(db, "config", None):
        configure(apsw.SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1)


@pytest.mark.parametrize("files", [False, True])
@pytest.mark.parametrize("driver", [sqlite3.connect, apsw.Connection])
@pytest.mark.parametrize(
    "prepare",
    [
        lambda db: None,
        lambda db: db.enable_load_extension(True),
        lambda db: db.enable_load_extension(False),
        allow_only_the_driver,
    ],
)
def test_who_may_load_extensions_stays(driver, prepare, files):
    db = driver(":memory:")
    prepare(db)
    before = permissions(db)
    sqlite_vecsim.load(db, files=files)
    assert permissions(db) == before
    assert (
        one(db, "SELECT count(*) FROM pragma_module_list WHERE name = 'vec_import_file'") == files
    )


@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=lambda: (threading.main_thread().join(), work())).start()",
        "atexit.register(work)",
    ],
)
def test_load_while_python_exits(start):
    program = f"""if True:
        import atexit, sqlite3, threading
        def work():
            import sqlite_vecsim
            db = sqlite3.connect(":memory:")
            sqlite_vecsim.load(db, files=True)
            print(*db.execute("SELECT vec_norm('[3,4]')").fetchone())
        {start}"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("5.0\n", "")


def test_load_takes_a_connection():
    with pytest.raises(TypeError, match=r"connection, not 'my\.db'"):
        sqlite_vecsim.load("my.db")


def test_ctrl_c(db):
    for _ in range(2):
        with signal_soon(), pytest.raises(KeyboardInterrupt):
            db.execute(MINUTES_OF_TRAINING)
        assert sys.gettrace() is None
        assert one(db, "SELECT length(vec_train('a b c'))") > 0


def test_the_applications_handler_decides(db):
    with signal_soon(signal.SIGTERM, lambda *_: sys.exit(3)), pytest.raises(SystemExit, match="3"):
        db.execute(MINUTES_OF_TRAINING)

    seen = []

    def note_and_stop_later(*_):
        threading.Timer(0.2, lambda: (seen.append("carried on"), db.interrupt())).start()

    with signal_soon(handler=note_and_stop_later), pytest.raises(INTERRUPTED):
        db.execute(MINUTES_OF_TRAINING)
    assert seen == ["carried on"]


def test_the_applications_progress_handler_stays():
    db = sqlite3.connect(":memory:")
    deadline = time.monotonic() + 0.3
    db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
    sqlite_vecsim.load(db)
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        db.execute(MINUTES_OF_TRAINING)


def test_threads_may_share_a_connection_during_a_job():
    db = sqlite3.connect(":memory:", check_same_thread=False)
    sqlite_vecsim.load(db)
    with ThreadPoolExecutor() as pool:
        job = pool.submit(one, db, MINUTES_OF_TRAINING.replace("9999", "10"))
        while True:
            assert one(db, "SELECT vec_norm(?)", "[3,4]") == 5
            if job.done():
                break
    assert job.result()
