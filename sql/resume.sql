-- Training on from a stored model: it learns new words and keeps the old ones.
-- After `make`:  sqlite3 < sql/resume.sql
.bail on
.load ./vecsim
.mode box

CREATE TABLE old_text AS
WITH drinks(name) AS (VALUES ('tea'), ('coffee')), rides(name) AS (VALUES ('train'), ('bus')),
     people(who) AS (VALUES ('I'), ('we'), ('they'), ('you'))
SELECT who || ' sip hot ' || name || ' with milk' AS body FROM people, drinks
UNION ALL
SELECT who || ' board the late ' || name || ' downtown' FROM people, rides;

CREATE TABLE new_text(body TEXT);
INSERT INTO new_text VALUES
  ('we sip hot cocoa with milk'), ('they sip hot cocoa'),
  ('I board the late tram downtown'), ('you board the tram');

CREATE TABLE models(version INTEGER PRIMARY KEY, model BLOB);
INSERT INTO models SELECT 1, vec_train(body, '{"resumable": true}') FROM old_text;

-- Only the first row needs the model, and SQLite would copy it for every row that is given it.
INSERT INTO models
SELECT 2, vec_train(body, NULL, iif(n = 1, (SELECT model FROM models WHERE version = 1), NULL))
FROM (SELECT body, row_number() OVER () AS n FROM new_text);

CREATE VIRTUAL TABLE before USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO before(before) SELECT model FROM models WHERE version = 1;

CREATE VIRTUAL TABLE after USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO after(after) SELECT model FROM models WHERE version = 2;

CREATE VIEW changes AS
SELECT word,
       round(vec_cosine(embedding, vec_lookup('before', word)), 2)  AS "like its old self",
       round(vec_cosine(embedding, vec_lookup('after', 'coffee')), 2) AS "like coffee",
       round(vec_cosine(embedding, vec_lookup('after', 'bus')), 2)    AS "like bus"
FROM after WHERE word IN ('tea', 'train', 'milk', 'cocoa', 'tram');

SELECT * FROM changes;
