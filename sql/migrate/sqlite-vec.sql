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
-- Leave the semicolons at the start of lines: they make the shell stop at the first error, as
-- ../alter.sql explains. After an error from a driver, or if a transaction is left open, roll back.
SAVEPOINT migration
; CREATE VIRTUAL TABLE moved USING vecsim(
    id INTEGER PRIMARY KEY, embedding float[3], shop INTEGER PARTITION KEY, price FLOAT, +title TEXT,
    metric=l2
  )
; INSERT INTO moved SELECT * FROM items

; CREATE TEMP TABLE copy_check(
    same_rows CONSTRAINT "every row is copied" CHECK (same_rows),
    same_columns CONSTRAINT "the columns have the same names and order, with the key first" CHECK (same_columns)
  )
; INSERT INTO copy_check VALUES (
    (SELECT count(*) FROM items) = (SELECT count(*) FROM moved),
    (SELECT group_concat(name) FROM pragma_table_info('items')) IS
    (SELECT group_concat(name) FROM pragma_table_info('moved')) COLLATE NOCASE
  )
; DROP TABLE copy_check
; DROP TABLE items
; PRAGMA legacy_alter_table = ON  -- Otherwise a view or trigger that names the table stops the renaming.
; ALTER TABLE moved RENAME TO items
; RELEASE migration
; SAVEPOINT migration;

-- After an error this undoes everything. After success it finds the new savepoint, which is empty.
ROLLBACK TO migration; RELEASE migration;
PRAGMA legacy_alter_table = OFF;

-- Searches with MATCH, k and distance now work as they were written, and sqlite-vec is no longer needed.
