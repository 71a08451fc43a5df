#!/bin/sh
# Usage: emulate.sh ROOT 'QEMU OPTION...' COMMAND...
# Runs a command for which tclsh, sqlite3 and the C tests are those under ROOT, run by the emulator.
set -eu
root=$1 emulator=$2
shift 2

bin=$(mktemp -d)
trap 'rm -r "$bin"' EXIT

# With -0 a program takes the wrapper for itself, so that tclsh's children are emulated too.
wrap() {
    printf '#!/bin/sh\nexec %s -0 %s %s "$@"\n' "$emulator" "$bin/$1" "$root/usr/bin/$2" > "$bin/$1"
    chmod +x "$bin/$1"
}

wrap tclsh tclsh8.6
wrap sqlite3 sqlite3
PATH=$bin:$PATH VECSIM_EMULATOR=$emulator "$@"
