#!/bin/sh
# Usage: require.sh PACKAGE...
# Installs those of the Debian packages that are missing, asking before it uses sudo. On other
# systems it only names them.
set -eu

if ! command -v apt-get > /dev/null || ! command -v dpkg-query > /dev/null; then
    echo "This needs your system's equivalents of the Debian packages: $*" >&2
    exit 0
fi

for package; do
    shift
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2> /dev/null | grep -qx installed ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root=
if [ "$(id -u)" -ne 0 ]; then
    answer=n
    if [ -t 0 ] && command -v sudo > /dev/null; then
        printf 'Missing packages: %s\nInstall them with sudo apt-get? [y/N] ' "$*" >&2
        read -r answer || answer=n
    fi
    case $answer in
        [yY]*) as_root=sudo ;;
        *)
            echo "Run this as root, then try again: apt-get install $*" >&2
            exit 1
            ;;
    esac
fi

echo "Installing $*" >&2
$as_root apt-get update -qq || echo "Some package lists are stale; trying with them." >&2
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
