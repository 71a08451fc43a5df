-- Draws frequent words in build/map.html, coloured by cluster. The commonest 1% say little.
.print
.print "16. A map:  SELECT vec_project(word, embedding, '{\"metric\": \"cosine\"}') FROM words, drawn by vec_plot"

SELECT writefile('build/map.html', vec_plot(x, y, key, cluster)) AS bytes,
       count(*) AS words, 'build/map.html' AS "open in a browser"
FROM vec_points((
  SELECT vec_project(word, embedding, '{"metric": "cosine", "clusters": 24}')
  FROM (SELECT word, embedding FROM words ORDER BY count DESC
        LIMIT 10000 OFFSET (SELECT count(*) / 100 FROM words))
));
