-- Every kind of write, in a transaction that the application commits whatever fails.
-- At this size a vector is stored in two pieces.
CREATE VIRTUAL TABLE t USING vecsim(word TEXT PRIMARY KEY, tag INTEGER INDEXED, v float[64]);
INSERT INTO t SELECT 'w' || i, i % 5, noise(i, 64) FROM numbers LIMIT 20;
-- Faults start here.
BEGIN;
INSERT INTO t VALUES ('one', 1, noise(101, 64));
UPDATE t SET v = vec_to_json(noise(102, 64)) WHERE rowid = 3;
UPDATE t SET rowid = '500', word = 'moved' WHERE word = 'w4';
DELETE FROM t WHERE rowid = 5;
REPLACE INTO t(rowid, word, tag, v) VALUES (6, 'w7', 2, noise(103, 64));
INSERT OR IGNORE INTO t VALUES ('w8', 0, noise(104, 64)), ('none', 0, NULL);
SAVEPOINT s;
DELETE FROM t WHERE tag = 1;
SELECT word FROM t('w2') LIMIT 2;
ROLLBACK TO s;
COMMIT;
INSERT INTO t VALUES ('alone', 2, noise(105, 64));
