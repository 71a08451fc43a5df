#!/bin/sh
# Usage: unpack.sh ARCHITECTURE FOLDER PACKAGE...
# Unpacks Debian packages of another architecture into a new folder, and installs nothing.
set -eu
architecture=$1 folder=$2
shift 2

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
mkdir -p lists/partial root

foreign_apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$work" "$@"
}

foreign_apt update
foreign_apt download "$@"
for package in ./*.deb; do dpkg-deb --extract "$package" root; done
mkdir -p "$(dirname "$folder")"
mv root "$folder"
