# shellcheck shell=bash disable=SC2034
# What the build scripts share. Each sets $dist to this folder and then sources this file.

: "${dist:?is set by the script}"

die() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  exit 1
}

version=$(sed -n '/<parent>/,/<\/parent>/s|.*<version>\(.*\)</version>|\1|p' "$dist/pom.xml")
plain_archive=$dist/target/ebb-$version.tar.gz
linux_archive=$dist/target/ebb-$version-linux-$(uname -m).tar.gz

work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
