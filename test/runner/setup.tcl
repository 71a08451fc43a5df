# What is under test, from the variables that run.tcl lists.

encoding system utf-8
fconfigure stdout -encoding utf-8

proc setting {name default} {
    expr {[info exists ::env($name)] && $::env($name) ne "" ? $::env($name) : $default}
}

# A path setting, made absolute for this process and its children, which run in other folders.
proc path_setting {name default} {
    set ::env($name) [file normalize [setting $name $default]]
}

set ROOT [file normalize [file dirname [info script]]/../..]
set LIBRARY [path_setting VECSIM_LIBRARY $ROOT/vecsim[info sharedlibextension]]
set BUILD [path_setting VECSIM_BUILD $ROOT/build/release]
set SHELL [setting VECSIM_SHELL sqlite3]
set ENCODING [setting VECSIM_ENCODING UTF-8]
set EMULATOR [setting VECSIM_EMULATOR ""]
set PRELOAD [lmap runtime [setting VECSIM_PRELOAD ""] {string cat LD_PRELOAD= $runtime}]

# Runs a program that does not load vecsim, such as a browser, without any sanitizer.
proc exec_plain {args} {
    exec env -u LD_PRELOAD -u LD_LIBRARY_PATH {*}$args
}
