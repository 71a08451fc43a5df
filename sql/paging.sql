-- Paging through the results of a search.
-- After `make`:  sqlite3 < sql/paging.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/articles.sql

CREATE VIRTUAL TABLE chunks_near USING vecsim(content=chunks, embedding float[3]);
.parameter set :query "'[1,0,0]'"

CREATE TEMP TABLE page AS
SELECT id, text, distance FROM chunks_near WHERE embedding MATCH :query ORDER BY distance LIMIT 3;
SELECT id FROM page;  -- 2, 4, 1

-- An application keeps the distance and the id of the last row that it showed. Keep all the digits.
.parameter set :distance "(SELECT max(distance) FROM page)"
.parameter set :id "(SELECT id FROM page ORDER BY distance DESC, id DESC)"

-- Rows at one distance come in order of rowid. Unlike OFFSET, this does not rank the earlier pages
-- again, and no row is repeated or skipped when others come or go in the meantime.
SELECT id, text, distance FROM chunks_near
WHERE embedding MATCH :query AND distance >= :distance AND (distance, id) > (:distance, :id)
ORDER BY distance LIMIT 3;  -- 3, 6, 7
