-- Answers the tables topics, sums and questions from the vectors.
.print
.print "13. Neighbours:  SELECT word FROM words(:word) LIMIT 5"

SELECT topic.word,
       (SELECT group_concat(word, ', ') FROM (SELECT word FROM words(topic.word) LIMIT 5)) AS nearest
FROM topics AS topic;

.print
.print "14. Analogies and sums:  SELECT word FROM words('king - man + woman') LIMIT 4"

SELECT expression,
       (SELECT group_concat(word, ', ') FROM (SELECT word FROM words(expression) LIMIT 4)) AS nearest
FROM sums;

.print
.print "15. Search by meaning:  SELECT id FROM meanings WHERE embedding MATCH vec_embed('terms', :question)"

SELECT question, round(vec_cosine(vec_lookup('meanings', id), query), 2) AS similarity,
       substr(trim(body), 1, 60) AS found
FROM (SELECT rowid AS place, question, vec_embed('terms', question) AS query FROM questions)
CROSS JOIN docs ON id IN (SELECT id FROM meanings WHERE embedding MATCH query LIMIT 3)
ORDER BY place, vec_cosine(vec_lookup('meanings', id), query) DESC;
