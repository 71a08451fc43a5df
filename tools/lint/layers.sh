#!/bin/sh
# Checks the includes of ext/: that they point down the layers of docs/architecture.md, that no files
# include each other in a circle, and that only the layers which face SQLite include it.
set -eu
cd "$(dirname "$0")/../../ext"

# From the top down. Folders on one line may include each other, though never in a circle.
LAYERS='.
table/vec0
table
table/content
table/index
table/query
table/store
table/schema
sqlite
train project format text
ivf
codes
cluster
kernel kernel/loops kernel/isa
base'

# Each line is a file and a header that it includes, both without their endings.
includes=$(grep -r --include='*.[ch]' '^#include ".*\.h"' . | sed 's|^\./\(.*\)\..:#include "\(.*\)\.h".*|\1 \2|')

echo "$includes" | LAYERS=$LAYERS awk '
    function folder(file) { return sub("/[^/]*$", "", file) ? file : "." }
    BEGIN {
        count = split(ENVIRON["LAYERS"], lines, "\n")
        for (i = 1; i <= count; i++) for (j = split(lines[i], names); j > 0; j--) depth[names[j]] = i
    }
    !(folder($1) in depth) { print "ext/" folder($1) " is in no layer"; wrong = 1 }
    $2 != "vecsim" && depth[folder($2)] < depth[folder($1)] { print "ext/" $1 " includes " $2 ", which is above it"; wrong = 1 }
    END { exit wrong }' >&2

# A source file and its header count as one.
if ! echo "$includes" | grep -v ' vecsim$' | tsort > /dev/null; then
    echo "$0: those files include each other" >&2
    exit 1
fi

if grep -rnE '^#include [<"](sqlite3|vecsim\.h)' ./*/ | grep -vE '^\./(sqlite|table)/'; then
    echo "$0: only ext/sqlite and ext/table may include SQLite" >&2
    exit 1
fi
