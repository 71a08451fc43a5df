#!/bin/sh
# Runs the lab, then trains on a text file, a line to a row, or on the gcide dictionary if none is
# named. The work is in sql/demo/, and its tables stay in build/demo.db. Run it from the root.
set -eu

corpus=${1:-}
database=build/demo.db

sql() {
    "${VECSIM_SHELL:-sqlite3}" -init /dev/null -batch -bail "$@"
}

stop() {
    echo "$0: $1" >&2
    exit 1
}

text() {
    if [ -z "$corpus" ]; then
        tools/gcide.sh
    else
        case $(od -An -N2 -tx1 < "$corpus" | tr -d ' ') in
        fffe | feff) iconv -f UTF-16 -t UTF-8 ;;
        *) cat ;;
        esac < "$corpus"
    fi
}

# The shell's ascii mode knows no quoting, so with control characters gone each line is one value.
load_text() {
    text | LC_ALL=C tr '\r\000-\011\013\014\016-\037' '\n[ *]' |
        sql "$database" 'CREATE TABLE docs(body TEXT)' '.mode ascii' '.separator "\037" "\n"' \
            '.import /dev/stdin docs' \
            "UPDATE docs SET body = substr(body, 2) WHERE rowid = 1 AND unicode(body) = 0xFEFF" \
            "DELETE FROM docs WHERE trim(body) = ''"
}

questions=sql/demo/ask_dictionary.sql
if [ -n "$corpus" ]; then
    questions=sql/demo/ask_any.sql
    { [ -f "$corpus" ] && [ -r "$corpus" ]; } || stop "cannot read the file $corpus"
    text | iconv -f UTF-8 -t UTF-8 > /dev/null 2>&1 ||
        echo "$0: $corpus has bytes that are not UTF-8, and each will split a word;" \
            "iconv converts other encodings" >&2
fi

mkdir -p build
rm -f "$database" "$database-journal"
load_text
[ "$(sql "$database" 'SELECT count(*) FROM docs')" -gt 0 ] || stop "no text in ${corpus:-gcide}"

sql :memory: '.read sql/lab.sql'
sql "$database" '.load ./vecsim' '.mode box' \
    '.read sql/demo/learn.sql' ".read $questions" '.read sql/demo/answer.sql' '.read sql/demo/map.sql'

echo
echo "To ask your own questions:  sqlite3 -cmd '.load ./vecsim' $database"
