"""The installed package's vec0 module, in the place of sqlite_vec."""

import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import sqlite_vec

from sqlite_vecsim import vec0

FRAMEWORKS = Path(__file__).absolute().with_name("frameworks.py")
PROGRAMS = Path(sys.executable).parent


def output(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run(folder, library, *jobs):
    """What the jobs found, as one flat list."""

    def flatten(value):
        return [x for item in value for x in flatten(item)] if isinstance(value, list) else [value]

    folder.mkdir(exist_ok=True)
    return flatten(json.loads(output(sys.executable, FRAMEWORKS, library, *jobs, cwd=folder)))


def roughly(values):
    return [pytest.approx(x, rel=1e-5) if isinstance(x, float) else x for x in values]


def connect(path, module):
    db = sqlite3.connect(path)
    db.enable_load_extension(True)
    module.load(db)
    return db


def test_the_calls_are_those_of_sqlite_vec():
    assert vec0.serialize_float32([0.1, -2]) == sqlite_vec.serialize_float32([0.1, -2])
    assert vec0.serialize_int8([1, -128]) == sqlite_vec.serialize_int8([1, -128])
    assert vec0.__version__ == sqlite_vec.__version__
    theirs, ours = (connect(":memory:", module) for module in (sqlite_vec, vec0))
    version = "SELECT vec_version()"
    assert ours.execute(version).fetchall() == theirs.execute(version).fetchall()


def test_install_refuses_to_come_too_late():
    with pytest.raises(ImportError, match="imported already"):
        vec0.install()


@pytest.mark.parametrize(
    "jobs", ["langchain_add langchain_add_more langchain_search", "float int8 bit"]
)
def test_frameworks_give_the_same_results(tmp_path, jobs):
    their_name, *theirs = run(tmp_path / "theirs", "sqlite-vec", "library", *jobs.split())
    our_name, *ours = run(tmp_path / "ours", "vecsim", "library", *jobs.split())
    assert "vecsim" in our_name
    assert "vecsim" not in their_name
    assert len(theirs) > 300
    assert ours == roughly(theirs)


def test_a_store_that_sqlite_vec_made_is_searched_and_then_migrated(tmp_path):
    theirs, ours = tmp_path / "theirs", tmp_path / "ours"
    later = ["langchain_add_more", "langchain_search"]
    run(theirs, "sqlite-vec", "langchain_add")
    shutil.copytree(theirs, ours)
    expected = run(theirs, "sqlite-vec", "langchain_search", *later)
    found = run(ours, "vecsim", "langchain_search", "migrate", *later)
    assert [x for x in found if x is not None] == roughly(expected)


@pytest.fixture
def points(tmp_path):
    """Makes points.db, and gives a search of it whose result is NEAREST."""
    with connect(tmp_path / "points.db", vec0) as db:
        db.execute("CREATE VIRTUAL TABLE points USING vec0(v float[2])")
        db.execute("INSERT INTO points(v) VALUES ('[9,4]'), ('[3,4]')")
    db.close()
    return "SELECT rowid, distance FROM points WHERE v MATCH '[0,0]' AND k = 1"


NEAREST = [{"rowid": 2, "distance": 5.0}]


def test_datasette(tmp_path, points):
    page = f"/points.json?_shape=array&sql={points}"
    command = ["points.db", "--load-extension", vec0.loadable_path(), "--get", page]
    assert json.loads(output(PROGRAMS / "datasette", *command, cwd=tmp_path)) == NEAREST


def test_sqlite_utils(tmp_path, points):
    command = ["points.db", points, "--load-extension", vec0.loadable_path()]
    assert json.loads(output(PROGRAMS / "sqlite-utils", *command, cwd=tmp_path)) == NEAREST
