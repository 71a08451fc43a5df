#!/bin/sh
# Prints the GNU Collaborative International Dictionary of English (Debian's dict-gcide) as plain
# ASCII, one paragraph a line, without pronunciations and source tags.
set -eu
export LC_ALL=C

dictionary=${1:-/usr/share/dictd/gcide.dict.dz}
[ -r "$dictionary" ] || {
    echo "$0: cannot read $dictionary; install the package dict-gcide" >&2
    exit 1
}

gzip -dc "$dictionary" | tr -d '\200-\377{}' | awk '
    BEGIN { RS = "" }
    {
        gsub(/\\[^\\]*\\|\[[^]]*(Webster|WordNet|PJC|Century Dict)[^]]*\]/, " ")
        $1 = $1
        if (/[A-Za-z]/) print
    }'
