-- Adding, dropping and renaming columns. SQLite cannot alter a virtual table, so copy it to a new one.
-- After `make`:  sqlite3 < sql/alter.sql
--
-- The shell goes on after an error, and would drop the table although its copy had failed. But it runs
-- nothing until a line ends in a semicolon, and gives up all that it has gathered at a statement that
-- names a missing table. So the semicolons stand at the start of lines, and before each step that
-- cannot be undone, a statement names a table that exists only if all is well. A driver stops at any error.
-- After an error from a driver, or if a transaction is left open, roll back.
.bail on
.load ./vecsim
.mode box

CREATE VIRTUAL TABLE items USING vecsim(name TEXT PRIMARY KEY, note TEXT, cost REAL, embedding float[2])
; INSERT INTO items(rowid, name, note, cost, embedding)
  VALUES (3, 'tea', 'hot', 2.5, '[9,1]'), (8, 'juice', 'cold', 3.5, '[1,9]')

-- Copy from here, and put in your own names. This drops note, renames cost to price, and adds stock.
-- Declare the table's options again too, such as its metric.
; SAVEPOINT alteration
; CREATE VIRTUAL TABLE altered USING vecsim(
    name TEXT PRIMARY KEY, price REAL, stock INTEGER, embedding float[2]
  )
; CREATE TEMP TABLE new_table_made(unused)
; INSERT INTO altered(rowid, name, price, stock, embedding) SELECT rowid, name, cost, 0, embedding FROM items;

-- This makes whole_copy only if the copy is whole: json_extract fails on any path but '$'.
DROP TABLE temp.new_table_made
; CREATE TEMP TABLE whole_copy AS SELECT json_extract('{}', CASE
    WHEN EXISTS (SELECT 1 FROM items WHERE rowid NOT IN (SELECT rowid FROM altered))
      THEN 'not every row was copied with its rowid'
    ELSE '$' END)
; SELECT * FROM temp.whole_copy LIMIT 0
; DROP TABLE items
; PRAGMA legacy_alter_table = ON  -- Otherwise a view or trigger that names the table stops the renaming.
; ALTER TABLE altered RENAME TO items
; DROP TABLE temp.whole_copy
; SELECT * FROM items LIMIT 0
; RELEASE alteration
; SAVEPOINT alteration;

-- After an error this undoes everything. After success it finds the new savepoint, which is empty.
ROLLBACK TO alteration; RELEASE alteration;
PRAGMA legacy_alter_table = OFF;
-- Copy to here.

SELECT rowid, name, price, stock FROM items;  -- 3|tea|2.5|0, 8|juice|3.5|0
