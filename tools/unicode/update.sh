#!/bin/sh
# Writes ext/text/unicode_data.inc again. For a new version of Unicode, first raise the versions in
# requirements.txt.
set -eu
cd "$(dirname "$0")/../.."

venv=${VECSIM_CACHE:-$HOME/.cache/vecsim}/unicode
tools/require.sh python3-venv
tools/venv.sh "$venv" tools/unicode/requirements.txt
"$venv/bin/python" tools/unicode/generate.py ext/text/unicode_data.inc
