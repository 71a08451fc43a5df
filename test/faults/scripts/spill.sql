-- A corpus too long for memory goes through a temporary file.
-- Only: I/O, full disk
-- Faults start here.
SELECT * FROM vec_words((
  SELECT vec_train(replace(hex(zeroblob(11000)), '00', 'a b '),
                   '{"dim": 1, "epochs": 1, "sample": 1e-9, "seed": 1, "tokenizer": "whitespace"}')
  FROM (SELECT 1 FROM numbers LIMIT 100)));
