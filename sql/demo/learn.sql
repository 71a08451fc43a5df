-- Learns vectors from the table docs(id, body): one set to compare words, and one to search the rows.
.print
.print "12. Now a real text:  INSERT INTO words(words) SELECT vec_train(body) FROM docs"

CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO words(words) SELECT vec_train(body) FROM docs;

.print "    and for search:   INSERT INTO terms(terms) SELECT vec_train(body, '{\"task\": \"search\"}') FROM docs"

CREATE VIRTUAL TABLE terms USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float16[]);
INSERT INTO terms(terms) SELECT vec_train(body, '{"task": "search"}') FROM docs;

CREATE VIRTUAL TABLE meanings USING vecsim(id INTEGER PRIMARY KEY, embedding float16[]);
INSERT INTO meanings SELECT id, vec_embed('terms', body) FROM docs;

SELECT (SELECT count(*) FROM docs) AS lines, (SELECT count(*) FROM words) AS words,
       (SELECT count(*) FROM terms) AS terms;
