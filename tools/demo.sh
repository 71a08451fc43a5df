#!/bin/sh
# Runs the lab, then trains on a text file, a line to a row, or on the gcide dictionary if none is
# named. The work is in sql/demo/, and its tables stay in build/demo.db. Run it from the root.
set -eu

corpus=${1:-}
case $corpus in \~/*) corpus=$HOME/${corpus#??} ;; esac # zsh and dash leave CORPUS=~/... alone
result=build/demo.db
database=$result.new # the last demo's result stays until this one is whole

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

# UTF-16 with no byte-order mark can pass for UTF-8, but for its zeros.
is_text() {
    [ "$(text | iconv -f UTF-8 -t UTF-8 2>&1 | cksum)" = "$(text | cksum)" ] &&
        ! text | od -An -N2 -tx1 | grep -q 00
}

# The shell's ascii mode knows no quoting, so with control characters gone each line is one value.
load_text() {
    text | LC_ALL=C tr '\r\000-\011\013\014\016-\037' '\n[ *]' |
        sql "$database" 'CREATE TEMP TABLE lines(line TEXT)' \
            '.mode ascii' '.separator "\037" "\n"' '.import /dev/stdin lines' \
            'CREATE TABLE docs(id INTEGER PRIMARY KEY, body TEXT)' \
            "INSERT INTO docs SELECT rowid, ltrim(line, char(0xFEFF)) FROM lines
             WHERE trim(line, char(0xFEFF, 32)) <> ''"
}

questions=sql/demo/ask_dictionary.sql
if [ -n "$corpus" ]; then
    questions=sql/demo/ask_any.sql
    [ -f "$corpus" ] || stop "$corpus is not a file; give one, or join several with cat"
    [ -r "$corpus" ] || stop "cannot read the file $corpus"
    is_text || stop "$corpus is not plain text in UTF-8. Unpack it, save it as such, or convert it:
    iconv -f WINDOWS-1252 -t UTF-8    from that encoding, or UTF-16LE, or another
    iconv -c -f UTF-8 -t UTF-8        to drop stray bytes"
fi

mkdir -p build
rm -f "$database" "$database-journal"
load_text
[ "$(sql "$database" 'SELECT count(*) FROM docs')" -gt 0 ] || stop "no text in ${corpus:-gcide}"

sql :memory: '.read sql/lab.sql'
sql "$database" '.load ./vecsim' '.mode box' \
    '.read sql/demo/learn.sql' ".read $questions" '.read sql/demo/answer.sql' '.read sql/demo/map.sql'

word=$(sql "$database" 'SELECT quote(word) FROM topics LIMIT 1')
rm -f "$result-journal" "$result-wal" "$result-shm"
mv "$database" "$result"
cat << END

To ask your own questions, until the next demo replaces this database:
  sqlite3 -cmd '.load ./vecsim' $result
  SELECT word, similarity FROM words($word) LIMIT 5;
  SELECT body FROM meanings JOIN docs USING (id) WHERE embedding MATCH vec_embed('terms', $word) LIMIT 3;
END
