-- Keeping a vecsim table in step with an ordinary one, by triggers.
-- After `make`:  sqlite3 < sql/sync.sql
.bail on
.load ./vecsim
.mode box
.read sql/sample/words.sql

-- With the semicolons in front, the shell takes all this as one input, and gives it up if a name is in
-- use. So tables of your own with these names are left alone.
CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT)
; CREATE VIRTUAL TABLE meanings USING vecsim(id INTEGER PRIMARY KEY, embedding float[6])

-- A row that REPLACE removes fires no trigger by default, so these clear its place themselves.
; CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
    DELETE FROM meanings WHERE id = new.id;
    INSERT INTO meanings VALUES (new.id, vec_embed('words', new.body));
  END
; CREATE TRIGGER note_changed AFTER UPDATE OF id, body ON notes BEGIN
    DELETE FROM meanings WHERE id IN (old.id, new.id);
    INSERT INTO meanings VALUES (new.id, vec_embed('words', new.body));
  END
; CREATE TRIGGER note_removed AFTER DELETE ON notes BEGIN
    DELETE FROM meanings WHERE id = old.id;
  END

; INSERT INTO notes VALUES (1, 'a cold day'), (2, 'the king'), (3, 'hot tea')
; INSERT INTO notes VALUES (2, 'a warm day') ON CONFLICT DO UPDATE SET body = excluded.body
; DELETE FROM notes WHERE id = 3;

SELECT id, body FROM meanings LEFT JOIN notes USING (id)
WHERE embedding MATCH vec_lookup('words', 'hot');  -- 2|a warm day, 1|a cold day
