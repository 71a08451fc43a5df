-- Invented articles and their passages. The dimensions are coffee, tea and travel.
-- The shell takes all this as one input, so if a name is in use, nothing is added to that table.
CREATE TABLE articles(id INTEGER PRIMARY KEY, title TEXT, title_vector BLOB, body_vector BLOB)
; CREATE TABLE chunks(id INTEGER PRIMARY KEY, article REFERENCES articles, text TEXT, embedding BLOB)
; INSERT INTO articles VALUES
  (1, 'Espresso at home',      '[9,0,0]', '[9,1,0]'),
  (2, 'More on espresso',      '[9,0,1]', '[9,1,1]'),
  (3, 'Coffee with a view',    '[9,0,2]', '[1,0,9]'),
  (4, 'A morning in Trieste',  '[1,0,9]', '[8,0,3]'),
  (5, 'Coffee or tea?',        '[6,6,0]', '[6,5,0]'),
  (6, 'The tea road',          '[0,7,5]', '[0,6,7]')
; INSERT INTO chunks(article, text, embedding) VALUES
  (1, 'grinding the beans',    '[9,1,0]'), (1, 'pulling a shot',     '[9,0,0]'),
  (2, 'a finer grind',         '[9,1,1]'), (2, 'pulling a long one', '[9,0,0.5]'),
  (3, 'the mountain railway',  '[0,0,9]'), (4, 'the harbour cafes',  '[8,0,5]'),
  (5, 'caffeine compared',     '[6,5,0]'), (6, 'caravans',           '[0,4,8]');
