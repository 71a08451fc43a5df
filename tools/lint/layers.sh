#!/bin/sh
# Checks that includes between the folders of ext/ point one way, and that only the folders which
# face SQLite include it.
set -eu
cd "$(dirname "$0")/../../ext"

if ! grep -r '^#include "[a-z]*/' ./*/ | sed 's|^\./\([a-z]*\)/.*"\([a-z]*\)/.*|\1 \2|' |
    tsort > /dev/null; then
    echo "$0: those folders include each other" >&2
    exit 1
fi

if grep -rnE '^#include [<"](sqlite|table/|vecsim\.h)' ./*/ | grep -vE '^\./(sqlite|table)/'; then
    echo "$0: only ext/sqlite and ext/table may include SQLite" >&2
    exit 1
fi

if grep -rE '^#include "[a-z]*/' ./text/ | grep -vE '"(text|kernel|base)/'; then
    echo "$0: ext/text may include only ext/kernel and ext/base" >&2
    exit 1
fi
