# The counts of tests that passed, failed and were skipped.

lassign {0 0 0} tally(passed) tally(failed) tally(skipped)

# Counts a script as one test, which fails by raising an error.
proc check {where script} {
    if {[catch {uplevel 1 $script} message]} {
        puts "$where: $message"
        incr ::tally(failed)
    } else {
        incr ::tally(passed)
    }
}
