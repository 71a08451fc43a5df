#!/bin/sh
# Usage: unpack.sh ARCHITECTURE FOLDER PACKAGE...
# Unpacks Debian packages, of any architecture, into a new folder, and installs nothing.
set -eu
architecture=$1 folder=$2
shift 2

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
mkdir -p lists/partial root

private_apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State::Lists="$work/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$work" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

private_apt update
private_apt download "$@"
for package in ./*.deb; do dpkg-deb --extract "$package" root; done
mkdir -p "$(dirname "$folder")"
mv root "$folder"
