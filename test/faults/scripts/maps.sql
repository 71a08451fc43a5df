CREATE TABLE pairs AS SELECT 'w' || i AS key, noise(i, 3) AS v FROM numbers LIMIT 12;
-- Faults start here.
SELECT vec_project(key, v, '{"seed": 1, "clusters": 2}') FROM pairs;
SELECT vec_project(rowid, v, '{"seed": 1, "method": "tsne", "metric": "cosine"}') FROM pairs;
SELECT * FROM vec_points((SELECT vec_cluster(key, v, 3, '{"seed": 1}') FROM pairs));
SELECT vec_plot(x, y, key, key > 'w3', x'89504E470D0A1A0A')
  FROM vec_points((SELECT vec_project(key, v, '{"method": "pca"}') FROM pairs));
