-- Jobs that are large enough to use threads.
-- Only: pthread_create
CREATE VIRTUAL TABLE t USING vecsim(v float[1024]);
INSERT INTO t SELECT noise(i, 1024) FROM numbers LIMIT 8200;
-- Faults start here.
SELECT rowid FROM t WHERE v MATCH noise(1, 1024) LIMIT 3;
SELECT rowid FROM t WHERE v MATCH noise(2, 1024) LIMIT 3;
SELECT word, count FROM vec_words((
  SELECT vec_train('a cat saw dog' || (i % 9), '{"dim": 8, "epochs": 1}')
  FROM (SELECT i FROM numbers LIMIT 30000)));
