# Two databases that differ in one thing: t is a vecsim table in `real`, and an ordinary one in `twin`.
# Both have a pool of vectors to draw from, and small tables to join.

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

# `real` is given each vector as it is, and `twin` gets what must be stored.
proc fill_pool {size shapes dim half} {
    set bases [lmap _ [lrepeat 4 {}] {random_floats $dim}]
    for {set i 0} {$i < $size} {incr i} {
        set v [pack [shaped_vector [random_choice $shapes] $bases $half]]
        if {$i % 97 == 96} {set v [pack [lrepeat $dim 0]]}
        set stored [expr {$half ? [pack [lmap x [unpack $v] {round_to_half $x}]] : $v}]
        real eval {INSERT INTO pool VALUES ($i, @v, iif($i % 41 = 40, NULL, @v))}
        twin eval {INSERT INTO pool VALUES ($i, @v, iif($i % 41 = 40, NULL, @stored))}
    }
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
    real eval "CREATE VIRTUAL TABLE t USING vecsim($columns, v $case(type)\[$case(dim)\], metric=$case(metric))"
    twin eval "CREATE TABLE t([string map {INDEXED {}} $columns], v BLOB)"
    on_both {
        CREATE TABLE pool(i INTEGER PRIMARY KEY, query BLOB, v BLOB);
        CREATE TABLE keyed(id INTEGER PRIMARY KEY, tag TEXT, amount INTEGER);
        CREATE TABLE heap(id, tag TEXT, amount INTEGER);
        CREATE TABLE tiny(id, tag TEXT, amount INTEGER);
    }
}

# The seed's remainders go through every metric, key and shape; the rest is drawn.
proc set_up {seed} {
    global case
    expr {srand($seed)}
    foreach _ {1 2 3} {expr {rand()}}
    set case(metric) [lindex {cosine l2 dot} [expr {$seed % 3}]]
    set case(key) [lindex {{INTEGER PRIMARY KEY} {TEXT PRIMARY KEY} INTEGER} [expr {$seed / 3 % 3}]]
    set case(shapes) [lindex [list {*}$::SHAPES $::SHAPES] [expr {$seed % 8}]]
    set case(type) [expr {$seed % 5 < 2 ? "float16" : "float"}]
    set case(dim) [one_of 1 3 8 17 33 70]
    set case(rows) [one_of 30 900 1500 3000]
    open_pair ""
    create_tables
    on_both BEGIN
    fill_pool $case(rows) $case(shapes) $case(dim) [expr {$case(type) eq "float16"}]
    on_both "
        INSERT INTO t SELECT [key_value i], [row_values i], v FROM pool;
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
