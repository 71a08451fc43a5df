-- Labelling new texts, by vectors that were learnt from labelled ones.
-- After `make`:  sqlite3 < sql/classify.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/tickets.sql

-- Tickets with the same topic end up close.
CREATE VIRTUAL TABLE terms USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO terms(terms) SELECT vec_train_pairs(body, topic) FROM tickets;

CREATE VIRTUAL TABLE topics USING vecsim(topic TEXT PRIMARY KEY, embedding float[]);
INSERT INTO topics SELECT topic, vec_avg(vec_embed('terms', body)) FROM tickets GROUP BY topic;

WITH news(body) AS (VALUES ('My pakage is late'), ('Why the fees?'), ('I am locked out'))
SELECT (SELECT topic FROM topics WHERE embedding MATCH vec_embed('terms', body) LIMIT 1) AS topic, body
FROM news;  -- delivery, billing, account
