-- Placing new rows on a map that exists, so that nothing already on it moves.
-- After `make`:  sqlite3 < sql/place.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/tickets.sql

CREATE TABLE map(id INTEGER PRIMARY KEY, x, y);
INSERT INTO map
SELECT key, x, y FROM vec_points((SELECT vec_project(id, embedding, '{"metric": "cosine"}') FROM meanings));

CREATE TABLE inbox(body TEXT, embedding BLOB);
INSERT INTO inbox SELECT column1, vec_embed('words', column1)
FROM (VALUES ('My box is broken'), ('Refund this fee, please'), ('I am locked out again'));

-- A row goes to the mean place of its ten nearest, of which a nearer one counts for more. They may
-- lie on different islands, whose mean is open sea, so only those close to the nearest one count.
CREATE TABLE placed AS
WITH places AS MATERIALIZED (
  SELECT body, (
    SELECT vec_avg(place, 1 / (distance + 0.01))
    FROM (
      SELECT distance, vec(x, y) AS place, first_value(vec(x, y)) OVER (ORDER BY distance, id) AS nearest
      FROM (SELECT id, distance FROM meanings WHERE embedding MATCH inbox.embedding LIMIT 10) JOIN map USING (id)
    )
    WHERE vec_l2(place, nearest) < 0.05
  ) AS place
  FROM inbox
)
SELECT body, vec_dot(place, '[1,0]') AS x, vec_dot(place, '[0,1]') AS y FROM places;

-- The topic of the ticket that each has landed beside.
SELECT topic, placed.body, round(min(vec_l2(vec(placed.x, placed.y), vec(map.x, map.y))), 2) AS gap
FROM placed, map JOIN tickets USING (id) GROUP BY placed.rowid;  -- delivery, billing, account
