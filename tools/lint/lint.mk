# make lint and make format. Results for C are kept for each file, so a second run is quick.
# `make lint-c`, `lint-python`, `lint-shell`, `lint-tcl` and `lint-javascript` run one part.

files = $(shell find * -name build -prune -o -name node_modules -prune -o -name '*.$1' -print)
C_FILES      = $(call files,c) $(call files,h)
PYTHON_FILES = $(call files,py)
TCL_FILES    = $(call files,tcl) $(call files,test)

# tclint pins libraries that mypy also needs, so each has an environment of its own.
PYTHON_TOOLS := $(CACHE)/lint-python/bin
TCL_TOOLS    := $(CACHE)/lint-tcl/bin
ESLINT       := $(CACHE)/lint-javascript/node_modules/.bin/eslint

lint: lint-shell lint-tcl lint-python lint-javascript lint-c

lint-c:
	@$(REQUIRE) clang clang-format clang-tidy
	tools/lint/layers.sh
	@clang-format --dry-run --Werror $(C_FILES)
	@$(MAKE) $(QUIETLY) -k objects CC=gcc CFLAGS='-O2 -Werror' BUILD=build/lint/gcc
	@$(MAKE) $(QUIETLY) -k objects tidy CC=clang CFLAGS='-O0 -Werror' BUILD=build/lint/clang

objects: $(OBJECTS) $(C_TESTS:=.o)
tidy: $(patsubst %.c,$(BUILD)/%.tidy,$(SOURCES) $(LOOPS))

# The object stands for the headers that the file includes.
$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	clang-tidy --quiet $< -- $(COMPILE) $(CPPFLAGS) > $@ 2>&1 || { cat $@; exit 1; }
.SECONDARY: $(LOOPS:%.c=$(BUILD)/%.o)

lint-python: python-tools
	$(PYTHON_TOOLS)/ruff check --quiet
	$(PYTHON_TOOLS)/ruff format --quiet --diff $(PYTHON_FILES)
	$(PYTHON_TOOLS)/mypy $(filter-out test/%,$(PYTHON_FILES))

lint-shell:
	@tools/require.sh shellcheck
	shellcheck $(call files,sh) .ci/run examples/run

lint-tcl: tcl-tools
	@$(TCL_TOOLS)/tclint -c tools/lint/tclint.toml $(TCL_FILES)
	@$(TCL_TOOLS)/tclfmt -c tools/lint/tclint.toml --check $(TCL_FILES)

lint-javascript: $(ESLINT)
	NODE_PATH=$(CACHE)/lint-javascript/node_modules $(ESLINT) -c tools/lint/eslint.config.cjs .

format: python-tools tcl-tools
	@tools/require.sh clang-format
	@clang-format -i $(C_FILES)
	@$(PYTHON_TOOLS)/ruff format --quiet $(PYTHON_FILES)
	@$(TCL_TOOLS)/tclfmt -c tools/lint/tclint.toml --in-place $(TCL_FILES)

python-tools tcl-tools: %-tools:
	@tools/require.sh python3-venv
	@tools/venv.sh $(CACHE)/lint-$* tools/lint/requirements-$*.txt

$(ESLINT):
	@command -v npm > /dev/null || tools/require.sh npm
	npm install --silent --prefix $(CACHE)/lint-javascript eslint@9.9.1 globals@15.9.0

.PHONY: lint lint-c lint-python lint-shell lint-tcl lint-javascript format objects tidy \
	python-tools tcl-tools
