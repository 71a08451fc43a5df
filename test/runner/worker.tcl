# Runs one test file in a scratch folder, and prints its failures and then its counts.

set argv [lassign $argv test_file scratch] ;# tcltest would take them for options
source [file dirname [info script]]/../support.tcl
source $ROOT/test/runner/tally.tcl
source $ROOT/test/runner/slt.tcl
source $ROOT/test/runner/scripts.tcl

# Called by cleanupTests, just before it forgets the counts.
proc tcltest::cleanupTestsHook {} {
    variable numTests
    incr ::tally(passed) $numTests(Passed)
    incr ::tally(failed) $numTests(Failed)
    incr ::tally(skipped) $numTests(Skipped)
    array set numTests {Passed 0 Failed 0 Skipped 0}
}

proc run_suite {path} {
    uplevel #0 [list source $path]
    tcltest::cleanupTestsHook
}

# A program that calls kernels_choose runs once on each kernel set.
proc run_program {path} {
    set program $::BUILD/test/c/[file rootname [file tail $path]]
    set uses_kernels [string match *kernels_choose* [read_file $path]]
    foreach set [expr {$uses_kernels ? [kernel_sets] : "baseline"}] {
        check "$path ($set)" {exec env VECSIM_KERNEL=$set {*}$::EMULATOR $program 2>@1}
    }
}

proc run_file {path} {
    switch -- [file extension $path] {
        .slt {slt::run $path}
        .test {run_suite $path}
        .c {run_program $path}
        .sql {scripts::run_sql $path}
        .md {scripts::run_page $path}
        default {error "$path is no kind of test"}
    }
}

cd $scratch
run_file $test_file
close_all
puts "tally $tally(passed) $tally(failed) $tally(skipped)"
