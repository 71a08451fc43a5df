-- Invented text from two periods. A mouse is a pet in the first, and sits on a desk in the second.
CREATE TABLE texts(period TEXT, body TEXT);

WITH kinds(nouns, verbs, places) AS (VALUES
  ('["cat","dog","rabbit","hamster"]',          '["sleeps","eats","hides","runs"]',    '["basket","garden","cage"]'),
  ('["keyboard","screen","printer","modem"]',   '["clicks","boots","crashes","beeps"]', '["desk","office","lab"]'),
  ('["tea","coffee","cocoa","soup"]',           '["steams","cools","brews","spills"]', '["cup","pot","mug"]'),
  ('["train","bus","tram","ferry"]',            '["leaves","arrives","waits","stops"]', '["station","harbour","town"]'),
  ('["rain","snow","fog","hail"]',              '["falls","clears","drifts","lingers"]', '["hills","valley","coast"]')),
periods(period, neighbour) AS (VALUES ('then', '"cat"'), ('now', '"keyboard"'))
INSERT INTO texts
SELECT period, noun.value || ' ' || verb.value || ' ' || place.value
FROM periods, kinds, json_each(replace(nouns, neighbour, neighbour || ',"mouse"')) AS noun,
     json_each(verbs) AS verb, json_each(places) AS place;
