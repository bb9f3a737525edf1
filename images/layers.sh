# shellcheck shell=bash
# Makes images out of Debian's and conda-forge's packages, a layer at a time. An image is a directory
# in the OCI layout, and each function that makes one prints its path.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"
cd "$checkout" || exit

((EUID == 0)) || die "building images needs root"
shopt -s inherit_errexit
umask 022
scripts/tools images
mkdir -p "$cache/layers" target/images
work=$(mktemp -d "$checkout/target/image-work.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT

registry=registry.example/postern

# add_layer NAME:TAG PARENT CONFIG DIRECTORY: PARENT is empty for a first layer.
add_layer() {
  e2e/testbed/cluster build-image --from "$2" --config "$3" "$registry/$1" "$4"
}

# cached FUNCTION NAME PARENT ARGUMENT...: calls the function with the rest, unless its last image of
# that name came from the same code, parent and arguments.
cached() {
  local record=$cache/layers/$2 key image
  key=$({
    declare -f "$1" trim
    printf '%s\n' "$@"
    [[ -z $3 ]] || cat "$3/index.json"
  } | sha256sum)
  if [[ ! -f $record || $(head -n 1 "$record") != "$key" || ! -d $(tail -n 1 "$record") ]]; then
    say "building the layer $2"
    image=$("$@")
    printf '%s\n' "$key" "$image" >"$record"
    rm -rf --one-file-system "${work:?}/$2"
  fi
  tail -n 1 "$record"
}

# debian_layer NAME '' PACKAGES
debian_layer() {
  local sources=()
  if grep -qs bookworm /etc/apt/sources.list.d/debian.sources; then sources=(/etc/apt/sources.list.d/debian.sources); fi
  # shellcheck disable=SC2016 # mmdebstrap gives its hooks the root directory as $1
  unshare --mount mmdebstrap --quiet --mode=root --variant=essential --include="$3" \
    --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-include=/usr/share/doc/*/copyright' \
    --customize-hook='echo postern:x:10001:10001::/tmp:/bin/sh >>"$1/etc/passwd"; echo postern:x:10001: >>"$1/etc/group"' \
    --customize-hook='find "$1" -xdev -type f -perm /6000 -exec chmod ug-s {} +' \
    --customize-hook='rm -f "$1/etc/resolv.conf" "$1/etc/hostname"' \
    bookworm "$work/$1" "${sources[@]}" >&2
  add_layer "$1:1" '' '{"User": "10001:10001",
    "Env": ["PATH=/opt/postern/bin:/opt/runtime/bin:/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8"]}' "$work/$1"
}

# base NAME: Debian with the packages in images/NAME.packages.
base() {
  cached debian_layer "base-$1" '' "$(grep -v '^#' "images/$1.packages" | paste -sd,)"
}

# trim PREFIX: removes what no build or program reads.
trim() {
  local record
  # SBOMs and scanners need the list of packages. It moves, so that no tool takes the prefix for a conda environment.
  mkdir -p "$1/share/conda-meta"
  for record in "$1"/conda-meta/*.json; do
    jq '{name, version, build, build_number, subdir, license, sha256, depends, channel: "conda-forge"}' "$record" \
      >"$1/share/conda-meta/${record##*/}"
  done
  rm -rf "$1"/{conda-meta,man,share/{doc,man,gir-1.0,locale},lib/jvm/lib/src.zip,go/{api,test}}
}

# conda_layer NAME PARENT PREFIX [OPTION...] PACKAGE...
conda_layer() {
  conda_install "$work/$1$3" --relocate-prefix "$3" "${@:4}"
  trim "$work/$1$3"
  add_layer "$1:1" "$2" '{}' "$work/$1"
}

# finish NAME PARENT CONFIG: adds the files in $work/NAME, if any, and links the image as target/images/NAME.
finish() {
  local image
  mkdir -p "$work/$1"
  image=$(add_layer "$1:$version" "$2" "$3" "$work/$1")
  ln -sfn "$image" "target/images/$1"
  say "built $registry/$1:$version"
}
