#!/usr/bin/env tclsh
# vecsim from Tcl: learns words from a few sentences, then searches by key and by vector.
#
#   make && tclsh examples/words.tcl

package require sqlite3

sqlite3 db :memory:
db enable_load_extension 1
db eval {SELECT load_extension('./vecsim')}

db eval {CREATE TABLE docs(body TEXT)}
foreach body {
    "cat sleeps indoors" "dog sleeps indoors" "cat eats meat" "dog eats meat"
    "bus stops downtown" "tram stops downtown" "bus leaves late" "tram leaves late"
} {
    db eval {INSERT INTO docs VALUES ($body)}
}

db eval {
    CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[8]);
    INSERT INTO words SELECT * FROM vec_words((SELECT vec_train(body, '{"dim": 8}') FROM docs));
}
puts "nearest to cat: [db onecolumn {SELECT word FROM words('cat') LIMIT 1}]"

# The format r is little-endian float32, and @name binds a blob.
binary scan [db onecolumn {SELECT vec_lookup('words', 'tram')}] r* numbers
set query [binary format r* $numbers]
puts "nearest to tram's vector: [db eval {SELECT word FROM words WHERE embedding MATCH @query LIMIT 2}]"
db close
