-- An index on a WITHOUT ROWID table, which has lost a trigger.
CREATE TABLE docs(word TEXT, part INTEGER, v BLOB, PRIMARY KEY(word, part)) WITHOUT ROWID;
INSERT INTO docs SELECT 'w' || i, i % 3, noise(i, 8) FROM numbers LIMIT 12;
CREATE VIRTUAL TABLE t USING vecsim(content=docs, v float[8]);
DROP TRIGGER t_delete;
-- Faults start here.
SELECT * FROM t WHERE v MATCH noise(1, 8) LIMIT 3;
INSERT INTO t(t) VALUES ('rebuild');
DELETE FROM docs WHERE word = 'w1';
INSERT INTO t(t) VALUES ('optimize');
SELECT * FROM t WHERE v MATCH noise(1, 8) LIMIT 3;
