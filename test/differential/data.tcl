# Two databases that differ in one thing: t is a vecsim table in `real`, and an ordinary one in `twin`.
# Both have a pool of vectors to draw from, and small tables to join. The twin holds every vector as floats.
#
# t has a vector column v, and may have u and w too. case(v) is a column's type, metric and dimension.

proc one_of {args} {
    random_choice $args
}

proc chance {share} {
    expr {rand() < $share}
}

# The nearest float16, ties to even.
proc round_to_half {x} {
    set unit [expr {2.0 ** -24}]
    while {abs($x) >= 2048 * $unit} {set unit [expr {$unit * 2}]}
    set units [expr {abs($x) / $unit}]
    set whole [expr {round($units)}]
    if {$whole - $units == 0.5 && $whole % 2} {incr whole -1}
    expr {($x < 0 ? -$unit : $unit) * $whole}
}

# Every shape but the first is hard on a quantiser. float16 cannot hold the widest norms.
set SHAPES {plain duplicates near-ties offset huge-dimension norms lattice}

proc shaped_vector {shape bases half} {
    set base [random_choice $bases]
    set noise [random_floats [llength $base]]
    switch $shape {
        plain {return $noise}
        duplicates {return $base}
        near-ties {lmap b $base x $noise {expr {$b * (1 + $x * ($half ? 2e-3 : 3e-7))}}}
        offset {lmap x $noise {expr {$x + ($half ? 100 : 1e4)}}}
        huge-dimension {lreplace $noise 0 0 [expr {[lindex $noise 0] * ($half ? 6e4 : 1e7)}]}
        norms {random_floats [llength $base] [expr {10 ** ((2 * rand() - 1) * ($half ? 4 : 20))}]}
        lattice {lmap x $noise {expr {round($x * 1.4)}}}
    }
}

# The nearest numbers that an integer type has. Many vectors reach the ends of int8's range.
proc to_integers {type numbers} {
    if {$type eq "bit"} {return [lmap x $numbers {expr {int($x > 0)}}]}
    lmap x $numbers {expr {round(max(-128, min(127, $x * 110)))}}
}

# A vector in three forms: as floats to query with, as `real` is given it, and as the floats that it must store.
proc vector_forms {type numbers} {
    if {$type in {int8 bit}} {set numbers [to_integers $type $numbers]}
    set floats [pack $numbers]
    switch $type {
        float {list $floats $floats $floats}
        float16 {list $floats $floats [pack [lmap x [unpack $floats] {round_to_half $x}]]}
        int8 {list $floats [binary format c* $numbers] $floats}
        bit {list $floats [binary format b* [join $numbers ""]] $floats}
    }
}

# For a vector column v the pool has v_floats, v_query in the form that its side takes, and v to store.
proc fill_pool {v} {
    lassign $::case($v) type metric dim
    set bases [lmap _ [lrepeat 4 {}] {random_floats $dim}]
    on_both "ALTER TABLE pool ADD ${v}_floats; ALTER TABLE pool ADD ${v}_query; ALTER TABLE pool ADD $v"
    set sql "UPDATE pool SET ${v}_floats = @floats, ${v}_query = @query, $v = iif(i % 41 = 40, NULL, @kept)
        WHERE i = :i"
    for {set i 0} {$i < $::case(rows)} {incr i} {
        set numbers [shaped_vector [random_choice $::case(shapes)] $bases [expr {$type eq "float16"}]]
        if {$i % 97 == 96} {set numbers [lrepeat $dim 0]}
        lassign [vector_forms $type $numbers] floats given stored
        foreach {side query kept} [list real $given $given twin $floats $stored] {$side eval $sql}
    }
}

# The SQL for each vector column, as a list, with V standing for its name.
proc each_vector {template} {
    join [lmap v $::case(vectors) {string map [list V $v] $template}] ", "
}

proc on_both {sql} {
    real eval $sql
    twin eval $sql
}

proc open_pair {suffix} {
    foreach side {real twin} {
        open_db $side$suffix $side.db
        $side$suffix eval {PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL}
        $side$suffix nullvalue NULL
    }
}

