-- A table that sqlite-vec wrote. Its first search reads the vectors, and its second codes them.
-- Begins as: sqlite-vec.db
-- Faults start here.
SELECT word, distance FROM t WHERE v MATCH '[1,2,3,4]' AND k = 2;
SELECT * FROM t WHERE v MATCH '[4,3,2,1]' AND k = 2;
SELECT word FROM t WHERE v MATCH '[1,2,3,4]' AND k = 2 AND shelf = 1 AND label > 'xxxxxxxxxxxxx';
SELECT * FROM t WHERE word = 'w15';
BEGIN;
INSERT INTO t(t) VALUES ('migrate');
DELETE FROM t WHERE word = 'w1';
COMMIT;
