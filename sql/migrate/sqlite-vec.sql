-- Moving a table over from sqlite-vec. Load both extensions, then put in your own names. This one was:
--
--   CREATE VIRTUAL TABLE items USING vec0(
--     id INTEGER PRIMARY KEY, embedding float[3], shop INTEGER PARTITION KEY, price FLOAT, +title TEXT
--   );
--
-- Declare the same columns, with the key first. If the table has no key, begin with
-- `rowid INTEGER PRIMARY KEY`, which keeps its rowids. Say the metric too: sqlite-vec's default is L2,
-- and vecsim's is cosine.
--
-- Leave the semicolons where they are, and the two temporary tables: they stop the shell after an
-- error, as ../alter.sql explains. After an error from a driver, or if a transaction is left open, roll back.
SAVEPOINT migration
; CREATE VIRTUAL TABLE moved USING vecsim(
    id INTEGER PRIMARY KEY, embedding float[3], shop INTEGER PARTITION KEY, price FLOAT, +title TEXT,
    metric=l2
  )
; CREATE TEMP TABLE new_table_made(unused)
; INSERT INTO moved SELECT * FROM items;

-- This makes whole_copy only if the copy is whole: json_extract fails on any path but '$'.
DROP TABLE temp.new_table_made
; CREATE TEMP TABLE whole_copy AS SELECT json_extract('{}', CASE
    WHEN (SELECT count(*) FROM items) <> (SELECT count(*) FROM moved)
      THEN 'not every row was copied'
    WHEN (SELECT lower(group_concat(name)) FROM pragma_table_info('items')) IS NOT
         (SELECT lower(group_concat(name)) FROM pragma_table_info('moved'))
      THEN 'the columns must have the same names and order, with the key first'
    ELSE '$' END)
; SELECT * FROM temp.whole_copy LIMIT 0
; DROP TABLE items
; PRAGMA legacy_alter_table = ON  -- Otherwise a view or trigger that names the table stops the renaming.
; ALTER TABLE moved RENAME TO items
; DROP TABLE temp.whole_copy
; SELECT * FROM items LIMIT 0
; RELEASE migration
; SAVEPOINT migration;

-- After an error this undoes everything. After success it finds the new savepoint, which is empty.
ROLLBACK TO migration; RELEASE migration;
PRAGMA legacy_alter_table = OFF;

-- Searches with MATCH, k and distance now work as they were written, and sqlite-vec is no longer needed.
