# Helpers for the Tcl suites. The runner sources this file first, and starts each suite in a
# scratch folder, where ./vecsim is the library under test. A child process sources it itself.

if {[info exists ::connections]} return
set ::connections {}

source [file dirname [file normalize [info script]]]/runner/setup.tcl
package require sqlite3
package require tcltest 2.5
namespace import tcltest::test tcltest::testConstraint tcltest::cleanupTests

# Opens a connection as the command `name`, with vecsim loaded. Options go to sqlite3.
proc open_db {{name db} {path :memory:} args} {
    sqlite3 $name $path {*}$args
    lappend ::connections $name
    $name eval "PRAGMA encoding = '$::ENCODING'"
    $name enable_load_extension 1
    $name eval {SELECT load_extension($::LIBRARY)}
    return $name
}

# Closes what open_db opened, so that whatever is still allocated is a leak.
proc close_all {} {
    foreach name $::connections {
        if {[info commands $name] ne ""} {$name close}
    }
}

# The message of the error that the SQL must raise.
proc error_of {db sql} {
    if {![catch {uplevel 1 [list $db eval $sql]} message]} {error "no error from: $sql"}
    return $message
}

# Gives a script to the real shell, with vecsim loaded, and returns what it prints, on stderr too.
# The first error stops it, and is raised. Further arguments are options for the shell.
proc shell {script {path :memory:} args} {
    # Not -cmd: with -bail, some shells exit with success after SQL given that way.
    write_file shell.init "PRAGMA encoding = '$::ENCODING';\n.load '$::LIBRARY'\n"
    exec $::SHELL -batch -bail -init shell.init {*}$args $path << $script\n 2>@1
}

# The command that runs a Tcl script in a new process, which has these helpers; for exec or open.
proc child_command {script} {
    set channel [file tempfile path [pwd]/child]
    puts $channel [list source $::ROOT/test/support.tcl]\n$script\nclose_all
    close $channel
    list [info nameofexecutable] $path
}

# Runs a Tcl script in a new process, with variables such as VECSIM_KERNEL=avx2, for its output.
proc child {script args} {
    exec env {*}$args {*}[child_command $script] 2>@1
}

# The values of VECSIM_KERNEL that this CPU runs.
proc kernel_sets {} {
    lmap set {baseline avx2 avx512 neon} {
        if {[catch {child open_db VECSIM_KERNEL=$set} message]} {
            if {[string match "*this CPU runs only*" $message]} continue
            error $message
        }
        set set
    }
}

# `mode` is r for UTF-8 text, or rb for bytes.
proc read_file {path {mode r}} {
    set channel [open $path $mode]
    try {read $channel} finally {close $channel}
}

# `mode` is w for UTF-8 text, or wb for bytes. Returns the path.
proc write_file {path contents {mode w}} {
    set channel [open $path $mode]
    try {puts -nonewline $channel $contents} finally {close $channel}
    return $path
}

# The integers from 0 to count - 1.
proc range {count} {
    lsearch -all [lrepeat $count x] x
}

# Random data repeats from run to run; `expr {srand($seed)}` starts another sequence.
expr {srand(1)}

proc random_below {limit} {
    expr {int(rand() * $limit)}
}

proc random_choice {choices} {
    lindex $choices [random_below [llength $choices]]
}

# A list of numbers within (-scale, scale), each exact in float32.
proc random_floats {dim {scale 1}} {
    unpack [pack [lmap _ [lrepeat $dim {}] {expr {(2 * rand() - 1) * $scale}}]]
}

# A list of numbers to and from a vector. Bind the blob as @name.
proc pack {numbers} {
    binary format r* $numbers
}

proc unpack {blob} {
    binary scan $blob r* numbers
    return $numbers
}
