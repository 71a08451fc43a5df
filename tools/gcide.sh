#!/bin/sh
# Prints the GNU Collaborative International Dictionary of English (Debian's dict-gcide) as plain
# ASCII, one paragraph a line, without pronunciations and source tags.
set -eu
export LC_ALL=C

# Installing the package would also start a dictionary server, so it is only unpacked.
dictionary=/usr/share/dictd/gcide.dict.dz
unpacked=${VECSIM_CACHE:-$HOME/.cache/vecsim}/gcide
if [ ! -r $dictionary ]; then
    if [ ! -d "$unpacked" ]; then
        command -v apt-get > /dev/null || {
            echo "This needs $dictionary, from your system's equivalent of Debian's dict-gcide" >&2
            exit 1
        }
        echo "Fetching dict-gcide into $unpacked" >&2
        "$(dirname "$0")/unpack.sh" "$(dpkg --print-architecture)" "$unpacked" dict-gcide >&2
    fi
    dictionary=$unpacked$dictionary
fi

gzip -dc "$dictionary" | tr -d '\200-\377{}' | awk '
    BEGIN { RS = "" }
    {
        gsub(/\\[^\\]*\\|\[[^]]*(Webster|WordNet|PJC|Century Dict)[^]]*\]/, " ")
        $1 = $1
        if (/[A-Za-z]/) print
    }'
