-- Retraining. Vectors of two trainings cannot be compared, so words and documents change together.
-- After `make`:  sqlite3 < sql/retrain.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/tickets.sql

INSERT INTO tickets(topic, body) VALUES
  ('delivery', 'crate arrived broken'), ('delivery', 'crate still missing'), ('delivery', 'crate running late');

-- A trigger makes the three writes one statement, which succeeds or changes nothing. BEGIN and COMMIT
-- would not do: the shell goes on after an error, and would commit new words beside old documents.
CREATE TEMP VIEW IF NOT EXISTS retraining(model) AS SELECT NULL;
CREATE TEMP TRIGGER IF NOT EXISTS retrain INSTEAD OF INSERT ON retraining BEGIN
  INSERT INTO words(words) VALUES (new.model);
  DELETE FROM meanings;
  INSERT INTO meanings SELECT id, vec_embed('words', body) FROM tickets;
END;

-- Train first, so that the write lock is held only briefly.
DROP TABLE IF EXISTS temp.new_model;
CREATE TEMP TABLE new_model AS SELECT vec_train(body, '{"task": "search"}') AS model FROM tickets;
INSERT INTO retraining SELECT model FROM temp.new_model;

SELECT topic, body FROM meanings JOIN tickets USING (id)
WHERE embedding MATCH vec_embed('words', 'crate') LIMIT 3;  -- delivery, delivery, delivery
