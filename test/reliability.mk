# The long tests, and those on other hosts. docs/reliability.md says what each one checks.

# Fuzzing. Only the sources that a target watches are instrumented.

FUZZ         ?= json_vector expression declaration text_file binary_file npy_file model
FUZZ_SECONDS ?= 600
FUZZ_SOURCES := $(filter-out %/libfuzzer.c,$(wildcard test/fuzz/*.c))

WORD_FILES          := test/fuzz/files.c $(addprefix ext/format/,import.c input.c utf8.c word_file.c)
WATCHED_json_vector := test/fuzz/json_vector.c ext/format/json_vector.c ext/format/decimal.c
WATCHED_expression  := test/fuzz/expression.c ext/format/expression.c
WATCHED_declaration := test/fuzz/declaration.c ext/table/declaration.c ext/table/lexer.c
WATCHED_text_file   := $(WORD_FILES) ext/format/word_line.c ext/format/decimal.c
WATCHED_binary_file := $(WORD_FILES)
WATCHED_npy_file    := test/fuzz/files.c $(addprefix ext/format/,import.c input.c npy.c)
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

$(BUILD)/test/c/parsers: $(FUZZ_SOURCES:%.c=$(BUILD)/%.o)
-include $(FUZZ_SOURCES:%.c=$(BUILD)/%.d)

.PHONY: fuzz
