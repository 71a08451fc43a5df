-- What to ask of a model of the dictionary.
CREATE TABLE topics(word TEXT);
INSERT INTO topics VALUES ('ocean'), ('violin'), ('anger'), ('wheat'), ('copper'), ('fever');

CREATE TABLE sums(expression TEXT);
INSERT INTO sums VALUES
  ('king - man + woman'), ('brother - man + woman'), ('feet - foot + tooth'),
  ('larger - large + small'), ('france - french + italian'), ('swim - water + air');

CREATE TABLE questions(question TEXT);
INSERT INTO questions VALUES
  ('a tool for looking at distant planets'),
  ('a big striped cat of the jungle'),
  ('money paid back for a loan'),
  ('an instrumnet for mesuring temprature'),
  ('moltn rock from a volcanoe');
