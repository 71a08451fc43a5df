CREATE VIRTUAL TABLE t USING vecsim(word TEXT PRIMARY KEY, tag INTEGER INDEXED, v float[8]);
INSERT INTO t SELECT 'w' || i, i % 5, noise(i, 8) FROM numbers LIMIT 270;
DELETE FROM t WHERE rowid IN (7, 260);
-- Faults start here.
SELECT word, distance FROM t WHERE v MATCH vec_to_json(noise(1, 8)) LIMIT 30;
SELECT word, v, t FROM t('w1 - "w2" + w3') WHERE similarity > 0.5 LIMIT 3;
SELECT word FROM t('[1,2,3,4,5,6,7,8]') LIMIT 1;
SELECT word FROM t WHERE word MATCH 'w9' AND tag IN (1, '2') AND word > 'w1' AND k = 3;
SELECT word FROM t WHERE v MATCH noise(2, 8) AND rowid IN (1, 2, 3) AND k = 2;
SELECT count(*) FROM t WHERE v MATCH noise(3, 8);
SELECT (SELECT b.word FROM t b WHERE b.v MATCH a.v AND k = 1) FROM t a WHERE a.rowid < 3;
SELECT word FROM t WHERE tag = 3 ORDER BY word DESC LIMIT 2;
