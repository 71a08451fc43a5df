CREATE VIRTUAL TABLE t USING vecsim(v float[4]);
INSERT INTO t SELECT noise(i, 4) FROM numbers LIMIT 5;
-- Faults start here.
BEGIN;
INSERT INTO t(t) VALUES ('rebuild');
INSERT INTO t(t) VALUES ('integrity-check');
INSERT INTO t(t) VALUES ('recall=0.9');
DROP TABLE t;
CREATE VIRTUAL TABLE t USING vecsim(
  id INTEGER PRIMARY KEY, "a b" VARCHAR(9) COLLATE nocase, v float[4], metric=cosine, tokenizer=ascii);
COMMIT;
