#!/usr/bin/env tclsh
# Runs the tests: all of them, or the files named. docs/development.md describes each kind.
#
# Each file gets a process and a scratch folder of its own, so a crash, a hang or a sanitizer's
# report is one failure among the results. These variables choose what is tested:
#
#   VECSIM_LIBRARY    the extension (vecsim.so in the root)
#   VECSIM_BUILD      the folder with the C tests' programs (build/release)
#   VECSIM_SHELL      the SQLite shell (sqlite3)
#   VECSIM_ENCODING   the encoding of new databases (UTF-8)
#   VECSIM_PRELOAD    a sanitizer's runtime, to load before everything else
#   VECSIM_EMULATOR   the command that runs the C tests' programs, if they are for another CPU
#   VECSIM_ROUND      which share of the faults the reliability tests inject (0)
#   VECSIM_SKIP       the names of files to leave out, without their folders
#   VECSIM_JOBS       files to run at a time (2)

source [file dirname [file normalize [info script]]]/runner/setup.tcl

set PATTERNS {test/tcl/*.test test/c/*.c test/sql/*.slt sql/*.sql docs/*.md README.md}
set SECONDS_ALLOWED [expr {$EMULATOR eq "" ? 600 : 3600}]

proc all_files {} {
    set files [concat {*}[lmap pattern $::PATTERNS {lsort [glob -nocomplain -directory $::ROOT $pattern]}]]
    lmap path $files {expr {[file tail $path] in [setting VECSIM_SKIP {}] ? [continue] : $path}}
}

# A folder in which paths read as they do in a clone, and ./vecsim is the library under test.
proc make_scratch {} {
    set folder [exec_plain mktemp -d]
    file link $folder/[file tail $::LIBRARY] $::LIBRARY
    file link $folder/vec0[file extension $::LIBRARY] $::LIBRARY
    foreach shared [glob -directory $::ROOT sql examples tools] {
        file link $folder/[file tail $shared] $shared
    }
    return $folder
}

proc start {path} {
    set scratch [make_scratch]
    set worker [list [info nameofexecutable] $::ROOT/test/runner/worker.tcl $path $scratch]
    set channel [open |[list env {*}$::PRELOAD {*}$worker << "" 2>@1]]
    fconfigure $channel -blocking 0 -encoding utf-8
    fileevent $channel readable [list collect $channel]
    set timer [after [expr {$::SECONDS_ALLOWED * 1000}] [list abandon $channel]]
    dict set ::jobs $channel \
        [dict create path $path scratch $scratch timer $timer output "" began [clock milliseconds]]
}

proc collect {channel} {
    dict with ::jobs $channel {append output [read $channel]}
    if {[eof $channel]} {finish $channel}
}

proc abandon {channel} {
    dict with ::jobs $channel {append output "stopped after $::SECONDS_ALLOWED seconds\n"}
    exec kill -KILL {*}[pid $channel]
    finish $channel
}

proc finish {channel} {
    set job [dict get $::jobs $channel]
    dict unset ::jobs $channel
    after cancel [dict get $job timer]
    fconfigure $channel -blocking 1
    set died [catch {close $channel}]
    report $job [expr {$died ? $::errorCode : ""}]
    file delete -force [dict get $job scratch]
}

# A worker prints its counts and exits with 0, whatever they are. Anything else is a failure.
proc report {job death} {
    dict with job {}
    set tally {(?n)^tally (\d+) (\d+) (\d+)\n}
    if {![regexp $tally $output -> passed failed skipped]} {lassign {0 1 0} passed failed skipped}
    regsub $tally $output "" output
    if {$death ne ""} {
        set failed [expr {max($failed, 1)}]
        append output "the process ended abnormally: [lrange $death 2 end]\n"
    }
    incr ::passed $passed
    incr ::failed $failed
    incr ::skipped $skipped
    if {$failed} {puts -nonewline $output}
    puts [format "%-4s %-40s %5d %6.1f s%s" [expr {$failed ? "FAIL" : "ok"}] \
        [string map [list $::ROOT/ ""] $path] $passed [expr {([clock milliseconds] - $began) / 1e3}] \
        [expr {$skipped ? ", $skipped skipped" : ""}]]
}

lassign {0 0 0 {}} passed failed skipped jobs
foreach path [expr {$argc ? $argv : [all_files]}] {
    while {[dict size $jobs] >= [setting VECSIM_JOBS 2]} {vwait jobs}
    start [file normalize $path]
}
while {[dict size $jobs]} {vwait jobs}
puts "$passed passed, $failed failed, $skipped skipped"
exit [expr {$failed > 0}]
