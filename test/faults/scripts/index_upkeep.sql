-- A commit moves loose rows into lists, which split, and dissolves a list that has dwindled.
PRAGMA journal_mode = WAL;
CREATE VIRTUAL TABLE t USING vecsim(v float[4], recall=0.9);
INSERT INTO t SELECT noise(i, 4) FROM numbers LIMIT 256;
INSERT INTO t SELECT vec_add(noise(i, 4), '[3,0,0,0]') FROM numbers LIMIT 255;
-- Faults start here.
BEGIN;
DELETE FROM t WHERE rowid IN (SELECT id FROM t_homes WHERE chunk = -1 LIMIT -1 OFFSET 3);
INSERT INTO t VALUES (noise(1000, 4));
COMMIT;
