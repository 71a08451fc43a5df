# Random queries, each as a pair: the SQL for `real`, and the SQL for `twin`.
#
# Most are one text, in which NEAR, DISTANCE, SIMILARITY and NEAREST_FIRST stand for what differs.
# ::v names the vector column that the present step uses.

proc some_row {} {
    random_below $::case(rows)
}

# A vector that has a direction.
proc some_query {} {
    set i [some_row]
    set floats ${::v}_floats
    lassign [real eval "SELECT i, quote($floats) FROM pool ORDER BY vec_norm($floats) = 0, i < $i, i LIMIT 1"] i blob
    if {[lindex $::case($::v) 0] in {int8 bit}} {
        return [one_of vec_to_json($blob) "(SELECT ${::v}_query FROM pool WHERE i = $i)"]
    }
    one_of $blob vec_to_json($blob) "(SELECT vec_scale($blob, -0.75))"
}

proc some_value {column} {
    if {[chance 0.03]} {return NULL}
    set i [random_below 30]
    switch $column {
        id {key_value [some_row]}
        rowid - code {one_of [some_row] [some_row].0 '[some_row]'}
        lang {one_of 'en' 'EN' 'de' 'Fr' 'zz'}
        n {one_of [random_below 200] '$i' $i.5 'text'}
        word {one_of 'w$i' 'W$i' "'w$i '" $i '$i'}
        any {one_of $i '$i' $i.5 x'07'}
        score {one_of $i $i.25 '$i'}
    }
}

proc some_list {column} {
    join [lmap _ [lrepeat [one_of 2 3 40 300] {}] {some_value $column}] ", "
}

# A condition that `k` promises to apply before its cut.
proc promised_filter {} {
    set column [one_of id rowid lang lang n n word any code score]
    set value [some_value $column]
    set collate [one_of "" "" "" "COLLATE NOCASE" "COLLATE BINARY" "COLLATE RTRIM"]
    if {$column in {id rowid code} && [chance 0.8]} {
        return [one_of "t.$column [one_of < >= <>] $value" "t.$column IN ([some_list $column])"]
    }
    if {$column in {id rowid code}} {return [one_of "t.$column = $value" "t.$column IN (coalesce($value, NULL))"]}
    switch [random_below 8] {
        0 {return "t.$column [one_of {IS NULL} {IS NOT NULL} NOTNULL]"}
        1 {return "t.$column IN ([some_list $column])"}
        2 {return "t.$column IN (SELECT $column FROM t WHERE rowid % [one_of 7 200] = 3)"}
        3 {return "t.$column [one_of <> {IS NOT}] $value"}
        4 {return "t.$column BETWEEN $value AND [some_value $column]"}
        5 {return "$value $collate [one_of = < >=] t.$column"}
        default {return "t.$column [one_of = = IS < <= > >=] $value $collate"}
    }
}

proc any_filter {} {
    set column [one_of lang n word any score]
    set other [one_of id tag amount]
    switch [random_below 17] {
        0 {return "([any_filter] OR [any_filter])"}
        1 {return "(t.rowid = [some_row] OR t.lang = 'fr' OR t.code = [some_row])"}
        2 {return "NOT ([promised_filter])"}
        3 {return "t.$column [one_of LIKE GLOB] [one_of 'w1%' 'W2%' 'e*' '1%' '%3']"}
        4 {return "(t.lang, t.n) IN ([one_of {VALUES ('de', 14), ('en', 7)} {SELECT 'en', amount FROM heap}])"}
        5 {return "t.$column [one_of IN {NOT IN}] (SELECT $other FROM heap)"}
        6 {return "t.$column [one_of = < >= <> IS] (SELECT $other FROM tiny ORDER BY rowid DESC)"}
        7 {return "t.$column <> [some_value $column] COLLATE [one_of NOCASE BINARY RTRIM]"}
        8 {return "t.$column [one_of = < >] CAST([random_below 30] AS [one_of INTEGER REAL TEXT])"}
        9 {return "(t.n, t.score) [one_of < >=] ([random_below 200], 9)"}
        10 {return "(t.id, t.lang) IN (SELECT id, 'en' FROM heap)"}
        11 {return "t.[one_of id lang] = CAST([random_below 30] AS INTEGER)"}
        default {promised_filter}
    }
}

proc filters {kind} {
    join [lmap _ [lrepeat [one_of 0 1 1 1 2 3] {}] {string cat " AND " [$kind]}] ""
}

proc some_limit {} {
    one_of "" "LIMIT 1" "LIMIT 10" "LIMIT 10" "LIMIT 150" "LIMIT 5 OFFSET [random_below 400]"
}

