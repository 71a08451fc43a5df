-- Analogies: a is to b as c is to what?
-- After `make`:  sqlite3 < sql/analogy.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/words.sql

SELECT word FROM words('king - man + woman') LIMIT 1;  -- queen

-- Many at once. The quotes let a word hold any characters.
WITH questions(a, b, c) AS (VALUES ('man', 'boy', 'queen'), ('prince', 'boy', 'princess'))
SELECT a, b, c, (SELECT word FROM words(printf('"%w" - "%w" + "%w"', b, a, c)) LIMIT 1) AS word
FROM questions;  -- man|boy|queen|princess, prince|boy|princess|girl
