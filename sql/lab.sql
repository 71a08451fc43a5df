-- A tour of embeddings, from vectors made by hand to vectors learnt from text.
-- After `make`:  sqlite3 < sql/lab.sql
.bail on
.load ./vecsim
.mode box

.print
.print "1. A vector is a list of numbers. Here each film has three: action, comedy and romance."

CREATE VIRTUAL TABLE films USING vecsim(title TEXT PRIMARY KEY, features float[3]);
INSERT INTO films VALUES
  ('Night Pursuit',   '[8,2,1]'),
  ('Backyard Chase',  '[4,1,0.5]'),   -- the same mix, at half the strength
  ('The Last Convoy', '[7,1,3]'),
  ('Mayhem Squad',    '[10,8,3]'),    -- a lot of everything
  ('Wrong Wedding',   '[1,9,6]'),
  ('Paper Boats',     '[1,2,9]');

SELECT title, vec_to_json(features) AS features FROM films;

.print
.print "2. Which film is most like Night Pursuit? Three measures pick three winners:"
.print "   distance wants the nearest point, dot likes size too, and cosine sees only direction."

WITH measured AS (
  SELECT other.title,
         vec_l2(other.features, liked.features)     AS l2,
         vec_dot(other.features, liked.features)    AS dot,
         vec_cosine(other.features, liked.features) AS cosine
  FROM films AS liked JOIN films AS other ON other.title <> liked.title
  WHERE liked.title = 'Night Pursuit'
)
SELECT title, round(l2, 2) AS l2, round(dot, 2) AS dot, round(cosine, 3) AS cosine,
       CASE WHEN l2     = min(l2)     OVER () THEN 'distance'
            WHEN dot    = max(dot)    OVER () THEN 'dot'
            WHEN cosine = max(cosine) OVER () THEN 'cosine'
            ELSE '' END AS "wins by"
FROM measured ORDER BY cosine DESC;

.print
.print "3. A recommender: a taste is the mean of the films seen, weighted by their stars."

CREATE TABLE ratings(title TEXT, stars INTEGER);
INSERT INTO ratings VALUES ('Paper Boats', 5), ('Backyard Chase', 1);

SELECT title AS "watch next", round(similarity, 3) AS similarity
FROM films
WHERE features MATCH (SELECT vec_avg(features, stars) FROM ratings JOIN films USING (title))
  AND title NOT IN (SELECT title FROM ratings)
LIMIT 3;

.print
.print "4. Nobody types vectors for words: training nudges them. Seeing tea near coffee, it guesses"
.print "   sigmoid(tea . coffee) where the truth is 1, and moves each by rate x error of the other."

WITH start(tea, coffee, rate) AS (VALUES ('[0.5,0]', '[0,0.5]', 0.2)),
guessed AS (SELECT *, 1 / (1 + exp(-vec_dot(tea, coffee))) AS guess FROM start),
moments(moment, tea, coffee) AS (
  SELECT 'before', tea, coffee FROM start
  UNION ALL
  SELECT 'after', vec_add(tea, vec_scale(coffee, rate * (1 - guess))),
                  vec_add(coffee, vec_scale(tea, rate * (1 - guess))) FROM guessed
)
SELECT moment, vec_to_json(tea, 2) AS tea, vec_to_json(coffee, 2) AS coffee,
       round(vec_cosine(tea, coffee), 3) AS cosine
FROM moments;

.print
.print "5. Thousands of nudges, over twelve sentences about drinks and travel."

CREATE TABLE sentences(body TEXT);
INSERT INTO sentences VALUES
  ('I drink hot tea from a big cup.'),
  ('She drinks hot coffee from a small cup.'),
  ('He stirs milk and sugar into his tea.'),
  ('We stir sugar and milk into our coffee.'),
  ('The cafe pours fresh tea with milk.'),
  ('The cafe pours strong coffee with sugar.'),
  ('The train leaves the station at noon.'),
  ('The bus leaves the station at night.'),
  ('I bought a ticket for the early train.'),
  ('She bought a ticket for the late bus.'),
  ('Passengers ride the bus to the city.'),
  ('Passengers ride the train to the coast.');

-- With no epochs, the vectors are as they start: random.
CREATE VIRTUAL TABLE untrained USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO untrained(untrained) SELECT vec_train(body, '{"epochs": 0}') FROM sentences;

CREATE VIRTUAL TABLE trained USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO trained(trained) SELECT vec_train(body) FROM sentences;

-- The classroom form is the nudge above and nothing more: one table of vectors, each word pulled
-- towards the rest of its sentence and pushed from one word outside it.
CREATE VIRTUAL TABLE classroom USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO classroom(classroom) SELECT vec_train(body, '{
  "tied": true, "window": 0, "negative": 1, "epochs": 300,
  "stopwords": ["a", "and", "at", "for", "from", "he", "his", "I", "into", "is", "of", "or", "our",
                "she", "the", "to", "we", "with"]
}') FROM sentences;

