-- Recommendations from the items that a user liked.
-- After `make`:  sqlite3 < sql/recommend.sql
.bail on
.load ./vecsim
.mode box

-- The dimensions are action, comedy and romance.
CREATE VIRTUAL TABLE films USING vecsim(title TEXT PRIMARY KEY, features float[3]);
INSERT INTO films VALUES
  ('Night Pursuit', '[8,2,1]'), ('The Last Convoy', '[7,1,3]'), ('Mayhem Squad', '[10,8,3]'),
  ('Wrong Wedding', '[1,9,6]'), ('Paper Boats', '[1,2,9]'), ('Two Winters', '[0,1,8]');

CREATE TABLE likes(user TEXT, title TEXT, stars INTEGER, PRIMARY KEY (user, title));
INSERT INTO likes VALUES (1, 'Night Pursuit', 5), (1, 'Mayhem Squad', 2), (2, 'Paper Boats', 4);

-- A taste is the mean of the liked films, each at length 1 and weighted by its stars.
CREATE VIEW tastes AS
SELECT user, vec_avg(vec_normalize(features), stars) AS taste FROM likes JOIN films USING (title) GROUP BY user;

-- The best film that each user has not seen.
SELECT user, (
  SELECT title FROM films
  WHERE features MATCH taste AND title NOT IN (SELECT title FROM likes WHERE user = tastes.user)
  LIMIT 1
) AS recommendation
FROM tastes;  -- 1|The Last Convoy, 2|Two Winters
