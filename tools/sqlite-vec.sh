#!/bin/sh
# Installs sqlite-vec, for the tests that compare with it, and prints its library's path.
set -eu
cd "$(dirname "$0")/.."
folder=${VECSIM_CACHE:-$HOME/.cache/vecsim}/sqlite-vec

tools/require.sh python3-venv >&2
tools/venv.sh "$folder" test/requirements.txt >&2
"$folder/bin/python" -c 'import sqlite_vec; print(sqlite_vec.loadable_path())'
