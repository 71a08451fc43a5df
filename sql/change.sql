-- Which words changed their meaning between two periods, and from what to what.
-- After `make`:  sqlite3 < sql/change.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/periods.sql

-- The periods must share many more words than there are dimensions, or some rotation fits anything.
-- This sample has only 56 words. For real text, a dim of 32 suits the 500 that are compared below.
CREATE VIRTUAL TABLE earlier USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
CREATE VIRTUAL TABLE later USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO earlier(earlier) SELECT vec_train(body, '{"dim": 8, "seed": 1}') FROM texts WHERE period = 'then';
INSERT INTO later(later) SELECT vec_train(body, '{"dim": 8, "seed": 2}') FROM texts WHERE period = 'now';

-- A rare word's vector is mostly chance, and would seem to have changed. So only the commonest count.
CREATE TABLE shared AS
SELECT word, vec_normalize(earlier.embedding) AS before, vec_normalize(later.embedding) AS after
FROM earlier JOIN later USING (word)
ORDER BY min(earlier.count, later.count) DESC, word LIMIT 500;

-- Two trainings have unrelated axes. The rotation that suits most words shows which ones have moved.
CREATE TABLE changes AS
WITH rotation AS MATERIALIZED (SELECT vec_align(before, after) AS transform FROM shared)
SELECT word, 1 - vec_cosine(vec_apply(transform, before), after) AS change FROM shared, rotation;

SELECT word, round(change, 2) AS change,
       (SELECT group_concat(word, ' ') FROM (SELECT word FROM earlier WHERE word MATCH most.word LIMIT 3)) AS "was near",
       (SELECT group_concat(word, ' ') FROM (SELECT word FROM later WHERE word MATCH most.word LIMIT 3)) AS "is near"
FROM (SELECT * FROM changes ORDER BY change DESC LIMIT 5) AS most
ORDER BY most.change DESC;  -- mouse, ...
