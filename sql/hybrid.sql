-- Hybrid search: FTS5's ranking by words and vecsim's by meaning, joined by reciprocal rank fusion.
-- After `make`:  sqlite3 < sql/hybrid.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/tickets.sql

CREATE VIRTUAL TABLE texts USING fts5(body, content=tickets, content_rowid=id);
INSERT INTO texts(texts) VALUES ('rebuild');

-- Ranks need no common scale, as scores would. The 60 keeps first place from outweighing agreement.
WITH by_words AS (SELECT rowid AS id, rank FROM texts('refund') ORDER BY rank LIMIT 20),
     by_meaning AS (
       SELECT id, distance FROM meanings WHERE embedding MATCH vec_embed('words', 'refund') LIMIT 20
     ),
     places AS (
       SELECT id, row_number() OVER (ORDER BY rank) AS place FROM by_words
       UNION ALL
       SELECT id, row_number() OVER (ORDER BY distance) FROM by_meaning
     )
SELECT topic, body, round(sum(1.0 / (60 + place)), 4) AS score
FROM places JOIN tickets USING (id)
GROUP BY id ORDER BY score DESC LIMIT 6;
