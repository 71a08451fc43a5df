-- Analogies: a is to b as c is to what?
-- After `make`:  sqlite3 < sql/analogy.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/words.sql

SELECT word FROM words('king - man + woman') LIMIT 1;

-- Many at once. The quotes let a word hold any characters.
WITH questions(a, b, c) AS (VALUES ('man', 'boy', 'queen'), ('prince', 'boy', 'princess'))
SELECT a, b, c, word FROM questions, words(printf('"%w" - "%w" + "%w"', b, a, c)) WHERE k = 1;
