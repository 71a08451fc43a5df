# The long tests, and those on other hosts. docs/reliability.md says what each one checks.

# The programs of test/c/, and the helpers of test/faults/ that each is linked with.

c_tests = $(addprefix $(BUILD)/test/c/,$1)
helpers = $(patsubst %,$(BUILD)/test/faults/%.o,$1)
wrap    = $(foreach function,$1,-Xlinker --wrap=$(function))

IN_ROUNDS   := faults damage vec0_damage kills sharing
SMALL_INDEX := $(call wrap,lists_are_worthwhile calibrate)

$(call c_tests,$(IN_ROUNDS) growth locale heap_limits refusals erasure replicas changesets recall): $(call helpers,database)
$(call c_tests,kills sharing): $(call helpers,workload)
$(call c_tests,$(IN_ROUNDS) erasure replicas changesets): $(call helpers,small_index)
$(call c_tests,$(IN_ROUNDS) erasure replicas changesets): override LDFLAGS += $(SMALL_INDEX)
$(call c_tests,faults growth): $(call helpers,inject disk)
$(call c_tests,faults growth): override LDFLAGS += $(call wrap,malloc calloc realloc free blocks_use_host pthread_create)
$(call c_tests,faults.o): override CPPFLAGS += -DSCRIPTS='"$(CURDIR)/test/faults/scripts"'
$(call c_tests,faults.o vec0_damage.o): override CPPFLAGS += -DFIXTURES='"$(CURDIR)/test/fixtures"'
objects: $(patsubst %.c,$(BUILD)/%.o,$(wildcard test/faults/*.c))
-include $(wildcard $(BUILD)/test/faults/*.d)

# For a new format: it makes a fixture only if there is none.
test/fixtures/%.db: | test/fixtures/%.sql $(OBJECTS) $(call helpers,small_index)
	$(CC) -shared -pthread $(SMALL_INDEX) -o $(BUILD)/vecsim.so $(filter %.o,$|) $(LIBS)
	sqlite3 -bail $@ '.load $(BUILD)/vecsim' '.read $(@:.db=.sql)'

# All 50 of the ROUNDS in test/faults/database.h.
ROUNDS ?= $(shell seq 0 49)

soak: test-threads
	@$(MAKE) $(QUIETLY) programs
	VECSIM_FULL_SIZE=1 $(call c_tests,growth)
	@set -e; for round in $(ROUNDS); do \
		echo "Round $$round"; \
		VECSIM_ROUND=$$round $(MAKE) $(QUIETLY) test TESTS='$(IN_ROUNDS:%=test/c/%.c) test/c/recall.c'; \
	done

# ThreadSanitizer cannot cope with the way that some kernels randomize addresses.
test-threads:
	@$(REQUIRE)
	@$(MAKE) $(QUIETLY) build/threads/test/c/sharing BUILD=build/threads CC=gcc \
		CFLAGS='-O1 -g -fsanitize=thread'
	cd build/threads && setarch -R test/c/sharing

# Other hosts

test-utf16:
	@VECSIM_ENCODING=UTF-16le $(MAKE) $(QUIETLY) test

# A folder with bin/sqlite3 and lib/libsqlite3.so.0. Delete this one to get a later release.
NEWEST_SQLITE ?= $(CACHE)/sqlite

$(CACHE)/sqlite:
	micromamba create --yes --quiet --prefix $@ --channel conda-forge sqlite

test-newest: $(NEWEST_SQLITE)
	@$(REQUIRE) tcl libsqlite3-tcl locales
	@$(MAKE) $(QUIETLY) programs
	@$</bin/sqlite3 --version
	@LD_LIBRARY_PATH=$</lib VECSIM_SHELL=$</bin/sqlite3 VECSIM_LIBRARY=$(LIBRARY) \
		VECSIM_BUILD=$(BUILD) tclsh test/run.tcl $(TESTS)

test-no-avx:
	@$(REQUIRE) qemu-user tcl
	@tools/emulate.sh / 'qemu-x86_64 -cpu Nehalem' $(MAKE) $(QUIETLY) test

ARM64 := $(CACHE)/arm64

$(ARM64):
	tools/unpack.sh arm64 $@ libc6 libsqlite3-0 libsqlite3-dev sqlite3 libsqlite3-tcl tcl8.6 \
		libtcl8.6 zlib1g libreadline8 libtinfo6 libgcc-s1

test-aarch64: $(ARM64)
	@$(REQUIRE) qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	@tools/emulate.sh $< 'qemu-aarch64 -cpu cortex-a72 -L $<' $(MAKE) $(QUIETLY) test \
		CC=aarch64-linux-gnu-gcc LDFLAGS=-L$</usr/lib/aarch64-linux-gnu \
		BUILD=build/aarch64 LIBRARY=build/aarch64/vecsim.so

# Fuzzing. Only the sources that a target watches are instrumented.

FUZZ         ?= json_vector printed_vector expression declaration text_file binary_file tsv_file npy_file \
	fvecs_file safetensors_file model
FUZZ_SECONDS ?= 600
FUZZ_SOURCES := $(filter-out %/libfuzzer.c,$(wildcard test/fuzz/*.c))

WORD_FILES          := test/fuzz/files.c ext/base/text.c $(addprefix ext/format/,import.c input.c word_file.c)
WATCHED_json_vector := test/fuzz/json_vector.c ext/format/json_vector.c ext/format/decimal.c
WATCHED_expression  := test/fuzz/expression.c ext/format/expression.c
WATCHED_declaration := test/fuzz/declaration.c ext/table/schema/declaration.c ext/table/schema/lexer.c
WATCHED_text_file   := $(WORD_FILES) ext/format/word_line.c ext/format/decimal.c
WATCHED_binary_file := $(WORD_FILES)
WATCHED_tsv_file    := $(WORD_FILES) ext/format/number_line.c ext/format/decimal.c
WATCHED_npy_file    := test/fuzz/files.c $(addprefix ext/format/,import.c input.c matrix_file.c npy.c)
WATCHED_fvecs_file  := test/fuzz/files.c $(addprefix ext/format/,import.c input.c fvecs.c)
WATCHED_safetensors_file := test/fuzz/files.c \
	$(addprefix ext/format/,import.c input.c json_reader.c matrix_file.c safetensors.c)
WATCHED_printed_vector   := $(WATCHED_json_vector)
WATCHED_model       := test/fuzz/model.c ext/sqlite/models.c ext/sqlite/train_options.c \
	ext/sqlite/options.c $(addprefix ext/train/,model.c sampler.c vocabulary.c weights.c)

build/fuzz/%: test/fuzz/libfuzzer.c $(FUZZ_SOURCES) $(OBJECTS)
	@mkdir -p $(@D)
	clang $(COMPILE) -O1 -g $(SANITIZERS) -fsanitize=fuzzer -DTARGET=FUZZ_$* -o $@ $< \
		$(WATCHED_$*) $(filter-out $(WATCHED_$*:%.c=$(BUILD)/%.o),$(OBJECTS)) -lsqlite3 -lm

fuzz:
	@$(REQUIRE) clang libclang-rt-dev
	@$(MAKE) $(QUIETLY) $(FUZZ:%=build/fuzz/%)
	@set -e; for target in $(FUZZ); do \
		mkdir -p $(CACHE)/fuzz/$$target; \
		build/fuzz/$$target $(CACHE)/fuzz/$$target -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
			-verbosity=0 -print_final_stats=1 -artifact_prefix=build/fuzz/$$target-; \
	done

objects $(call c_tests,parsers): $(FUZZ_SOURCES:%.c=$(BUILD)/%.o)
-include $(FUZZ_SOURCES:%.c=$(BUILD)/%.d)

.PHONY: soak fuzz test-threads test-utf16 test-newest test-no-avx test-aarch64
