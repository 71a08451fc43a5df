-- A semantic walk: the words that lie along the way from one word to another.
-- After `make`:  sqlite3 < sql/walk.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/words.sql

WITH steps(step) AS (SELECT 0 UNION ALL SELECT step + 1 FROM steps WHERE step < 20),
     ends(start, finish) AS (
       SELECT vec_normalize(vec_lookup('words', 'icy')), vec_normalize(vec_lookup('words', 'scorching'))
     )
SELECT word
FROM ends, steps, words
WHERE embedding MATCH vec_lerp(start, finish, step / 20.0) AND k = 1
GROUP BY word ORDER BY min(step);
