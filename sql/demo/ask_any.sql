-- What to ask of a model of any text.

-- A word that goes with everything, like "the", ends up near the origin. So the frequent words with
-- the longest vectors are what the text is about. Of two that mean much the same, one is enough.
CREATE TABLE topics AS
WITH frequent AS (
  SELECT word, embedding, vec_norm(embedding) AS norm FROM words
  ORDER BY word GLOB '*[0-9]*' OR length(CAST(word AS BLOB)) < 3, count DESC
  LIMIT 12 + (SELECT min(count(*) / 25, 300) FROM words)
)
SELECT word FROM frequent AS candidate
ORDER BY EXISTS (SELECT 1 FROM frequent AS other
                 WHERE other.norm > candidate.norm
                   AND vec_cosine(other.embedding, candidate.embedding) > 0.5),
         norm DESC
LIMIT 6;

-- Analogies need much text: these are asked if it has their words often, and else two topics are added.
CREATE TABLE sums AS
WITH analogies(a, b, c) AS (
  VALUES ('king', 'man', 'woman'), ('his', 'he', 'she'), ('was', 'is', 'are'), ('days', 'day', 'year')
)
SELECT a || ' - ' || b || ' + ' || c AS expression FROM analogies
WHERE (SELECT count(*) FROM words WHERE word IN (a, b, c) AND count >= 100) = 3
UNION ALL
SELECT one.word || ' + ' || other.word
FROM topics AS one JOIN topics AS other ON other.rowid = one.rowid + 3;

-- The last is misspelt: the longest topic, less its third letter.
CREATE TABLE questions AS SELECT word AS question FROM topics LIMIT 3;
INSERT INTO questions
SELECT substr(word, 1, 2) || substr(word, 4) FROM topics WHERE length(word) > 5 ORDER BY length(word) DESC LIMIT 1;
