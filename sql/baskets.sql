-- Vectors for products, from what was bought together. Playlists work the same way.
-- After `make`:  sqlite3 < sql/baskets.sql
.bail on
.load ./vecsim
.mode box

-- An invented shop. Each purchase is for one meal, and takes one of two products for each part of it.
CREATE TABLE meals(meal INTEGER, product TEXT, alternative TEXT);
INSERT INTO meals VALUES
  (0, 'spaghetti', 'penne'), (0, 'tomato sauce', 'pesto'), (0, 'parmesan', 'pecorino'),
  (1, 'cornflakes', 'muesli'), (1, 'cow milk', 'oat milk'), (1, 'bananas', 'berries'),
  (2, 'tortillas', 'taco shells'), (2, 'black beans', 'pinto beans'), (2, 'salsa', 'guacamole'),
  (3, 'rice', 'noodles'), (3, 'tofu', 'prawns'), (3, 'soy sauce', 'teriyaki');

-- The arithmetic stands in for chance, so that every run is the same.
CREATE TABLE purchases AS
WITH baskets(basket) AS (SELECT 0 UNION ALL SELECT basket + 1 FROM baskets LIMIT 2000)
SELECT basket, iif((basket * basket * 7919 + meals.rowid * basket * 31) % 101 % 2, product, alternative) AS product
FROM baskets JOIN meals ON meal = basket % 4;

-- The json tokenizer takes each row as an array of names or numbers, whole and in any order.
CREATE VIEW baskets AS SELECT json_group_array(product) AS products FROM purchases GROUP BY basket;

-- By default, products are close if they keep the same company: one can stand in for the other.
CREATE VIRTUAL TABLE substitutes USING vecsim(product TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO substitutes(substitutes)
SELECT vec_train(products, '{"tokenizer": "json", "dim": 16}') FROM baskets;

-- Tied, they are close if they are each other's company: they are bought together.
CREATE VIRTUAL TABLE complements USING vecsim(product TEXT PRIMARY KEY, count INTEGER, embedding float[]);
INSERT INTO complements(complements)
SELECT vec_train(products, '{"tokenizer": "json", "dim": 16, "tied": true}') FROM baskets;

CREATE VIEW advice AS
SELECT product,
       (SELECT product FROM substitutes(meals.product) LIMIT 1) AS "instead",
       (SELECT product FROM complements(meals.product) LIMIT 1) AS "goes with"
FROM meals;

SELECT * FROM advice;

-- What to offer for a whole basket.
SELECT product AS "add to rice and tofu" FROM complements
WHERE embedding MATCH vec_embed('complements', '["rice", "tofu"]') AND product NOT IN ('rice', 'tofu')
LIMIT 2;
