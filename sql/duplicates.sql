-- Listing near-duplicates, for a person to judge. Near is not the same: two news articles on one
-- event can pass any threshold that real copies pass.
-- After `make`:  sqlite3 < sql/duplicates.sql
.bail on
.load ./vecsim
.mode box

CREATE VIRTUAL TABLE photos USING vecsim(id INTEGER PRIMARY KEY, file TEXT, embedding float[3]);
INSERT INTO photos(file, embedding) VALUES
  ('beach.jpg', '[9,1,2]'), ('cat.jpg', '[1,8,3]'), ('beach copy.jpg', '[9,1,2]'),
  ('hill.jpg', '[5,1,7]'), ('cat small.jpg', '[1.1,7.9,3]');

-- Each search ends at the bound, and the comparison of ids gives each pair once.
CREATE VIEW duplicates AS
SELECT original.file AS original, copy.file AS copy, copy.similarity
FROM photos original JOIN photos copy
  ON copy.id MATCH original.id AND copy.similarity > 0.99 AND copy.id > original.id;

SELECT original, copy, round(similarity, 4) AS similarity FROM duplicates
ORDER BY similarity DESC;  -- beach.jpg|beach copy.jpg, cat.jpg|cat small.jpg
