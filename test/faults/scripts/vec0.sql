-- A table in sqlite-vec's dialect.
-- Faults start here.
CREATE VIRTUAL TABLE t USING vec0(v float[2] distance=cosine, +note text, chunk_size=8);
INSERT INTO t(v) VALUES (vec_normalize('[3,4]'));
DROP TABLE t;
