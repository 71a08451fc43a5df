-- Word vectors made by hand, for the recipes. Trained or imported ones serve in the same way.
CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, embedding float[6]);

-- The dimensions are person, royal, female, young, weather and heat.
INSERT INTO words VALUES
  ('man',    '[1,0,-1,0,0,0]'), ('woman',    '[1,0,1,0,0,0]'),
  ('king',   '[1,1,-1,0,0,0]'), ('queen',    '[1,1,1,0,0,0]'),
  ('boy',    '[1,0,-1,1,0,0]'), ('girl',     '[1,0,1,1,0,0]'),
  ('prince', '[1,1,-1,1,0,0]'), ('princess', '[1,1,1,1,0,0]'),
  ('icy',  '[0,0,0,0,1,-1.5]'), ('cold', '[0,0,0,0,1,-0.9]'), ('cool', '[0,0,0,0,1,-0.4]'),
  ('mild', '[0,0,0,0,1,0]'),
  ('warm', '[0,0,0,0,1,0.4]'), ('hot', '[0,0,0,0,1,0.9]'), ('scorching', '[0,0,0,0,1,1.5]');
