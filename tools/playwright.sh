#!/bin/sh
# Installs playwright-core, with which the tests drive Chromium, and prints its folder.
set -eu
version=1.64.1
folder=${VECSIM_CACHE:-$HOME/.cache/vecsim}/playwright-$version

if [ ! -e "$folder/installed" ]; then
    command -v npm > /dev/null || "$(dirname "$0")/require.sh" npm >&2
    node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' || {
        echo "$0: playwright-core needs Node 20 or later" >&2
        exit 1
    }
    npm install --loglevel=error --prefix "$folder" playwright-core@$version >&2
    touch "$folder/installed"
fi
echo "$folder/node_modules/playwright-core"
