-- Enough rows for the approximate search of neighbours, with enough dimensions to be reduced first.
-- Only: vecsim's malloc, pthread_create
CREATE TABLE points AS SELECT noise(i, 200) AS v FROM numbers LIMIT 600;
-- Faults start here.
SELECT count(*) FROM vec_points((SELECT vec_project(rowid, v, '{"clusters": 20}') FROM points));
