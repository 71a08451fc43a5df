CREATE TABLE docs(body);
INSERT INTO docs VALUES ('The cat saw a dog.'), ('A dog saw the café in 東京.'), (NULL);
CREATE TABLE models AS
  SELECT vec_train(body, '{"dim": 4, "epochs": 1, "resumable": true}') AS model FROM docs;
CREATE VIRTUAL TABLE t USING vecsim(word TEXT PRIMARY KEY, count INTEGER, v float[4]);
-- Faults start here.
INSERT INTO t SELECT * FROM vec_words((
  SELECT vec_train(body, '{"dim": 4, "epochs": 1, "stopwords": ["the"], "seed": 1}') FROM docs));
SELECT vec_model_info(vec_train('a bird saw a cat', '{"epochs": 1}', model)) FROM models;
SELECT vec_train('[1, "two", 3]', '{"dim": 2, "epochs": 1, "tokenizer": "json", "tied": true}');
SELECT * FROM vec_tokens('Running dogs', '{"tokenizer": "porter unicode61"}');
SELECT vec_lookup('t', 'cat'), vec_embed('t', 'The cat and a dog');
