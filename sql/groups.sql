-- Grouping support tickets by what they are about.
-- After `make`:  sqlite3 < sql/groups.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/tickets.sql

CREATE TABLE groups AS
SELECT key AS id, cluster FROM vec_points((SELECT vec_cluster(id, embedding, 3, '{"seed": 1}') FROM meanings));

-- Show each group by the ticket nearest to its middle.
WITH middles AS (
  SELECT count(*) AS size, vec_avg(embedding) AS middle FROM groups JOIN meanings USING (id) GROUP BY cluster
)
SELECT size, topic, body AS typical
FROM middles JOIN tickets ON id = (SELECT id FROM meanings WHERE embedding MATCH middle LIMIT 1)
ORDER BY topic;  -- 16|account, 16|billing, 16|delivery
