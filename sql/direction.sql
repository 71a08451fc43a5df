-- A concept's direction, learnt from pairs of examples and applied to other vectors.
-- After `make`:  sqlite3 < sql/direction.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/words.sql

CREATE TABLE youth AS
WITH pairs(older, younger) AS (VALUES ('man', 'boy'), ('woman', 'girl'))
SELECT vec_avg(vec_sub(vec_lookup('words', younger), vec_lookup('words', older))) AS direction FROM pairs;

-- Move a word along it.
SELECT word FROM youth, words
WHERE embedding MATCH vec_add(vec_lookup('words', 'queen'), direction) AND word <> 'queen'
LIMIT 1;  -- princess

-- Or measure words against it.
SELECT word, vec_dot(embedding, vec_normalize(direction)) AS youth
FROM words, youth WHERE word IN ('king', 'prince') ORDER BY 2 DESC;  -- prince, king
