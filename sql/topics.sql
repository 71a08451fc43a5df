-- Finding topics without being told how many, and naming each by its most distinctive words.
-- After `make`:  sqlite3 < sql/topics.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/requests.sql

-- A ticket that fits no topic has the cluster NULL.
CREATE TABLE topics AS
SELECT key AS id, cluster
FROM vec_points((SELECT vec_cluster(id, embedding, NULL, '{"metric": "cosine"}') FROM meanings));

-- The words nearest a topic's centre are often rare junk, and its commonest are "the" and "my". A
-- good name is both common inside the topic and far commoner there than among all the tickets.
CREATE TABLE topic_names AS
WITH sizes AS (SELECT cluster, count(*) AS size FROM topics GROUP BY cluster),
uses AS (
  SELECT cluster, token, count(DISTINCT id) AS tickets
  FROM topics JOIN tickets USING (id), vec_tokens(body) GROUP BY cluster, token
),
shares AS (
  SELECT uses.cluster, token, 1.0 * tickets / size AS inside,
         1.0 * sum(tickets) OVER (PARTITION BY token) / (SELECT count(*) FROM topics) AS overall
  FROM uses JOIN sizes ON sizes.cluster IS uses.cluster
),
ranked AS (
  SELECT cluster, token,
         row_number() OVER (PARTITION BY cluster ORDER BY inside * ln(inside / overall) DESC, token) AS place
  FROM shares
)
SELECT cluster, size, group_concat(token, ' ') AS name
FROM (SELECT * FROM ranked WHERE place <= 3 ORDER BY cluster, place) JOIN sizes USING (cluster)
GROUP BY cluster;

SELECT size, name FROM topic_names ORDER BY cluster;  -- 28, 21, 15
