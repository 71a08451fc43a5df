#!/bin/sh
# Installs the Python and Node packages outside the checkout, as users would, and tests them, the
# static library and the examples that need no PyTorch. `make test-hosts` runs this.
set -eu
cd "$(dirname "$0")/../.."

cache=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The packages and better-sqlite3 are compiled as they are installed, and speed is not under test.
export CFLAGS=-O0 CXXFLAGS=-O0

# Usage: expect PATTERN COMMAND...
expect() {
    pattern=$1
    shift
    "$@" > "$work/output"
    if ! tr '\n' ' ' < "$work/output" | grep -qE "$pattern"; then
        cat "$work/output"
        echo "FAIL $*: expected $pattern"
        exit 1
    fi
    echo "ok   $*"
}

commit_sources() {
    mkdir "$work/source"
    cp -R .gitignore LICENSE Makefile package.json pyproject.toml bindings ext tools "$work/source"
    git -C "$work/source" init -q
    git -C "$work/source" add .
    git -C "$work/source" -c user.name=test -c user.email=test@localhost commit -qm sources
}

test_python() {
    cat test/hosts/requirements.txt examples/requirements/sentences.txt \
        examples/requirements/shards.txt examples/requirements/orms.txt > "$work/requirements.txt"
    tools/venv.sh "$cache/hosts-python" "$work/requirements.txt"
    python=$cache/hosts-python/bin/python
    "$python" -m pip install --quiet --target "$work/python" "git+file://$work/source"
    export PYTHONPATH="$work/python"
    "$python" -m pytest -q -p no:cacheprovider -o faulthandler_timeout=60 \
        test/hosts/test_python.py test/hosts/test_pretrained.py test/hosts/test_orms.py
    expect 'yet +[0-9.]+  where is my order' "$python" examples/sentences.py
    expect 'keywords: +[0-9.]+  error E204' "$python" examples/sentences.py 'what is "E204'
    expect 'agree.*Killing.*agree' "$python" examples/shards.py
}

# The programs of sqlite-vec's users, each of which runs on it and on vecsim.
test_frameworks() {
    tools/venv.sh "$cache/hosts-frameworks" test/hosts/frameworks.txt
    "$cache/hosts-frameworks/bin/python" -m pytest -q -p no:cacheprovider test/hosts/test_vec0.py
}

test_node() {
    if [ ! -d "$cache/hosts-node/node_modules/better-sqlite3" ]; then
        # Node's own headers, where it has them, save node-gyp a download.
        prefix=$(node -p 'path.resolve(process.execPath, "../..")')
        [ ! -d "$prefix/include/node" ] || export npm_config_nodedir="$prefix"
        npm install --loglevel=error --prefix "$cache/hosts-node" better-sqlite3@12.11.1
    fi
    tarball=$(cd "$work" && npm pack --silent ./source)
    npm install --loglevel=error --prefix "$work/node" "$work/$tarball"
    ln -s "$cache/hosts-node/node_modules/better-sqlite3" "$work/node/node_modules"
    cp test/hosts/node.test.mjs "$work/node"
    node --test --test-reporter=spec "$work/node/node.test.mjs"
}

test_bun() {
    [ -d "$cache/hosts-bun/node_modules/bun" ] ||
        npm install --loglevel=error --prefix "$cache/hosts-bun" bun@1.5.0
    cp test/hosts/bun.mjs "$work/node"
    expect '^v0.1.9 2 5 $' "$cache/hosts-bun/node_modules/.bin/bun" "$work/node/bun.mjs"
}

test_c_and_tcl() {
    expect '^ vecsim.o: (\w+ T sqlite3_vec(sim|sim_files)?_init ){3}$' nm -g --defined-only libvecsim.a
    cc -Iext examples/linked.c libvecsim.a -lsqlite3 -lm -pthread -o "$work/linked"
    expect '^0.987 Chase' "$work/linked"
    expect 'cat: dog .* tram bus' tclsh examples/words.tcl
}

test_c_and_tcl
commit_sources
test_python
test_frameworks
test_node
test_bun
