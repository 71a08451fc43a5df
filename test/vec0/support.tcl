# Helpers for the suites of sqlite-vec's dialect.

# `make test` installs sqlite-vec, and names it here. That build is for the real CPU.
set SQLITE_VEC [setting VECSIM_SQLITE_VEC ""]
testConstraint sqlite_vec [expr {$SQLITE_VEC ne "" && $EMULATOR eq ""}]

# Opens a connection as the command `name`, with the library loaded as vec0.
proc open_vec0 {{name db} {path :memory:} args} {
    sqlite3 $name $path {*}$args
    lappend ::connections $name
    $name eval "PRAGMA encoding = '$::ENCODING'"
    $name enable_load_extension 1
    $name eval {SELECT load_extension('./vec0')}
}

# Runs statements in a shell that has loaded `theirs`, which is sqlite-vec, or `ours`.
# For each it returns "error MESSAGE", or "rows" and the lines that it printed.
proc outcomes {library path statements} {
    set script "PRAGMA encoding = '$::ENCODING';\n"
    append script ".load '[expr {$library eq "ours" ? "./vec0" : $::SQLITE_VEC}]'\n.mode quote\n"
    foreach statement $statements {append script "[string map {\n { }} $statement];\n.print end\n"}
    set command [list $::SHELL -batch $path < [write_file script.sql $script] > printed 2> errors]

    # sqlite-vec leaks, so it runs without the sanitizers. Any failed statement sets the status.
    catch {exec env {*}[expr {$library eq "ours" ? "" : "-u LD_PRELOAD"}] {*}$command}
    set errors [read_file errors]
    set outcomes {}
    set rows {}
    foreach line [split [read_file printed] \n] {
        if {$line ne "end"} {
            lappend rows $line
            continue
        }
        set number [expr {4 + 2 * [llength $outcomes]}]
        set failed [regexp -line "near line $number: (.*)" $errors -> message]
        lappend outcomes [expr {$failed ? [list error $message] : [list rows $rows]}]
        set rows {}
    }
    if {[llength $outcomes] != [llength $statements] || [string match *Sanitizer* $errors]} {
        error "the shell ended badly: $errors"
    }
    return $outcomes
}

# Runs statements that must all succeed, with sqlite-vec.
proc with_sqlite_vec {path args} {
    foreach statement $args outcome [outcomes theirs $path $args] {
        if {[lindex $outcome 0] eq "error"} {error "$statement: $outcome"}
    }
}

# sqlite-vec sums in float32, so reals need only be close. All else must be the same, types too.
proc same_outcome {a b} {
    set real {-?\d+\.\d+(?:e[-+]\d+)?}
    if {[regsub -all -- $real $a R] ne [regsub -all -- $real $b R]} {return 0}
    foreach x [regexp -all -inline -- $real $a] y [regexp -all -inline -- $real $b] {
        if {abs($x - $y) > 2e-6 * max(1, abs($x))} {return 0}
    }
    return 1
}

# Fails unless sqlite-vec answered every statement, and we answered each alike.
proc expect_same {statements theirs ours} {
    foreach statement $statements expected $theirs actual $ours {
        if {[lindex $expected 0] eq "error" || ![same_outcome $expected $actual]} {
            error "$statement\nsqlite-vec: $expected\nvecsim:     $actual"
        }
    }
}

# The kinds of outcome that sqlite-vec has with the table t(v float[2], n int), alone and within
# a transaction that is then committed.
proc failures_of_sqlite_vec {path} {
    set statements {
        {SELECT * FROM t} {SELECT * FROM t WHERE rowid = 1} {SELECT rowid FROM t WHERE v MATCH '[0,0]' AND k = 1}
        {INSERT INTO t(v, n) VALUES ('[1,1]', 1)} {INSERT INTO t(rowid, v, n) VALUES (9, '[1,1]', 1)}
        {UPDATE t SET n = 3} {DELETE FROM t} {DELETE FROM t WHERE rowid = 1} {DROP TABLE t}
    }
    set outcomes [outcomes theirs $path $statements]
    lappend outcomes {*}[lrange [outcomes theirs $path [list BEGIN {*}$statements COMMIT]] 1 end-1]
    lsort -unique [lmap outcome $outcomes {lindex $outcome 0}]
}