# The twin's distance and similarity. Between vectors of 0 and 1, Hamming's is the L1 distance.
proc measures {vector query} {
    set metric [string map {hamming l1} [lindex $::case($::v) 1]]
    set measure vec_${metric}($vector,\ $query)
    dict get [dict create cosine [list "(1 - $measure)" $measure] l2 [list $measure "(-$measure)"] \
        l1 [list $measure "(-$measure)"] dot [list "(-$measure)" $measure]] $metric
}

proc both_forms {sql query} {
    lassign [measures t.$::v $query] distance similarity
    set order [one_of "" "" "ORDER BY t.distance" "ORDER BY t.distance, t.rowid"]
    list [string map [list NEAREST_FIRST $order NEAR "t.$::v MATCH $query" DISTANCE t.distance \
        SIMILARITY t.similarity] $sql] \
        [string map [list NEAREST_FIRST "ORDER BY $distance, t.rowid" NEAR "$distance IS NOT NULL" \
            DISTANCE $distance SIMILARITY $similarity] $sql]
}

proc real_form {sql query} {
    lindex [both_forms $sql $query] 0
}

proc twin_form {sql query} {
    lindex [both_forms $sql $query] 1
}

proc plain_query {} {
    set order [one_of NEAREST_FIRST NEAREST_FIRST NEAREST_FIRST "ORDER BY SIMILARITY DESC, t.rowid" \
        "ORDER BY DISTANCE DESC, t.rowid" "ORDER BY DISTANCE, t.rowid DESC" "ORDER BY t.n, DISTANCE, t.rowid"]
    both_forms "SELECT t.rowid, t.id, t.word, DISTANCE, SIMILARITY FROM t
        WHERE NEAR [filters any_filter] $order [some_limit]" [some_query]
}

# The bounds are the measures of real rows, so the ends matter.
proc radius_query {} {
    set query [some_query]
    set measure [one_of DISTANCE SIMILARITY]
    set bounds [lmap _ [lrepeat [one_of 1 1 2] {}] {
        set row "SELECT ${::v}_floats AS $::v FROM pool WHERE i = [some_row]"
        set bound [twin_form "SELECT $measure FROM ($row) t" [string map {_query _floats} $query]]
        string cat "AND $measure [one_of < <= > >= =] ($bound)"
    }]
    both_forms "SELECT t.rowid, DISTANCE FROM t WHERE NEAR [join $bounds] [filters any_filter]
        NEAREST_FIRST [some_limit]" $query
}

proc k_query {} {
    set k [one_of 0 1 3 10 10 100 5000]
    set head "SELECT t.rowid, t.lang, DISTANCE FROM t WHERE NEAR [filters promised_filter]"
    set query [some_query]
    list [real_form "$head AND k = $k NEAREST_FIRST" $query] [twin_form "$head NEAREST_FIRST LIMIT $k" $query]
}

# A key names a vector of the first column.
proc key_query {} {
    set ::v [lindex $::case(vectors) 0]
    set i [expr {[some_row] + 1}]
    set key [expr {$::case(key) eq "INTEGER" ? "rowid" : "id"}]
    set value [key_value $i]
    set rest "[filters any_filter] NEAREST_FIRST [some_limit]"
    set query "(SELECT $::v FROM t WHERE $key = $value)"
    list [real_form "SELECT t.rowid, DISTANCE FROM t WHERE t.$key MATCH $value $rest" $query] \
        [twin_form "SELECT t.rowid, DISTANCE FROM t WHERE NEAR AND t.$key IS NOT $value $rest" $query]
}

# A table with its alias, and the clause that joins it.
proc split_join {join} {
    lrange [regexp -inline {^(\w+ m) (.*)} $join] 1 end
}

proc some_join {} {
    one_of "keyed m ON m.id = t.[one_of rowid n code any]" "heap m USING (id)" "tiny m USING (id)" \
        "[one_of heap tiny] m ON t.[one_of n word any lang score] = m.[one_of id tag amount]" \
        "tiny m ON t.[one_of n word any] [one_of < >= <>] m.[one_of tag amount]" \
        "heap m ON t.n = m.amount AND t.word = m.tag" "tiny m ON (t.n = m.amount OR t.id = m.id)"
}

# CROSS JOIN and LEFT JOIN fix the order of the loops, so with t second they need an ORDER BY.
proc join_query {} {
    lassign [split_join [some_join]] other on
    set where "WHERE NEAR [filters any_filter]"
    set sorted "ORDER BY DISTANCE, t.rowid"
    set tail [one_of "t JOIN $other $on $where NEAREST_FIRST" "$other JOIN t $on $where NEAREST_FIRST" \
        "t [one_of CROSS LEFT] JOIN $other $on $where NEAREST_FIRST" "$other CROSS JOIN t $on $where $sorted"]
    both_forms "SELECT t.rowid, DISTANCE, m.rowid IS NULL FROM $tail [some_limit]" [some_query]
}

