#!/bin/sh
# Usage: toolchain.sh COMPILER [FLAG...]
# Says what to install, once, where a build would otherwise print an error for every file.
set -eu

"$@" -E -x c - > /dev/null << 'END' && exit 0
#include <sqlite3ext.h>
#if SQLITE_VERSION_NUMBER < 3040001 || defined(SQLITE_OMIT_LOAD_EXTENSION) && defined(__APPLE__)
#error these SQLite headers are too old, or cannot build an extension
#endif
END

cat >&2 << 'END'

vecsim is built from source. It needs gcc or clang, and the headers of SQLite 3.40.1 or later:
  Debian, Ubuntu   apt-get install build-essential libsqlite3-dev
  Fedora           dnf install gcc make sqlite-devel
  macOS            brew install sqlite; export CPPFLAGS="-I$(brew --prefix sqlite)/include"
  elsewhere        export CPPFLAGS=-I/a/folder/with/sqlite3.h/and/sqlite3ext.h

END
exit 1
