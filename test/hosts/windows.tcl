#!/usr/bin/env tclsh
# Usage: windows.tcl SQLITE3.EXE VECSIM.DLL
# Runs the sqllogictest scripts through the Windows shell, under Wine.

lassign $argv WINDOWS_SHELL DLL
source [file dirname [info script]]/../support.tcl
source $ROOT/test/runner/tally.tcl
source $ROOT/test/runner/slt.tcl

set END "-- end of reply --"

# Stands in for the Tcl connection, with a shell that prints one value a line.
proc open_db {name} {
    set ::shell [open |[list wine $::WINDOWS_SHELL -batch 2>@1] r+]
    fconfigure $::shell -buffering line
    interp alias {} $name {} ask
    send ".load '$::DLL'\n.dbconfig defensive off\n.separator \"\\n\" \"\\n\""
}

proc ask {method argument} {
    send [expr {$method eq "eval" ? "$argument\n;" : ".$method $argument"}]
}

proc send {input} {
    puts $::shell "$input\n.print $::END"
    set lines {}
    while {[gets $::shell line] >= 0 && $line ne $::END} {lappend lines $line}
    if {[eof $::shell]} {error "the shell ended: $lines"}
    if {[regexp {(?n)^((Parse|Runtime) error|Error:).*} [join $lines \n] message]} {error $message}
    return $lines
}

foreach path [lsort [glob $ROOT/test/sql/*.slt]] {
    slt::run $path
    catch {close $shell} ;# it exits with 1 after any error, even an expected one
}
puts "$tally(passed) passed, $tally(failed) failed, $tally(skipped) skipped"
exit [expr {$tally(failed) > 0}]
