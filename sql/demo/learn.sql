-- Learns a vector for each word of the table docs(id, body), and then one for each of its rows.
.print
.print "7. Now a real text:  SELECT vec_train(body) FROM docs"

CREATE TABLE models AS SELECT vec_train(body) AS model FROM docs;

SELECT (SELECT count(*) FROM docs) AS lines,
       info ->> 'tokens' AS tokens, info ->> 'vocabulary' AS vocabulary, info ->> 'epochs' AS epochs,
       info ->> '$.loss[0]' AS "first loss", info ->> '$.loss[#-1]' AS "last loss"
FROM (SELECT vec_model_info(model) AS info FROM models);

CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[100]);
INSERT INTO words SELECT * FROM vec_words((SELECT model FROM models));

CREATE VIRTUAL TABLE meanings USING vecsim(id INTEGER PRIMARY KEY, embedding float[100]);
INSERT INTO meanings SELECT id, vec_embed('words', body) FROM docs;
