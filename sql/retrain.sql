-- Retraining. Vectors of two trainings cannot be compared, so words and documents change together.
-- After `make`:  sqlite3 < sql/retrain.sql
.load ./vecsim
.mode box
.read sql/sample/tickets.sql

INSERT INTO tickets(topic, body) VALUES
  ('delivery', 'crate arrived broken'), ('delivery', 'crate still missing'), ('delivery', 'crate running late');

-- Train first, so that the write lock is held only briefly. Readers see all of the old or all of the new.
CREATE TEMP TABLE fresh AS SELECT vec_train(body, '{"dim": 16}') AS model FROM tickets;
BEGIN;
DELETE FROM words;
INSERT INTO words SELECT * FROM vec_words((SELECT model FROM fresh));
DELETE FROM meanings;
INSERT INTO meanings SELECT id, vec_embed('words', body) FROM tickets;
COMMIT;

SELECT topic, body FROM meanings JOIN tickets USING (id) WHERE embedding MATCH vec_embed('words', 'crate') LIMIT 3;