# The SQL for a row's values, from an integer expression.
proc row_values {i} {
    string map [list I ($i)] {
        iif(I % 11 = 0, NULL, substr('enENdeDefr', I % 5 * 2 + 1, 2)),
        iif(I % 13 = 0, NULL, I * 7 % 200),
        iif(I % 3 = 0, I % 50, 'w' || (I % 50) || substr(' ', 1, I % 2)),
        CASE I % 5 WHEN 0 THEN I % 30 WHEN 1 THEN '' || (I % 30) WHEN 2 THEN I % 30 / 2.0 WHEN 3 THEN x'07' END,
        iif(I % 4 = 0, I, NULL),
        I % 100 / 4.0
    }
}

proc key_value {i} {
    expr {$::case(key) eq "TEXT PRIMARY KEY" ? "'k' || ($i)" : $i}
}

proc create_tables {} {
    global case
    set columns "id $case(key), lang TEXT COLLATE NOCASE INDEXED, n INTEGER [one_of INDEXED {}],
        word TEXT COLLATE [one_of BINARY RTRIM], any [one_of INDEXED {}], code [one_of INT REAL NUMERIC] UNIQUE,
        score REAL NOT NULL"
    set vectors [lmap v $case(vectors) {
        lassign $case($v) type metric dim
        string cat "$v $type\[$dim\] metric=$metric"
    }]
    real eval "CREATE VIRTUAL TABLE t USING vecsim($columns, [join $vectors ,])"
    twin eval "CREATE TABLE t([string map {INDEXED {}} $columns], [each_vector {V BLOB}])"
    on_both {
        CREATE TABLE pool(i INTEGER PRIMARY KEY);
        CREATE TABLE keyed(id INTEGER PRIMARY KEY, tag TEXT, amount INTEGER);
        CREATE TABLE heap(id, tag TEXT, amount INTEGER);
        CREATE TABLE tiny(id, tag TEXT, amount INTEGER);
    }
}

# With a dimension, each describes a vector column.
set KINDS {
    {float cosine} {float16 l2} {int8 dot} {float l1} {bit hamming} {float16 cosine} {int8 l2}
    {float dot} {float16 l1} {int8 cosine} {float l2} {float16 dot} {int8 l1}
}

proc with_some_dim {kind} {
    lappend kind [expr {[lindex $kind 0] eq "bit" ? [one_of 8 16 72 264] : [one_of 1 3 8 17 33 70]}]
}

# The seed's remainders go through every kind, key and shape; the rest is drawn.
proc set_up {seed} {
    global case
    expr {srand($seed)}
    foreach _ {1 2 3} {expr {rand()}}
    array unset case
    set case(vectors) [lindex {v v {v u} v {w v u}} [expr {$seed % 5}]]
    set case(v) [with_some_dim [lindex $::KINDS [expr {$seed % 13}]]]
    set case(u) [with_some_dim {bit hamming}]
    set case(w) [with_some_dim [random_choice $::KINDS]]
    set case(key) [lindex {{INTEGER PRIMARY KEY} {TEXT PRIMARY KEY} INTEGER} [expr {$seed / 3 % 3}]]
    set case(shapes) [lindex [list {*}$::SHAPES $::SHAPES] [expr {$seed % 8}]]
    set case(rows) [one_of 30 900 1500 3000]
    open_pair ""
    create_tables
    on_both BEGIN
    on_both "WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT $case(rows)) INSERT INTO pool SELECT i FROM n"
    foreach v $case(vectors) {fill_pool $v}
    on_both "
        INSERT INTO t SELECT [key_value i], [row_values i], [each_vector V] FROM pool;
        INSERT INTO keyed SELECT i, 'w' || (i % 60), i % 210 FROM pool WHERE i % 3 = 0;
        INSERT INTO heap SELECT [key_value i], i % 60, i % 210 FROM pool WHERE i % 23 = 1 ORDER BY i * 37 % 101;
        INSERT INTO tiny VALUES ([key_value 21], 'de', 14), ([key_value 2], 'w7', 7), ([key_value 9], '3', 3);
        COMMIT"
    if {[chance 0.5]} {on_both ANALYZE}
    open_pair 2
}

proc tear_down {} {
    close_all
    file delete {*}[glob real.db* twin.db*]
}
