-- Scores the table words(word, count, embedding) on word pairs and analogies. Read this script,
-- fill its two tables, and select from its two views: docs/training.md shows how.

-- How alike people judged two words to be, as in WordSim-353 and SimLex-999.
CREATE TEMP TABLE word_pairs(a TEXT, b TEXT, judged REAL);

-- a is to b as c is to d, as in word2vec's questions-words.txt.
CREATE TEMP TABLE analogies(a TEXT, b TEXT, c TEXT, d TEXT);

-- Spearman's correlation of the cosines with the judgements, over the pairs whose words are known.
CREATE TEMP VIEW pair_score AS
WITH measured AS (
  SELECT judged, vec_cosine(vec_lookup('words', lower(a)), vec_lookup('words', lower(b))) AS cosine
  FROM word_pairs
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
-- words take part, which are the first rows of a table filled from vec_words.
CREATE TEMP VIEW analogy_score AS
WITH asked AS MATERIALIZED (
  SELECT a.word AS a, b.word AS b, c.word AS c, d.word AS d,
         vec_add(vec_sub(vec_normalize(b.embedding), vec_normalize(a.embedding)),
                 vec_normalize(c.embedding)) AS target
  FROM analogies
  JOIN words AS a ON a.word = lower(analogies.a)
  JOIN words AS b ON b.word = lower(analogies.b)
  JOIN words AS c ON c.word = lower(analogies.c)
  JOIN words AS d ON d.word = lower(analogies.d)
  WHERE max(a.rowid, b.rowid, c.rowid, d.rowid) <= 30000
)
SELECT avg(d IS (SELECT word FROM words
                 WHERE embedding MATCH target AND +word NOT IN (a, b, c) AND +rowid <= 30000
                 LIMIT 1)) AS accuracy,
       count(*) AS known, (SELECT count(*) FROM analogies) AS questions
FROM asked;
