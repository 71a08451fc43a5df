# make            builds the extension; it installs nothing

BUILD   ?= build/release
LIBRARY ?= vecsim.so
CFLAGS  ?= -O3 -g

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wvla
COMPILE  := -std=c11 -D_GNU_SOURCE -Iext -fPIC -fvisibility=hidden -fno-math-errno -pthread $(WARNINGS)

# Each file of loops is compiled once for each instruction set of the target.
MACHINE      := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
SETS_x86_64  := avx2 avx512
SETS_aarch64 := neon
SETS_arm64   := neon
SETS         := baseline $(SETS_$(MACHINE))
FLAGS_avx2   := -mavx2 -mfma
FLAGS_avx512 := -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni -mfma

SOURCES := $(wildcard ext/*.c ext/*/*.c)
LOOPS   := $(wildcard ext/kernel/loops/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(foreach set,$(SETS),$(LOOPS:%.c=$(BUILD)/%.$(set).o))

# nodelete keeps the cache of codes alive between an application's connections.
$(LIBRARY): $(OBJECTS)
	$(CC) -shared -pthread -Wl,-z,nodelete $(CFLAGS) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

define LOOP_RULE
$$(BUILD)/%.$1.o: %.c
	@mkdir -p $$(@D)
	$$(CC) $$(COMPILE) -DKERNEL_SET=$1 -DKERNEL_$1 $$(FLAGS_$1) -ffp-contract=fast \
		$$(CPPFLAGS) $$(CFLAGS) -MMD -MP -c -o $$@ $$<
endef
$(foreach set,$(SETS),$(eval $(call LOOP_RULE,$(set))))

clean:
	rm -rf build vecsim.so

.PHONY: clean

-include $(OBJECTS:.o=.d)
