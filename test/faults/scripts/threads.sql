-- A corpus that is large enough to be trained on threads.
-- Only: pthread_create
-- Faults start here.
SELECT word, count FROM vec_words((
  SELECT vec_train('a cat saw dog' || (i % 9), '{"dim": 8, "epochs": 1}')
  FROM (SELECT i FROM numbers LIMIT 30000)));
