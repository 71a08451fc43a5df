CREATE TABLE pairs AS SELECT i, noise(i, 3) AS a, noise(i + 100, 3) AS b FROM numbers LIMIT 30;
-- Faults start here.
SELECT vec_cluster(i, a, NULL) FROM pairs;
SELECT vec_apply(vec_pca(a, 2), '[1,2,3]'), vec_apply(vec_align(a, b), '[1,2,3]') FROM pairs;
SELECT vec_to_json(vec_mul(vec_concat('[1]', '[2]'), '[3,4]'), 1);
SELECT * FROM vec_import((SELECT vec_export(i, a, 'fvecs') FROM pairs WHERE rowid < 3));
SELECT * FROM vec_import('0.5,1', '{"format": "tsv"}');
