CREATE TABLE docs(body, topic);
INSERT INTO docs VALUES ('The cats saw a dog.', 'pets'), ('A dog saw the cat_flap.', 'pets'), ('Late train', 'travel');
CREATE VIRTUAL TABLE t USING vecsim(word TEXT PRIMARY KEY, count INTEGER, v float[]);
INSERT INTO t VALUES ('old', 1, '[1]');
-- Faults start here.
INSERT INTO t(t) SELECT vec_train(
  body, '{"task": "search", "dim": 4, "epochs": 1, "phrases": true, "stopwords": ["the"]}') FROM docs;
SELECT vec_embed('t', 'The cat flap, a trian and a zebra');
SELECT vec_train_pairs(body, topic, '{"epochs": 1}', (SELECT vec_model('cats', '[1,2]', 3))) FROM docs;
SELECT vec_train('[1, 2, 3]', '{"task": "recommend", "dim": 2, "epochs": 1}');
SELECT vec_train('walk walks', '{"subwords": true, "dim": 2, "epochs": 1}');
