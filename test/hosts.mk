# The tests of vecsim in applications, and on Windows.

test-hosts:
	@$(REQUIRE) g++ git python3-venv tcl libsqlite3-tcl
	@command -v npm > /dev/null || tools/require.sh npm
	@$(MAKE) $(QUIETLY) all $(ARCHIVE)
	@test/hosts/run.sh $(CACHE)

# SQLite for Windows, with its headers, comes from conda-forge.
WINDOWS := $(CACHE)/windows/Library

test-windows:
	@$(REQUIRE) gcc-mingw-w64-x86-64-posix wine wine64 tcl libsqlite3-tcl
	@[ -d $(WINDOWS) ] || micromamba create -qy -p $(CACHE)/windows -c conda-forge \
		--platform win-64 --no-deps sqlite=3.51.2 libsqlite=3.51.2
	@$(MAKE) $(QUIETLY) CC=x86_64-w64-mingw32-gcc-posix CPPFLAGS=-I$(WINDOWS)/include \
		BUILD=build/windows LIBRARY=build/windows/vecsim.dll
	@WINEDEBUG=-all WINEPREFIX=$(CACHE)/wine sh -c 'wineboot --init 2> /dev/null && \
		tclsh test/hosts/windows.tcl $(WINDOWS)/bin/sqlite3.exe build/windows/vecsim.dll'

.PHONY: test-hosts test-windows
