# Random statements in sqlite-vec's dialect, for one table t. They are all ones that sqlite-vec
# answers, and whose answers do not depend on the order of ties.
namespace eval random {}

proc random::chance {probability} {
    expr {rand() < $probability}
}

proc random::text {} {
    random_choice {'' 'a' 'b' 'it''s' 'é日本' 'twelve_bytes' 'thirteen_byte' {'a text that is much longer'}}
}

proc random::value {kind} {
    switch $kind {
        text {text}
        boolean {random_below 2}
        integer {random_choice {-3 0 1 2 5000000000}}
        float {random_choice {-1.5 0.0 0.25 2.0 1e20}}
        blob {random_choice {x'' x'00ff' NULL}}
        shelf {random_choice {1 2 3 NULL}}
        owner {random_choice {'ann' 'bo' '7'}}
    }
}

proc random::floats {dim} {
    set numbers [lmap number [random_floats $dim] {format %.7f $number}]
    switch [random_below 4] {
        0 {return x'[binary encode hex [pack $numbers]]'}
        1 {return '\[[regsub -all {0\.} $numbers .]\]'}
        2 {return "vec_f32('\[[join $numbers {, }]\]')"}
        3 {return '\[[join $numbers ,]\]'}
    }
}

proc random::vector {type dim} {
    set bytes [lmap _ [range $dim] {expr {[random_below 256] - 128}}]
    switch $type/[random_below 2] {
        int8/0 {return vec_int8('\[[join $bytes ,]\]')}
        int8/1 {return "vec_quantize_int8([floats $dim], 'unit')"}
        bit/0 {return vec_bit(x'[binary encode hex [binary format c[expr {$dim / 8}] $bytes]]')}
        bit/1 {return vec_quantize_binary([floats $dim])}
        default {floats $dim}
    }
}

# Chooses the table's columns, and returns the statement that creates it.
proc random::table {} {
    variable key [random_choice {rowid id name}]
    variable vectors {}
    variable scalars {}
    variable keys {}
    variable serial 0
    set columns [dict get {rowid {} id {{id integer primary key}} name {{name TEXT PRIMARY KEY}}} $key]
    foreach name [lrange {v w} 0 [random_below 2]] {
        set type [random_choice {float float int8 bit}]
        set dim [random_choice [expr {$type eq "bit" ? "16 72" : "3 8 37"}]]
        set metric [expr {$type eq "bit" ? "hamming" : [random_choice {l2 l2 cosine l1}]}]
        set spelling [random_choice [dict get {float {float FLOAT f32 float32} int8 {int8 i8} bit bit} $type]]
        set option [expr {$metric in {cosine l1} ? "[random_choice {distance_metric distance}]=$metric" : ""}]
        lappend columns "$name $spelling\[$dim\] $option"
        dict set vectors $name [list $type $dim $metric]
    }
    foreach {name kind definition} {
        shelf shelf {shelf int partition key} owner owner {owner text PARTITION KEY}
        label text {label text unique} recall integer {recall int64} price float {price double}
        sold boolean {sold bool} note text {+note text} picture blob {+picture blob}
    } {
        if {[chance 0.5]} continue
        set columns [linsert $columns [random_below [expr {[llength $columns] + 1}]] $definition]
        dict set scalars $name $kind
    }
    if {[chance 0.8]} {lappend columns chunk_size=[random_choice {8 16}]}
    return "CREATE VIRTUAL TABLE t USING vec0([join $columns {, }])"
}

# A key that has been inserted, and perhaps deleted since.
proc random::some_key {} {
    variable keys
    random_choice $keys
}

proc random::insert {} {
    variable key
    variable keys
    variable serial
    variable vectors
    variable scalars
    set given [expr {$key eq "name" || [chance 0.6]}]
    incr serial [expr {$given ? 1 + [random_below 3] : 1}]
    lappend keys [expr {$key eq "name" ? "'key [expr {$serial * 37 % 1009}]'" : $serial}]
    set row [expr {$given ? [list $key [lindex $keys end]] : ""}]
    dict for {name vector} $vectors {dict set row $name [vector {*}[lrange $vector 0 1]]}
    dict for {name kind} $scalars {dict set row $name [value $kind]}
    return "INSERT INTO t([join [dict keys $row] ,]) VALUES ([join [dict values $row] ,])"
}

