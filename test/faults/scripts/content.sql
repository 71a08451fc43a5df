-- An index on an ordinary table: made, searched with a backlog of each kind, optimized and dropped.
CREATE TABLE docs(id INTEGER PRIMARY KEY, slug TEXT UNIQUE, v BLOB);
INSERT INTO docs SELECT i, 's' || i, noise(i, 8) FROM numbers LIMIT 30;
-- Faults start here.
BEGIN;
CREATE VIRTUAL TABLE t USING vecsim(content=docs, v float[8]);
REPLACE INTO docs VALUES (40, 's3', vec_to_json(noise(40, 8)));
SELECT * FROM t WHERE v MATCH noise(40, 8) LIMIT 3;
UPDATE docs SET v = noise(41, 8) WHERE id = 5;
SELECT id FROM t WHERE v MATCH noise(41, 8) AND slug > 's2' LIMIT 3;
INSERT INTO t(t) VALUES ('optimize');
COMMIT;
DELETE FROM docs WHERE id > 10;
SELECT id FROM t WHERE v MATCH noise(1, 8) LIMIT 3;
INSERT INTO t(t) VALUES ('integrity-check');
DROP TABLE t;
