-- What to play next, learnt from what users played before.
-- After `make`:  sqlite3 < sql/next.sql
.bail on
.load ./vecsim
.mode box

-- Invented listeners. Each plays six songs of one album in order, and an album's songs share their tens.
CREATE TABLE plays AS
WITH users(user) AS (SELECT 0 UNION ALL SELECT user + 1 FROM users LIMIT 200),
     times(at) AS (VALUES (0), (1), (2), (3), (4), (5))
SELECT user, at, 10 * (1 + user % 4) + (user / 4 % 5 + at) AS song FROM users, times;

-- A row is one user's songs, oldest first.
CREATE VIEW histories AS
SELECT user, json_group_array(song) AS songs FROM (SELECT * FROM plays ORDER BY user, at) GROUP BY user;

CREATE VIRTUAL TABLE songs USING vecsim(song INTEGER PRIMARY KEY, count INTEGER, embedding float[], metric=dot);
INSERT INTO songs(songs) SELECT vec_train(songs, '{"task": "recommend"}') FROM histories;

-- The latest songs count most, and so does being popular.
.parameter set :recent "'[11, 30, 31, 32]'"

SELECT song FROM songs
WHERE embedding MATCH vec_embed('songs', :recent) AND song NOT IN (SELECT value FROM json_each(:recent))
LIMIT 1;  -- 33
