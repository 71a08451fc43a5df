# sqllogictest scripts. Records are separated by blank lines, and a line starting with # is skipped.
#
#   statement ok                   query TYPES [nosort|rowsort|valuesort]
#   SQL                            SQL
#                                  ----
#   statement error [TEXT]         one value a line
#   SQL
#
# TYPES has I, R or T for each column. The error's message must contain TEXT. A record may follow
# `skipif ENGINE` or `onlyif ENGINE`, where ours is sqlite, and `halt` ends the script.
namespace eval slt {}

# Each record's first line number, then its lines.
proc slt::records {text} {
    set records {}
    set lines {}
    foreach line [split $text\n \n] {
        incr number
        if {[string index $line 0] eq "#"} continue
        if {[string trim $line] ne ""} {
            if {![llength $lines]} {set first $number}
            lappend lines $line
        } elseif {[llength $lines]} {
            lappend records $first $lines
            set lines {}
        }
    }
    return $records
}

# The record without its conditions, or nothing if they exclude it.
proc slt::apply_conditions {lines} {
    while {[regexp {^(skipif|onlyif) (\S+)} [lindex $lines 0] -> condition engine]} {
        if {($condition eq "skipif") == ($engine eq "sqlite")} return
        set lines [lrange $lines 1 end]
    }
    return $lines
}

proc slt::evaluate {lines} {
    set sql [join $lines \n]
    if {[string trim $sql] eq ""} {error "the record has no SQL"}
    uplevel #0 [list slt_db eval $sql]
}

proc slt::expect_error {lines text} {
    if {![catch {evaluate $lines} message]} {error "expected an error, but it succeeded"}
    if {$text ne "" && [string first $text $message] < 0} {
        error "expected an error with \"$text\", but got: $message"
    }
}

proc slt::format_value {type value} {
    if {$value eq ""} {return (empty)}
    if {$type eq "R" && [string is double $value]} {return [format %.3f [expr {$value + 0.0}]]}
    return $value
}

proc slt::format_rows {types values} {
    set width [string length $types]
    if {[llength $values] % $width} {error "the result does not have $width columns"}
    set rows {}
    for {set at 0} {$at < [llength $values]} {incr at $width} {
        set row [lrange $values $at [expr {$at + $width - 1}]]
        lappend rows [lmap type [split $types ""] value $row {format_value $type $value}]
    }
    return $rows
}

proc slt::sorted_values {rows order} {
    if {$order eq "rowsort"} {
        for {set column [llength [lindex $rows 0]]} {$column > 0} {incr column -1} {
            set rows [lsort -index $column-1 $rows]
        }
    }
    set values [concat {*}$rows]
    if {$order eq "valuesort"} {return [lsort $values]}
    return $values
}

proc slt::expect_rows {lines types order} {
    set divider [lsearch -exact [concat $lines ----] ----]
    set rows [format_rows $types [evaluate [lrange $lines 0 $divider-1]]]
    set actual [sorted_values $rows $order]
    set expected [lrange $lines $divider+1 end]
    if {[join $actual \n] ne [join $expected \n]} {
        error "wrong result\n  expected: [join $expected { | }]\n  actual:   [join $actual { | }]"
    }
}

proc slt::run_record {lines} {
    set body [lassign $lines header]
    if {![llength $body] || "----" in $body && ![string match query* $header]} {
        error "cannot parse the record: $header"
    }
    switch -regexp -matchvar match -- [string trimright $header] {
        {^statement ok$} {evaluate $body}
        {^statement error(?: +(.*))?$} {expect_error $body [lindex $match 1]}
        {^query ([IRT]+)(?: (nosort|rowsort|valuesort))?$} {
            expect_rows $body {*}[lrange $match 1 2]
        }
        default {error "cannot parse the record: $header"}
    }
}

proc slt::run {path} {
    open_db ::slt_db
    slt_db nullvalue NULL
    set records [records [read_file $path]]
    if {![llength $records]} {error "$path has no records"}
    set halted 0
    foreach {number lines} $records {
        set applied [apply_conditions $lines]
        if {[lindex $lines end] eq "halt" && [llength $applied] <= 1} {
            if {[llength $applied]} {set halted 1}
        } elseif {$halted || ![llength $applied]} {
            incr ::tally(skipped)
        } else {
            check $path:$number {run_record $applied}
        }
    }
}
