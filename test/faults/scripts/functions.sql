CREATE TABLE pairs AS SELECT 'w' || i AS key, noise(i, 3) AS v FROM numbers LIMIT 3;
-- Faults start here.
SELECT vec_dot('[1,2]', '[3,4]'), vec_cosine(v, '[1,2,3]'), vec_l2(v, v), vec_norm(v) FROM pairs;
SELECT vec_to_json(vec_lerp(vec_add('[1,2]', vec(3, '4')), vec_f32('[5,6]'), 0.5));
SELECT vec_slice(vec_normalize(vec_scale(vec_sub('[1,2]', '[3,5]'), 2)), 0, 1);
SELECT vec_sum(v), vec_avg(v, 2) FROM pairs;
SELECT vec_avg(v) OVER (ROWS 1 PRECEDING) FROM pairs;
SELECT * FROM vec_each('[1,2,3]');
SELECT vecsim_info() IS NOT NULL, vecsim_config('threads');
SELECT * FROM vec_import((SELECT vec_export(key, v, 'word2vec') FROM pairs));
SELECT * FROM vec_import((SELECT vec_export(key, v, 'word2vec-binary') FROM pairs));
SELECT * FROM vec_import((SELECT vec_export(key, v, 'npy') FROM pairs), 'npy');
