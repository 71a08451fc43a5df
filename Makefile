# make               builds the extension, also under sqlite-vec's name vec0; it installs nothing
# make static        builds libvecsim.a, for programs that link vecsim in
# make demo          runs the lab, then trains on a dictionary, or on CORPUS=file.txt
# make test          runs the tests, or only TESTS='FILE...'
# make sanitize      the same, under AddressSanitizer and UndefinedBehaviorSanitizer
# make coverage      the same, with a report of the lines that ran
# make test-hosts    installs the Python and Node packages, and tests them and the examples
# make test-windows  builds vecsim.dll with mingw-w64, and runs the SQL tests under Wine
# make soak, fuzz    the long tests; docs/reliability.md lists these and those on other hosts
# make lint          checks formatting, warnings and layering; `make format` fixes the first
# make bench         compares with the peers on every topic, or on BENCH='training files'
# make install       copies both libraries and the header under DESTDIR and PREFIX
#
# demo, the tests, lint and bench first install the packages that they lack.

TARGET := $(subst -, ,$(shell $(CC) -dumpmachine 2> /dev/null))
SUFFIX := $(if $(filter apple,$(TARGET)),dylib,$(if $(filter mingw32,$(TARGET)),dll,so))

BUILD   ?= build/release
LIBRARY ?= vecsim.$(SUFFIX)
VEC0    := $(LIBRARY:vecsim.$(SUFFIX)=vec0.$(SUFFIX))
ARCHIVE ?= libvecsim.a
CFLAGS  ?= -O3 -g
PREFIX  ?= /usr/local
CACHE   := $(or $(VECSIM_CACHE),$(HOME)/.cache/vecsim)

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wvla -Wno-enum-float-conversion
COMPILE  := -std=c11 -D_GNU_SOURCE -Iext -I$(BUILD)/ext -fPIC -fvisibility=hidden -fno-math-errno \
            -ffp-contract=off -pthread $(WARNINGS)

# Each file of loops is compiled once for each instruction set of the target.
SETS_x86_64  := avx2 avx512
SETS_aarch64 := neon
SETS_arm64   := neon
SETS         := baseline $(SETS_$(firstword $(TARGET)))
FLAGS_avx2   := -mavx2 -mfma -mprfchw
FLAGS_avx512 := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma -mprfchw

# gcc for Windows does not align the stack for AVX (its bug 54412), and warns of its own isfinite.
ifeq ($(SUFFIX),dll)
COMPILE += -Wa,-muse-unaligned-vector-move -Wno-float-conversion
endif

