-- Renaming the shadow tables takes SQLite's parser some 18,000 allocations, which are left out.
-- Only: vecsim's malloc, I/O, full disk, interrupt
CREATE VIRTUAL TABLE t USING vecsim(v float[4]);
INSERT INTO t SELECT noise(i, 4) FROM numbers LIMIT 5;
-- Faults start here.
ALTER TABLE t RENAME TO u;
