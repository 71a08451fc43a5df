# The SQL that users read: scripts, and the sql blocks of Markdown pages. It may hold dot-commands,
# so the real shell runs it.
namespace eval scripts {}

# The page with all but its sql blocks blanked, so that the shell's line numbers are the page's.
proc scripts::sql_of_page {page} {
    set indent none
    set lines [lmap line [split $page \n] {
        if {$indent eq "none"} {
            regexp {^( *)```sql\s*$} $line -> indent
            set line ""
        } elseif {[string trim $line] eq "```"} {
            lassign {none ""} indent line
        }
        regsub "^$indent" $line ""
    }]
    if {$indent ne "none"} {error "an sql block is never closed"}
    join $lines \n
}

# The script with each query that states its result made to write its rows to the file rows-LINE,
# and then the stated results by line. A comment after a query's semicolon states its result.
proc scripts::record_results {script} {
    sqlite3 parser :memory:
    lassign {} recording statement results
    foreach line [split $script \n] {
        incr number
        if {$statement eq "" && [regexp {^(\.|\s*(--|$))} $line]} {
            append recording $line\n
            continue
        }
        append statement $line\n
        if {![parser complete $statement]} continue
        if {
            [regexp -nocase {^[\s;]*(SELECT|WITH|VALUES)\M} $statement] &&
            [regexp {;\s*--\s*(.*\S)\s*$} $line -> stated]
        } {
            append recording ".mode list\n.headers off\n.once rows-$number\n"
            dict set results $number $stated
        }
        append recording $statement
        set statement ""
    }
    parser close
    list $recording $results
}

# Whether `stated` lists these rows. docs/development.md gives the form.
proc scripts::states_rows {stated rows} {
    if {![llength $rows]} {return [expr {$stated eq "no rows"}]}
    for {set last 0} {$last < [llength [split [lindex $rows 0] |]]} {incr last} {
        set shown [join [lmap row $rows {join [lrange [split $row |] 0 $last] |}] ", "]
        if {$shown eq $stated} {return 1}
        if {[regexp {^(.+, )\.\.\.$} $stated -> first] && [string first $first $shown] == 0} {return 1}
    }
    return 0
}

proc scripts::expect_rows {number stated} {
    set rows [lrange [split [read_file rows-$number] \n] 0 end-1]
    if {![states_rows $stated $rows]} {
        error "the comment after a query must state its result; put any other above it\n \
            stated: $stated\n  actual: [join [lrange $rows 0 19] {, }]"
    }
}

# The script first runs as it is written, so that an error has its own line number.
proc scripts::run {path script} {
    set failed $::tally(failed)
    check $path {shell $script :memory: -cmd {.output /dev/null}}
    lassign [record_results $script] recording results
    if {$::tally(failed) > $failed || ![dict size $results]} return
    shell $recording
    dict for {number stated} $results {check $path:$number {expect_rows $number $stated}}
}

proc scripts::run_page {path} {
    set page [read_file $path]
    if {[string first ```sql $page] >= 0} {run $path [sql_of_page $page]}
}

proc scripts::run_sql {path} {
    run $path [read_file $path]
}
