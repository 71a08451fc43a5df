-- Moving a table over from sqlite-vec. Load both extensions, then put in your own names. This one was:
--
--   CREATE VIRTUAL TABLE items USING vec0(
--     id INTEGER PRIMARY KEY, embedding float[3], shop INTEGER PARTITION KEY, price FLOAT, +title TEXT
--   );
--
-- The same declaration serves, but say the metric: sqlite-vec's default is L2, and vecsim's cosine.
BEGIN;
CREATE VIRTUAL TABLE moved USING vecsim(
  id INTEGER PRIMARY KEY, embedding float[3], shop INTEGER PARTITION KEY, price FLOAT, +title TEXT,
  metric=l2
);
INSERT INTO moved SELECT id, embedding, shop, price, title FROM items;
DROP TABLE items;
ALTER TABLE moved RENAME TO items;
COMMIT;

-- Searches with MATCH, k and distance now work as they were written, and sqlite-vec is no longer needed.
