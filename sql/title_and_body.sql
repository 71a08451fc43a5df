-- Searching a title vector and a body vector together.
-- After `make`:  sqlite3 < sql/title_and_body.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/articles.sql

CREATE VIRTUAL TABLE by_title USING vecsim(content=articles, title_vector float[3]);
CREATE VIRTUAL TABLE by_body USING vecsim(content=articles, body_vector float[3]);
.parameter set :query "'[1,0,0]'"

-- Each index offers candidates, and each candidate is scored by both its vectors. An article that
-- neither offers is missed, so ask them for several times as many as you show. A missing vector
-- adds nothing.
WITH titles AS (SELECT id FROM by_title WHERE title_vector MATCH :query LIMIT 50),
     bodies AS (SELECT id FROM by_body WHERE body_vector MATCH :query LIMIT 50)
SELECT id, title,
       0.3 * coalesce(vec_cosine(title_vector, :query), 0) +
       0.7 * coalesce(vec_cosine(body_vector, :query), 0) AS score
FROM articles WHERE id IN (SELECT id FROM titles UNION SELECT id FROM bodies)
ORDER BY score DESC LIMIT 3;  -- 1|Espresso at home, 2|More on espresso, 5|Coffee or tea?
