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

proc scripts::run_page {path} {
    set page [read_file $path]
    if {[string first ```sql $page] >= 0} {
        check $path {shell [sql_of_page $page] :memory: -cmd {.output /dev/null}}
    }
}

proc scripts::run_sql {path} {
    check $path {shell [read_file $path] :memory: -cmd {.output /dev/null}}
}