LOOPS   := $(wildcard ext/kernel/loops/*.c)
SOURCES := $(filter-out $(LOOPS),$(wildcard ext/*.c ext/*/*.c ext/*/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(foreach set,$(SETS),$(LOOPS:%.c=$(BUILD)/%.$(set).o))

# nodelete keeps the cache of codes alive between an application's connections.
LINK_so  := -Wl,-z,nodelete
LINK_dll := -static
LIBS     := -lm $(if $(filter linux,$(TARGET)),-ldl)

all: $(LIBRARY) $(VEC0)

$(LIBRARY): $(OBJECTS)
	$(CC) -shared -pthread $(LINK_$(SUFFIX)) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# From this name SQLite derives the entry point sqlite3_vec_init.
$(VEC0): $(LIBRARY)
	ln -sf $(notdir $<) $@

# In the static library, the files that face SQLite call it directly, and not as an extension does.
FACING       := $(filter ext/vecsim.c ext/sqlite/% ext/table/%,$(SOURCES))
CORE_OBJECTS := $(FACING:%.c=$(BUILD)/%.core.o) $(filter-out $(FACING:%.c=$(BUILD)/%.o),$(OBJECTS))
OBJCOPY      ?= $(shell $(CC) -print-prog-name=objcopy)

static: $(ARCHIVE)

# One object, in which only the entry points stay global. Apple's linker sees to that by itself.
$(ARCHIVE): $(CORE_OBJECTS)
	$(CC) -r -nostdlib -o $(BUILD)/vecsim.o $^
	$(if $(filter apple,$(TARGET)),,$(OBJCOPY) -w -G 'sqlite3_vecsim_*' -G sqlite3_vec_init $(BUILD)/vecsim.o)
	$(AR) rcs $@ $(BUILD)/vecsim.o

$(OBJECTS) $(CORE_OBJECTS): | toolchain

toolchain:
	@tools/toolchain.sh $(CC) $(CPPFLAGS) $(CFLAGS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.core.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) -DSQLITE_CORE $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The plot page's files become lists of bytes, which page.c includes.
$(BUILD)/ext/format/page.o: $(patsubst %,$(BUILD)/%.inc,$(wildcard ext/format/page/*))

$(BUILD)/%.inc: %
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@

# A fused multiply-add rounds once where other CPUs round twice. Only the loops may fuse, and not
# those behind the deterministic functions.
FUSE := fast
$(foreach loop,elements measure,$(SETS:%=$(BUILD)/ext/kernel/loops/$(loop).%.o)): FUSE := off

define LOOP_RULE
$$(BUILD)/%.$1.o: %.c
	@mkdir -p $$(@D)
	$$(CC) $$(COMPILE) -DKERNEL_SET=$1 -DKERNEL_$1 $$(FLAGS_$1) -ffp-contract=$$(FUSE) \
		$$(CPPFLAGS) $$(CFLAGS) -MMD -MP -c -o $$@ $$<
endef
$(foreach set,$(SETS),$(eval $(call LOOP_RULE,$(set))))

C_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/c/*.c))

$(C_TESTS): %: %.o $(OBJECTS)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ -lsqlite3 $(LIBS)

# Lets Python import the package from bindings/python, without a wheel.
python-path: all
	@ln -sf ../../../$(LIBRARY) bindings/python/sqlite_vecsim/
	@ln -sf ../../../../$(LIBRARY) bindings/python/sqlite_vecsim/vec0/vec0.$(SUFFIX)

programs: all $(C_TESTS)

# The targets below build in a second make, which sees the compiler that they have just installed.
REQUIRE := tools/require.sh gcc libc6-dev libsqlite3-dev sqlite3
CORES   := $(shell getconf _NPROCESSORS_ONLN)
QUIETLY := -s --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(CORES))

demo:
	@$(REQUIRE)
	@$(MAKE) $(QUIETLY)
	@tools/demo.sh '$(subst ','\'',$(value CORPUS))'

test:
	@$(REQUIRE) tcl libsqlite3-tcl locales unicode-data bzip2
	@$(MAKE) $(QUIETLY) programs
	@vec0=$$(tools/sqlite-vec.sh) || echo 'Without sqlite-vec, the tests that compare with it are skipped.'; \
		VECSIM_SQLITE_VEC=$$vec0 VECSIM_LIBRARY=$(LIBRARY) VECSIM_BUILD=$(BUILD) tclsh test/run.tcl $(TESTS)

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

sanitize:
	@$(REQUIRE)
	@VECSIM_PRELOAD=$$(gcc -print-file-name=libasan.so) ASAN_OPTIONS=allocator_may_return_null=1 \
		$(MAKE) $(QUIETLY) test CC=gcc CFLAGS='-O2 -g $(SANITIZERS)' \
		BUILD=build/sanitize LIBRARY=build/sanitize/vecsim.so

coverage:
	@$(REQUIRE) gcovr
	@mkdir -p build/coverage && find build/coverage -name '*.gcda' -delete
	@$(MAKE) $(QUIETLY) test CC=gcc CFLAGS='-O1 -g --coverage -fprofile-update=atomic' \
		BUILD=build/coverage LIBRARY=build/coverage/vecsim.so
	@gcovr --filter ext/ --html-details build/coverage/index.html --txt - build/coverage

# A topic is a script in bench/ that has a main().
BENCH ?= $(basename $(notdir $(shell grep -l '^def main' bench/*.py)))

bench:
	@$(REQUIRE) g++ python3-dev python3-venv dataset-fashion-mnist fasttext wordnet-base
	@tools/venv.sh $(CACHE)/venv bench/requirements.txt
	@$(MAKE) $(QUIETLY)
	@set -e; for topic in $(BENCH); do $(CACHE)/venv/bin/python bench/$$topic.py; done

install: $(LIBRARY) $(ARCHIVE)
	install -d "$(DESTDIR)$(PREFIX)/lib" "$(DESTDIR)$(PREFIX)/include"
	install -m 755 $(LIBRARY) "$(DESTDIR)$(PREFIX)/lib"
	ln -sf $(notdir $(LIBRARY)) "$(DESTDIR)$(PREFIX)/lib/$(notdir $(VEC0))"
	install -m 644 $(ARCHIVE) "$(DESTDIR)$(PREFIX)/lib"
	install -m 644 ext/vecsim.h "$(DESTDIR)$(PREFIX)/include"

help:
	@sed -n '/^$$/q; s/^# \{0,1\}//p' Makefile

clean:
	rm -rf build vecsim.$(SUFFIX) vec0.$(SUFFIX) libvecsim.a

.PHONY: all static toolchain python-path programs demo test sanitize coverage bench install help clean
.DELETE_ON_ERROR:

# The packages ship without the tests.
include tools/lint/lint.mk $(wildcard test/*.mk)
-include $(OBJECTS:.o=.d) $(FACING:%.c=$(BUILD)/%.core.d) $(C_TESTS:=.d)
