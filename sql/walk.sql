-- A semantic walk: a chain of related words that leads from one word to another.
-- After `make`:  sqlite3 < sql/walk.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/words.sql

-- In many dimensions, every point on the line between two words is nearest to one of those two, so
-- the walk goes from neighbour to neighbour instead. It sets out to the start's nearest other word.
-- Then each step takes the nearest word that is closer to the goal, so it always arrives.
-- If the table lacks either end, there are no rows.
WITH RECURSIVE
  ends(start, goal) AS (VALUES ('icy', 'scorching')),
  trip AS MATERIALIZED (
    SELECT start, goal, embedding AS target FROM ends JOIN words ON word = goal
    WHERE start IN (SELECT word FROM words)
  ),
  walk(step, here) AS (
    SELECT 1, (SELECT word FROM words(start) WHERE word <> goal LIMIT 1) FROM trip
    UNION ALL
    SELECT step + 1, (
      SELECT word FROM words
      WHERE word MATCH here
        AND (word = goal OR word <> start AND vec_cosine(embedding, target) >
                                              vec_cosine(vec_lookup('words', here), target))
      LIMIT 1)
    FROM walk, trip WHERE here <> goal
  )
SELECT word FROM (SELECT 0 AS step, start AS word FROM trip UNION ALL SELECT * FROM walk)
ORDER BY step;  -- icy, cold, cool, mild, warm, hot, scorching
