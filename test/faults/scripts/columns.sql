-- Writes and searches on several vector columns of different types. The first insert seals a chunk of each.
CREATE VIRTUAL TABLE t USING vecsim(v float[2], b bit[32], i int8[4] metric=l1);
INSERT INTO t SELECT noise(i, 2), noise(i, 1), noise(-i, 1) FROM numbers LIMIT 255;
-- Faults start here.
BEGIN;
INSERT INTO t VALUES (noise(300, 2), noise(300, 1), '[1,2,3,4]');
UPDATE t SET b = noise(301, 1), i = NULL WHERE rowid = 3;
DELETE FROM t WHERE rowid = 5;
COMMIT;
SELECT b, vec_hamming(b, vec_to_json(b)) FROM t WHERE b MATCH noise(1, 1) LIMIT 2;
SELECT i, vec_l1(i, '[0,0,0,0]') FROM t WHERE i MATCH noise(2, 1) LIMIT 2;
