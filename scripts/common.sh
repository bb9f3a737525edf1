# shellcheck shell=bash
# What the scripts share. Tools that they install go in the cache, outside the checkout.
set -euo pipefail

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${POSTERN_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/postern-build}
# shellcheck disable=SC2034 # for the scripts that source this
version=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' "$checkout/pom.xml")
PATH=$PATH:$cache/bin:/usr/sbin

say() { printf 'postern: %s\n' "$*" >&2; }
die() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }

# Prints the home of a JDK 25, or fails.
find_jdk() {
  local home
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/* "$HOME"/.sdkman/candidates/java/* "$cache/jdk/lib/jvm"; do
    if [[ -x $home/bin/jlink ]] && grep -qs '^JAVA_VERSION="25' "$home/release"; then
      echo "$home"
      return
    fi
  done
  return 1
}

# conda_install PREFIX [OPTION...] PACKAGE...
conda_install() {
  has micromamba || die "micromamba is needed to install ${*: -1}; install either one, then try again"
  rm -rf "$1"
  micromamba create --yes --quiet --root-prefix "$cache/mamba" --override-channels --channel conda-forge --prefix "$@" >&2
}
