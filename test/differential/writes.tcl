# Random writes, as SQL that suits both `real` and `twin`. Many break a constraint.

proc some_vector {} {
    return "(SELECT $::v FROM pool WHERE i = [some_row])"
}

proc some_vectors {} {
    each_vector "(SELECT V FROM pool WHERE i = [some_row])"
}

proc conflict_clause {} {
    one_of "" "" "OR ABORT" "OR IGNORE" "OR IGNORE" "OR REPLACE" "OR REPLACE" "OR FAIL" "OR ROLLBACK"
}

# About half are taken.
proc some_number {} {
    random_below [expr {2 * $::case(rows)}]
}

# Which of these are equal depends on the affinity of the column that stores them.
proc edge_value {} {
    one_of 9007199254740993 9007199254740992 9007199254740992.0 '9007199254740993' \
        9223372036854775807 9223372036854775808.0 4 4.0 '4' {' 4'} '4.0' '4e0' x'34' 0 -0.0
}

# Rows in order of rowid, so that the same one meets a conflict first.
proc some_range {} {
    set first [some_row]
    return "rowid BETWEEN $first AND [expr {$first + [one_of 0 0 3 40 400]}]"
}

proc random_insert {} {
    set i [some_number]
    set key [one_of [key_value $i] [key_value $i] NULL $i.0 '$i' $i.5]
    set shifted "i + [some_number]"
    set columns "id, lang, n, word, any, code, score, [each_vector V]"
    one_of "INSERT [conflict_clause] INTO t VALUES ($key, [row_values [some_number]], [some_vectors])" \
        "INSERT [conflict_clause] INTO t(score, $::v) VALUES (1, [some_vector]), ([one_of 2 NULL], [some_vector])" \
        "INSERT OR REPLACE INTO t(code, score, $::v)
            VALUES ([edge_value], 1, [some_vector]), ([edge_value], 2, [some_vector]),
            ([edge_value], 3, [some_vector])" \
        "INSERT [conflict_clause] INTO t(rowid, score, $::v) VALUES ($i, '4', [some_vector])" \
        "INSERT [conflict_clause] INTO t($columns) SELECT [key_value $shifted], [row_values $shifted],
            [each_vector V] FROM pool WHERE [some_range]"
}

proc random_update {} {
    set change [one_of "$::v = [some_vector]" "$::v = NULL" "([each_vector V]) = ([some_vectors])" \
        "$::v = (SELECT $::v FROM pool WHERE i = t.rowid * 3 % 29)" \
        "id = [key_value [some_number]]" "rowid = [some_number]" "rowid = rowid + 10000, $::v = [some_vector]" \
        "code = [edge_value]" \
        "code = [some_number]" "code = code + 4" "score = nullif(n, 7), lang = 'FR'" "n = '1' || n, word = n"]
    one_of "UPDATE [conflict_clause] t SET $change WHERE [some_range]" \
        "UPDATE [conflict_clause] t SET $change WHERE [some_range]" \
        "UPDATE t SET n = n + 1, $::v = [some_vector] WHERE [any_filter] AND rowid % 5 = 0" \
        "UPDATE t SET word = m.tag FROM keyed m WHERE m.id = t.rowid AND m.amount < 9" \
        "UPDATE t SET $::v = p.$::v FROM pool p WHERE p.i = t.rowid + 1 AND t.[some_range]"
}

proc random_delete {} {
    one_of "DELETE FROM t WHERE [some_range]" "DELETE FROM t WHERE [any_filter] AND rowid % 4 = 1"
}

proc random_write {} {
    random_[one_of insert insert insert update update delete]
}

proc random_transaction_step {} {
    set name [one_of a b]
    one_of BEGIN BEGIN COMMIT ROLLBACK "SAVEPOINT $name" "SAVEPOINT $name" "ROLLBACK TO $name" "RELEASE $name"
}

# Only `real` refuses these, perhaps after it has written other rows.
proc malformed_write {} {
    set bad [one_of {'[1,'} x'' 7 "zeroblob(4 * [lindex $::case($::v) 2] + [one_of 3 4])"]
    one_of "INSERT [conflict_clause] INTO t(score, $::v) VALUES (1, $bad)" \
        "REPLACE INTO t(rowid, score, $::v) VALUES ([some_row], 1, $bad)" \
        "INSERT [conflict_clause] INTO t(score, $::v) SELECT 1, iif(i = 29, $bad, $::v) FROM pool" \
        "UPDATE [conflict_clause] t SET n = 0, $::v = iif(rowid = (SELECT max(rowid) FROM t), $bad, NULL)"
}
