-- Loading word vectors from ml5's JSON: {"vectors": {"word": [...], ...}}.
-- After `make`:  sqlite3 < sql/ml5.sql
.bail on
.load ./vecsim
.mode box

CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, embedding float[3]);

-- For a file, put CAST(readfile('wordvecs.json') AS TEXT) in place of the text.
INSERT INTO words
SELECT key, value FROM json_each(
  '{"vectors": {"red": [0.9, 0.1, 0.1], "pink": [1, 0.7, 0.7], "blue": [0.1, 0.2, 0.9]}}', '$.vectors'
);

SELECT word FROM words('red');  -- pink, blue
