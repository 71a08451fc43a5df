-- What to ask of a model of the dictionary.
CREATE TABLE topics(word TEXT);
INSERT INTO topics VALUES ('ocean'), ('violin'), ('anger'), ('wheat'), ('copper'), ('fever');

CREATE TABLE sums(expression TEXT);
INSERT INTO sums VALUES
  ('king - man + woman'), ('brother - man + woman'), ('feet - foot + tooth'),
  ('larger - large + small'), ('france - french + italian'), ('swim - water + air');

CREATE TABLE questions(question TEXT);
INSERT INTO questions VALUES
  ('an instrument for viewing distant stars'),
  ('a disease spread by mosquitoes'),
  ('money paid back for a loan'),
  ('an instrumnet for mesuring temprature'),
  ('moltn rock from a volcanoe');
