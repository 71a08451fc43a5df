-- The clustered index is built by a command, and searched.
CREATE VIRTUAL TABLE t USING vecsim(v float[4]);
INSERT INTO t SELECT noise(i, 4) FROM numbers LIMIT 130;
-- Faults start here.
INSERT INTO t(t) VALUES ('recall=0.9');
SELECT rowid FROM t WHERE v MATCH noise(1, 4) AND k = 3;
