-- Hybrid search: FTS5's ranking by words and vecsim's by meaning, for a question as it was typed.
-- After `make`:  sqlite3 < sql/hybrid.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/tickets.sql

CREATE VIRTUAL TABLE texts USING fts5(body, content=tickets, content_rowid=id, tokenize=porter);
INSERT INTO texts(texts) VALUES ('rebuild');

.parameter set :question "'Refund? (my card''s lost)'"

-- FTS5 would read quotes, brackets and words like NOT as its own syntax, so it gets each word in quotes.
-- Each side's scores are divided by its best, and then count alike.
WITH
  keywords(query) AS (
    SELECT ifnull(group_concat('"' || token || '"', ' OR '), '""')
    FROM vec_tokens(:question, '{"tokenizer": "unicode61"}')
  ),
  by_words AS (
    SELECT rowid AS id, -rank AS score FROM texts((SELECT query FROM keywords)) ORDER BY rank LIMIT 100
  ),
  by_meaning AS (
    SELECT id, max(similarity, 0) AS score FROM meanings
    WHERE embedding MATCH vec_embed('words', :question) ORDER BY distance LIMIT 100
  ),
  shares AS (
    SELECT id, score / max(score) OVER () AS share FROM by_words
    UNION ALL
    SELECT id, score / max(score) OVER () FROM by_meaning
  )
SELECT topic, body, round(total(share) / 2, 2) AS score, id
FROM shares JOIN tickets USING (id)
GROUP BY id ORDER BY total(share) DESC LIMIT 9;
