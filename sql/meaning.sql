-- Search by meaning, which finds documents that have none of the query's words.
-- After `make`:  sqlite3 < sql/meaning.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/tickets.sql

SELECT topic, body, round(similarity, 2) AS similarity
FROM meanings JOIN tickets USING (id)
WHERE embedding MATCH vec_embed('words', 'Where is my parcel?') AND body NOT LIKE '%parcel%'
LIMIT 3;  -- delivery, delivery, delivery

-- A typo, or a form that the tickets lack, finds what the word itself would.
SELECT body FROM meanings JOIN tickets USING (id)
WHERE embedding MATCH vec_embed('words', 'pasword resetting') LIMIT 1;  -- password reset fails