proc random::write {} {
    variable key
    variable keys
    variable vectors
    variable scalars
    if {[llength $keys] < 5 || [chance 0.65]} {return [insert]}
    if {[chance 0.4]} {
        return "DELETE FROM t WHERE $key = [random_choice [list [some_key] [lindex $keys end]]]"
    }
    set name [random_choice [dict keys [dict remove [dict merge $vectors $scalars] shelf owner]]]
    if {[dict exists $scalars $name]} {
        set value [value [dict get $scalars $name]]
    } else {
        # sqlite-vec loses the type of an int8 or bit vector in an UPDATE, and refuses it.
        lassign [dict get $vectors $name] type dim
        set value [expr {$type eq "float" && [chance 0.8] ? [floats $dim] : "NULL"}]
    }
    return "UPDATE t SET $name = $value WHERE $key = [some_key]"
}

proc random::filter {} {
    variable key
    variable scalars
    set name [random_choice [list $key {*}[dict keys [dict remove $scalars note picture]]]]
    if {$name eq $key} {
        # sqlite-vec finds nothing if a list has a text key that is not in the table.
        set keys [join [lmap _ [range 10] some_key] ,]
        return "$key IN ([expr {$key eq "name" ? "SELECT name FROM t WHERE name IN ($keys)" : $keys}])"
    }
    set kind [dict get $scalars $name]
    set operators {= != < >= IN}
    set operator [random_choice [dict get [dict merge [list $kind $operators] {
        boolean {= !=} float {= != < >=} text {= != IN} owner {= IN}
    }] $kind]]
    if {$operator ne "IN"} {return "$name $operator [value $kind]"}
    return "$name IN ([value $kind], [value $kind])"
}

# Integer distances tie, so then nothing else is shown.
proc random::search {} {
    variable key
    variable vectors
    set name [random_choice [dict keys $vectors]]
    lassign [dict get $vectors $name] type dim metric
    set query [vector $type $dim]
    set ties [expr {$type ne "float" && $metric ne "cosine"}]
    set terms [list "$name MATCH $query" "k = [random_choice {0 1 3 10 200}]"]
    set filters [lmap _ [range [random_below 3]] filter]
    lappend terms {*}[dict values [concat {*}[lmap filter $filters {list [lindex [split $filter] 0] $filter}]]]
    if {[chance 0.2]} {lappend terms "distance [random_choice {< <= > >=}] [random_choice {0.9 1.7 8 300}]"}
    if {!$ties && [chance 0.2] && [lsearch -glob $terms "$key *"] < 0} {
        lappend terms "$key [random_choice {= != >}] [some_key]"
    }
    set shown [expr {$ties ? "" : "*, 1 - distance AS similarity,"}]
    return "SELECT $shown distance, vec_distance_${metric}($name, $query) FROM t WHERE\
        [join $terms { AND }] ORDER BY distance"
}

proc random::read {} {
    variable key
    switch [random_below 8] {
        0 {return "SELECT * FROM t WHERE [filter] ORDER BY $key"}
        1 {return "SELECT *, vec_type(v), vec_to_json(v), distance FROM t WHERE $key = [some_key]"}
        2 {return "SELECT count(*), max($key), changes() >= 0 FROM t"}
        default {search}
    }
}

proc random::call {} {
    set type [random_choice {float int8 bit}]
    set a [vector $type 24]
    set b [vector $type 24]
    set calls [list "vec_length($a), vec_type($a), vec_to_json($a), json_array(vec_to_json($a))" \
        "vec_to_json(vec_slice($a, 8, [random_choice {16 24}]))" "rowid, * FROM vec_each($a)"]
    if {$type eq "bit"} {return "SELECT [random_choice [lappend calls "vec_distance_hamming($a, $b), $a"]]"}
    foreach function {add sub distance_l1 distance_l2 distance_cosine} {lappend calls "vec_${function}($a, $b)"}
    lappend calls "vec_type(vec_add($a, $b)), vec_quantize_binary($a)"
    if {$type eq "float"} {lappend calls "vec_normalize($a)" "vec_quantize_int8(vec_add($a, $b), 'unit')"}
    return "SELECT [random_choice $calls]"
}

proc random::statements {count writing} {
    variable keys
    lmap _ [range $count] {expr {[llength $keys] < 5 || [chance $writing] ? [write] : [read]}}
}
