-- A chunk is sealed by an insert, and repacked by a commit.
PRAGMA journal_mode = WAL;
CREATE VIRTUAL TABLE t USING vecsim(v float16[4]);
INSERT INTO t SELECT noise(i, 4) FROM numbers LIMIT 255;
DELETE FROM t WHERE rowid > 40;
INSERT INTO t SELECT noise(i, 4) FROM numbers LIMIT 215;
-- Faults start here.
INSERT INTO t VALUES (noise(1000, 4));
DELETE FROM t WHERE rowid > 180;
