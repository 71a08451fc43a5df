# The counts of tests that passed and failed.

lassign {0 0} tally(passed) tally(failed)

# Counts a script as one test, which fails by raising an error.
proc check {where script} {
    if {[catch {uplevel 1 $script} message]} {
        puts "$where: $message"
        incr ::tally(failed)
    } else {
        incr ::tally(passed)
    }
}
