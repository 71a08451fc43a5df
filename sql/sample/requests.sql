-- Invented support tickets in the same tables as those of tickets.sql, but in whole sentences.
CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[])
; CREATE VIRTUAL TABLE meanings USING vecsim(id INTEGER PRIMARY KEY, embedding float[16])
; CREATE TABLE tickets(id INTEGER PRIMARY KEY, topic TEXT, body TEXT);

WITH kinds(topic, subject, details) AS (VALUES
  ('billing',  'card payment',   '["fee", "invoice", "refund", "charge", "amount", "receipt", "tax", "balance"]'),
  ('delivery', 'late parcel',    '["courier", "address", "box", "tracking", "depot", "driver", "label"]'),
  ('account',  'password reset', '["login", "email", "code", "username", "link", "phone"]'))
INSERT INTO tickets(topic, body)
SELECT topic, printf('Please help with my %s, the %s and the %s', subject, a.value, b.value)
FROM kinds, json_each(details) AS a, json_each(details) AS b WHERE a.key < b.key;

INSERT INTO words(words) SELECT vec_train(body, '{"dim": 16}') FROM tickets;
INSERT INTO meanings SELECT id, vec_embed('words', body) FROM tickets;
