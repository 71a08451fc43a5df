-- Scores the table words(word, count, embedding) on word pairs and analogies. Read this script,
-- fill its two tables, and select from pair_score and analogy_score: docs/training.md shows how.

-- How alike people judged two words to be, as in WordSim-353 and SimLex-999.
CREATE TEMP TABLE word_pairs(a TEXT, b TEXT, judged REAL);

-- a is to b as c is to d, as in word2vec's questions-words.txt.
CREATE TEMP TABLE analogies(a TEXT, b TEXT, c TEXT, d TEXT);

-- The table's word for each word above. Training folds case beyond ASCII, as vec_tokens does and lower()
-- does not. Imported vectors may have keys that are not tokens, such as new_york or Paris.
CREATE TEMP VIEW spellings AS
WITH asked(written) AS (
  SELECT a FROM word_pairs UNION SELECT b FROM word_pairs UNION
  SELECT a FROM analogies UNION SELECT b FROM analogies UNION
  SELECT c FROM analogies UNION SELECT d FROM analogies
)
SELECT written, coalesce(
  (SELECT word FROM words WHERE word = (SELECT group_concat(token, ' ') FROM vec_tokens(written))),
  (SELECT word FROM words WHERE word = lower(written)),
  (SELECT word FROM words WHERE word = written)
) AS word
FROM asked;

-- Spearman's correlation of the cosines with the judgements, over the pairs whose words are known.
CREATE TEMP VIEW pair_score AS
WITH known AS MATERIALIZED (SELECT written, vec_lookup('words', word) AS embedding FROM spellings),
measured AS (
  SELECT judged, vec_cosine(a.embedding, b.embedding) AS cosine
  FROM word_pairs JOIN known AS a ON a.written = word_pairs.a JOIN known AS b ON b.written = word_pairs.b
),
-- Twice the rank, from the middle; ties share their mean rank.
ranked AS (
  SELECT rank() OVER (ORDER BY judged) - rank() OVER (ORDER BY judged DESC) AS x,
         rank() OVER (ORDER BY cosine) - rank() OVER (ORDER BY cosine DESC) AS y
  FROM measured WHERE cosine IS NOT NULL
)
SELECT total(x * y) / sqrt(total(x * x) * total(y * y)) AS spearman,
       count(*) AS known, (SELECT count(*) FROM word_pairs) AS pairs
FROM ranked;

-- How often the word nearest to b - a + c is d. As is the custom, only the 30,000 most frequent
-- words take part, which are the first rows of a table that holds a model.
CREATE TEMP VIEW analogy_score AS
WITH bound(last) AS MATERIALIZED (SELECT min(rowid) + 29999 FROM words),
known AS MATERIALIZED (
  SELECT written, word, embedding FROM bound, spellings CROSS JOIN words USING (word) WHERE words.rowid <= last
),
asked AS MATERIALIZED (
  SELECT a.word AS a, b.word AS b, c.word AS c, d.word AS d,
         vec_add(vec_sub(vec_normalize(b.embedding), vec_normalize(a.embedding)),
                 vec_normalize(c.embedding)) AS target
  FROM analogies
  CROSS JOIN known AS a ON a.written = analogies.a
  CROSS JOIN known AS b ON b.written = analogies.b
  CROSS JOIN known AS c ON c.written = analogies.c
  CROSS JOIN known AS d ON d.written = analogies.d
)
SELECT avg(d IS (SELECT word FROM words
                 WHERE embedding MATCH target AND +word NOT IN (a, b, c) AND +rowid <= (SELECT last FROM bound)
                 LIMIT 1)) AS accuracy,
       count(*) AS known, (SELECT count(*) FROM analogies) AS questions
FROM asked;
