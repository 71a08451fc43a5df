-- The first write to an indexed table of format 1.
CREATE VIRTUAL TABLE t USING vecsim(v float[4], recall=0.9);
INSERT INTO t SELECT noise(i, 4) FROM numbers LIMIT 130;
DROP TABLE t_vecstate;
DROP TABLE t_state;
CREATE TABLE t_state(version, identity, token, layout, optimized, recall, calibration);
INSERT INTO t_state VALUES (1, 7, 7, 7, 7, 0.9, NULL);
-- Faults start here.
BEGIN;
DELETE FROM t WHERE rowid % 65 = 1;
COMMIT;
