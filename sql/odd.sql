-- The odd one out: the word that is least like the others of its list.
-- After `make`:  sqlite3 < sql/odd.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/words.sql

CREATE TABLE lists(list TEXT);
INSERT INTO lists VALUES
  ('["king", "queen", "warm", "prince"]'), ('["boy", "man", "girl", "king"]'), ('["icy", "hot", "cold", "cool"]');

-- Each word is compared with the sum of the others. Words that the table lacks are passed over.
CREATE VIEW odd_ones AS
WITH members AS (
  SELECT lists.rowid AS id, list, word, vec_normalize(embedding) AS direction
  FROM lists, json_each(list) JOIN words ON word = value
),
scored AS (
  SELECT id, list, word,
         vec_cosine(direction, vec_sub(vec_sum(direction) OVER (PARTITION BY id), direction)) AS likeness
  FROM members
)
SELECT word, round(min(likeness), 2) AS likeness, list FROM scored GROUP BY id;

SELECT * FROM odd_ones;  -- warm, girl, hot
