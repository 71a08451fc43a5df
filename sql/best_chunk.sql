-- The nearest documents, each with its best chunk.
-- After `make`:  sqlite3 < sql/best_chunk.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/articles.sql

CREATE INDEX chunks_by_article ON chunks(article);
CREATE VIRTUAL TABLE chunks_near USING vecsim(content=chunks, embedding float[3]);
.parameter set :query "'[1,0,0]'"

-- Chunks come nearest first, and each is kept only if it is the best of its article. So the search
-- goes on until it has three articles, however many chunks each of them has.
SELECT article, text, distance FROM chunks_near AS found
WHERE embedding MATCH :query AND id = (
  SELECT id FROM chunks WHERE article = found.article
  ORDER BY vec_cosine(embedding, :query) DESC, id LIMIT 1)
ORDER BY distance LIMIT 3;  -- 1|pulling a shot, 2|pulling a long one, 4|the harbour cafes