proc left_join_query {} {
    lassign [split_join [some_join]] other on
    if {$on eq "USING (id)"} {set on "ON t.id = m.id"}
    both_forms "SELECT m.rowid, t.rowid, DISTANCE FROM $other LEFT JOIN t $on AND NEAR [filters any_filter]
        ORDER BY 1, 3, 2" [some_query]
}

# A join on the key picks among the k nearest.
proc k_join_query {} {
    set by_key [expr {$::case(key) eq "INTEGER" ? "keyed m ON m.id = t.rowid" : "heap m ON m.id = t.id"}]
    lassign [split_join $by_key] other on
    set k [one_of 3 60 400]
    set query [some_query]
    set near "NEAR AND t.score > [random_below 20]"
    set nearest [twin_form "SELECT rowid, id FROM t WHERE $near NEAREST_FIRST LIMIT $k" $query]
    set head "SELECT m.rowid, t.rowid FROM $other JOIN"
    list [real_form "$head t $on AND $near AND k = $k ORDER BY 1" $query] \
        "$head ($nearest) t $on ORDER BY 1"
}

# The query comes from another table's column. The twin ranks with a window, since SQLite 3.40
# cannot sort a subquery by an outer column.
proc per_row_query {} {
    set k [one_of 1 4]
    set some "q.i % [expr {$::case(rows) / 4}] = [random_below 7] AND vec_norm(q.${::v}_floats) > 0"
    set queries "(SELECT * FROM pool q WHERE $some LIMIT 9) q"
    set where "NEAR [one_of {} {AND t.n > q.i % 150} {AND t.rowid <> q.i} {AND t.n = q.i % 200}]"
    if {[chance 0.5]} {
        append where [filters promised_filter]
        set real "SELECT q.i, t.rowid FROM [one_of "$queries, t" "t, $queries"] WHERE $where AND k = $k
            ORDER BY 1, DISTANCE, 2"
    } else {
        append where [filters any_filter]
        set real "SELECT q.i, value FROM $queries, json_each((SELECT json_group_array(rowid)
            FROM (SELECT t.rowid FROM t WHERE $where NEAREST_FIRST LIMIT $k))) ORDER BY 1, key"
    }
    set twin "SELECT i, found FROM (SELECT q.i, t.rowid AS found,
        row_number() OVER (PARTITION BY q.i NEAREST_FIRST) AS rank FROM $queries, t WHERE $where)
        WHERE rank <= $k ORDER BY i, rank"
    list [real_form $real q.${::v}_query] [twin_form $twin q.${::v}_query]
}

proc nested_query {} {
    set search "SELECT t.rowid AS found, t.n, DISTANCE AS d FROM t WHERE NEAR [filters any_filter]"
    set top "$search NEAREST_FIRST LIMIT [one_of 5 70]"
    set hint [one_of "" MATERIALIZED "NOT MATERIALIZED"]
    both_forms [one_of "WITH c AS $hint ($top) SELECT * FROM c WHERE n > 90 ORDER BY d, found" \
        "WITH c AS $hint ($search) SELECT found, tag FROM keyed JOIN c ON id = found ORDER BY d, found LIMIT 9" \
        "WITH c AS $hint ($top) SELECT a.found, b.found FROM c a JOIN c b ON a.n = b.n ORDER BY 1, 2" \
        "SELECT id FROM keyed WHERE id IN (SELECT found FROM ($top)) ORDER BY id" \
        "SELECT m.rowid, (SELECT DISTANCE FROM t WHERE NEAR AND t.rowid = m.amount) FROM heap m ORDER BY 1" \
        "SELECT m.rowid FROM heap m WHERE EXISTS ($search AND t.n = m.amount) ORDER BY 1" \
        "SELECT n, count(*), min(d) FROM ($search) GROUP BY n" \
        "SELECT * FROM ($top) UNION ALL SELECT * FROM ($top) ORDER BY 3, 1" \
        "SELECT t.rowid, u.rowid FROM t u JOIN t ON u.code = t.n WHERE NEAR NEAREST_FIRST LIMIT 30"] [some_query]
}

proc unranked_query {} {
    lassign [split_join [some_join]] other on
    set all "SELECT t.rowid, id, lang, n, word, any, code, score, [each_vector vec_to_json(V)] FROM t"
    lrepeat 2 [one_of "$all WHERE 1 [filters any_filter] ORDER BY t.rowid [one_of ASC DESC]" \
        "SELECT t.code FROM t WHERE 1 [filters any_filter] ORDER BY t.code [one_of ASC DESC] [some_limit]" \
        "SELECT lower(lang), count(*) FROM t WHERE 1 [filters any_filter] GROUP BY lang" \
        "SELECT m.rowid, t.rowid FROM $other [one_of {} LEFT CROSS] JOIN t $on WHERE 1 [filters any_filter]
            ORDER BY 1, 2"]
}

proc random_query {} {
    [one_of plain plain radius k k key join join left_join k_join per_row nested unranked]_query
}
