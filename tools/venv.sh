#!/bin/sh
# Usage: venv.sh FOLDER REQUIREMENTS
# Makes a Python environment hold the requirements, and does nothing if it already does.
set -eu

folder=$1
requirements=$2
stamp=$folder/installed-$(cksum < "$requirements" | cut -d ' ' -f 1)
[ ! -e "$stamp" ] || exit 0

# The system's Python comes first because other builds often cannot load SQLite extensions.
python=${PYTHON:-$(PATH=/usr/bin:$PATH command -v python3)}
echo "Installing $requirements into $folder" >&2
[ -x "$folder/bin/pip" ] || "$python" -m venv "$folder"
"$folder/bin/pip" install --quiet --disable-pip-version-check -r "$requirements"
touch "$stamp"
