-- Classifying by neighbours: a new ticket gets the topic that the tickets most like it have.
-- After `make`:  sqlite3 < sql/vote.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/tickets.sql

CREATE TABLE inbox(body TEXT, embedding BLOB);
INSERT INTO inbox SELECT column1, vec_embed('words', column1)
FROM (VALUES ('My box is broken'), ('Refund this fee, please'), ('I am locked out again'), ('???'));

-- The ten nearest vote, and a nearer one counts for more. A text that has no vector gets NULL.
CREATE VIEW classified AS
SELECT body, (
  SELECT topic
  FROM (SELECT id, distance FROM meanings WHERE embedding MATCH inbox.embedding LIMIT 10) JOIN tickets USING (id)
  GROUP BY topic ORDER BY sum(1 / (distance + 0.01)) DESC LIMIT 1
) AS topic
FROM inbox;

SELECT ifnull(topic, 'none') AS topic, body FROM classified;  -- delivery, billing, account, none
