-- A column that filters search after search gets a sketch in the cache.
CREATE VIRTUAL TABLE t USING vecsim(price INTEGER, lang TEXT, v float[2]);
INSERT INTO t SELECT i % 300, 'l' || (i % 200), noise(i, 2) FROM numbers LIMIT 600;
-- Faults start here.
SELECT t.rowid FROM (SELECT i FROM numbers LIMIT 4) CROSS JOIN t
  WHERE v MATCH noise(i, 2) AND price = i AND k = 2;
SELECT rowid FROM t WHERE v MATCH noise(1, 2) AND lang = 'l7' AND k = 2;
SELECT rowid FROM t WHERE v MATCH noise(1, 2) AND price > 1 AND k = 2;