CREATE VIEW cosines AS
WITH pairs(a, b) AS (VALUES ('tea', 'coffee'), ('train', 'bus'), ('tea', 'train'))
SELECT a, b,
       round(vec_cosine(vec_lookup('untrained', a), vec_lookup('untrained', b)), 2) AS "random start",
       round(vec_cosine(vec_lookup('trained', a),   vec_lookup('trained', b)), 2)   AS trained,
       round(vec_cosine(vec_lookup('classroom', a), vec_lookup('classroom', b)), 2) AS "classroom form"
FROM pairs;

SELECT * FROM cosines;

.print
.print "6. The same in slow motion: sixty passes, each of which trains on from the one before."
.print "   At first all the words drift the same way, and then the two topics come apart."

CREATE TABLE history AS
WITH RECURSIVE passes(epoch, model) AS (
  SELECT 1, (SELECT vec_train(body, '{"epochs": 1, "resumable": true}') FROM sentences)
  UNION ALL
  SELECT epoch + 1, (SELECT vec_train(body, '{"epochs": 1}', model) FROM sentences) FROM passes WHERE epoch < 60
)
SELECT epoch, word, embedding FROM passes, vec_words(model) WHERE word IN ('tea', 'coffee', 'train');

CREATE VIEW learning AS
SELECT epoch, round(vec_cosine(tea.embedding, coffee.embedding), 2) AS "tea and coffee",
       round(vec_cosine(tea.embedding, train.embedding), 2) AS "tea and train"
FROM history AS tea JOIN history AS coffee USING (epoch) JOIN history AS train USING (epoch)
WHERE tea.word = 'tea' AND coffee.word = 'coffee' AND train.word = 'train';

SELECT * FROM learning WHERE epoch IN (1, 3, 10, 20, 40, 60) ORDER BY epoch;

.print
.print "7. The trained table answers questions. Nothing told it what a drink is."

SELECT word AS "near tea", round(similarity, 2) AS similarity FROM trained('tea') LIMIT 4;
SELECT word AS "near train", round(similarity, 2) AS similarity FROM trained('train') LIMIT 4;

.print
.print "8. A walk from tea to train. Each step takes the nearest word that is clearly closer to the goal."

-- It keeps to the words of the classroom table, which has no stop words.
CREATE VIEW walk AS
WITH RECURSIVE steps(step, here) AS (
  SELECT 0, 'tea'
  UNION ALL
  SELECT step + 1, (
    SELECT word FROM trained
    WHERE word MATCH here AND word IN (SELECT word FROM classroom)
      AND vec_cosine(embedding, vec_lookup('trained', 'train')) >
          min(vec_cosine(vec_lookup('trained', here), vec_lookup('trained', 'train')) + 0.2, 0.999)
    LIMIT 1)
  FROM steps WHERE here <> 'train'
)
SELECT step, here AS word, round(vec_cosine(vec_lookup('trained', here), vec_lookup('trained', 'train')), 2) AS "like train"
FROM steps;

SELECT * FROM walk;

.print
.print "9. A direction has a meaning too. From bus to coffee is the way from travel to drink,"
.print "   and other words can be measured along it."

CREATE VIEW thirst AS
WITH way(direction) AS (SELECT vec_sub(vec_lookup('trained', 'coffee'), vec_lookup('trained', 'bus')))
SELECT word, round(vec_cosine(embedding, direction), 2) AS "towards drink" FROM trained, way
WHERE word IN ('milk', 'cup', 'cafe', 'ticket', 'station', 'passengers');

SELECT * FROM thirst ORDER BY 2 DESC;

.print
.print "10. An analogy is a direction, applied: king - man + woman. Learning that takes millions of"
.print "    words, so these vectors are made by hand: person, royal, female, young, weather, heat."

.read sql/sample/words.sql

CREATE VIEW analogy AS
SELECT word, vec_to_json(embedding, 2) AS vector, round(similarity, 2) AS similarity
FROM words('king - man + woman') LIMIT 3;

SELECT * FROM analogy;

.print
.print "11. Pictures of the words before and after training. Open them in a browser."

-- Each word is coloured by the kind of sentence that has it.
CREATE TABLE kinds AS
SELECT token AS word,
       CASE WHEN max(sentences.rowid) <= 6 THEN 'drinks' WHEN min(sentences.rowid) > 6 THEN 'travel' ELSE 'both' END AS kind
FROM sentences, vec_tokens(body) GROUP BY token;

WITH maps(file, points) AS (
  SELECT 'build/lab-before.html', vec_project(word, embedding, '{"method": "pca", "metric": "cosine"}') FROM untrained
  UNION ALL
  SELECT 'build/lab-after.html', vec_project(word, embedding, '{"method": "pca", "metric": "cosine"}') FROM trained
)
SELECT file, writefile(file, vec_plot(x, y, word, kind)) AS bytes
FROM maps, vec_points(points) JOIN kinds ON word = key GROUP BY file ORDER BY file DESC;
