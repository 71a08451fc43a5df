-- Invented support tickets on three topics, with vectors for their words and for each ticket.
-- The shell takes these three as one input, so if a name is in use, there are no tickets to learn from.
CREATE VIRTUAL TABLE words USING vecsim(word TEXT PRIMARY KEY, count INTEGER, embedding float[])
; CREATE VIRTUAL TABLE meanings USING vecsim(id INTEGER PRIMARY KEY, embedding float[])
; CREATE TABLE tickets(id INTEGER PRIMARY KEY, topic TEXT, body TEXT);

WITH phrases(topic, subject, complaint) AS (VALUES
  ('billing',  'invoice',      'charged twice'),  ('billing',  'payment',  'needs refund'),
  ('billing',  'subscription', 'wrong amount'),   ('billing',  'card',     'extra fee'),
  ('delivery', 'parcel',       'arrived broken'), ('delivery', 'package',  'still missing'),
  ('delivery', 'shipment',     'running late'),   ('delivery', 'box',      'left outside'),
  ('account',  'password',     'reset fails'),    ('account',  'login',    'locked out'),
  ('account',  'username',     'not recognised'), ('account',  'passcode', 'keeps expiring'))
INSERT INTO tickets(topic, body)
SELECT topic, a.subject || ' ' || b.complaint FROM phrases a JOIN phrases b USING (topic) ORDER BY 1, 2;

INSERT INTO words(words) SELECT vec_train(body, '{"task": "search"}') FROM tickets;
INSERT INTO meanings SELECT id, vec_embed('words', body) FROM tickets;
