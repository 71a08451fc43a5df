-- Results that are near the query but unlike each other: maximal marginal relevance (MMR).
-- After `make`:  sqlite3 < sql/diverse.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/articles.sql

CREATE VIRTUAL TABLE chunks_near USING vecsim(content=chunks, embedding float[3]);
.parameter set :query "'[4,1,1]'"

-- At 1, only the similarity to the query counts. Less gives more variety.
.parameter set :relevance 0.5

-- Each step picks the candidate whose similarity to the query most exceeds its greatest similarity
-- to one that is picked already.
WITH RECURSIVE
  candidates AS MATERIALIZED (
    SELECT id, text, embedding, similarity FROM chunks_near WHERE embedding MATCH :query LIMIT 30
  ),
  steps(count, picked) AS (
    SELECT 1, json_array((SELECT id FROM candidates ORDER BY similarity DESC, id))
    UNION ALL
    SELECT count + 1, json_insert(picked, '$[#]', (
      SELECT id FROM (
        SELECT new.id, :relevance * new.similarity -
                       (1 - :relevance) * max(vec_cosine(new.embedding, old.embedding)) AS gain
        FROM candidates AS new, json_each(picked) JOIN candidates AS old ON old.id = value
        WHERE new.id NOT IN (SELECT value FROM json_each(picked))
        GROUP BY new.id)
      ORDER BY gain DESC, id))
    FROM steps WHERE count < min(3, (SELECT count(*) FROM candidates))
  )
SELECT candidates.id, text
FROM json_each((SELECT picked FROM steps ORDER BY count DESC)) JOIN candidates ON candidates.id = value
ORDER BY key;  -- 3|a finer grind, 8|caravans, 7|caffeine compared
