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
FROM middles JOIN meanings ON embedding MATCH middle AND k = 1 JOIN tickets USING (id)
ORDER BY topic;
