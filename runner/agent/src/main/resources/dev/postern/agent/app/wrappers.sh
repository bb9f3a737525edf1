# shellcheck shell=sh
# What the programs that build and run Java share.

missing() {
  echo "$1 is not installed, or is not on PATH. Install it, or use a runtime that has it, such as java-21." >&2
  exit 127
}

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
command -v "$java" >/dev/null 2>&1 || missing "A JDK"

# A review is over before the optimising compiler would pay. Options that the project sets come later, and win.
compile_quickly() {
  export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m ${JAVA_TOOL_OPTIONS-}"
}

# Prints the JDK's feature release, such as 21.
jdk_release() {
  jdk=$(readlink -f "$(command -v "$java")")
  sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "${jdk%/bin/*}/release" 2>/dev/null | grep . || echo 0
}

# Puts the artifacts after $1, each as GROUP:NAME:VERSION, into the directory $1 with what they depend on,
# unless it is there. Maven fetches them, so that they come from the mirror.
fetch_jars() (
  [ ! -d "$1" ] || exit 0
  wanted=$1
  shift
  mkdir -p "${wanted%/*}" && draft=$(mktemp -d "$wanted.XXXXXX") && cd "$draft" || exit
  {
    echo '<project><modelVersion>4.0.0</modelVersion><groupId>dev.postern</groupId><artifactId>jars</artifactId><version>1</version><dependencies>'
    printf '%s\n' "$@" | sed 's|\(.*\):\(.*\):\(.*\)|<dependency><groupId>\1</groupId><artifactId>\2</artifactId><version>\3</version></dependency>|'
    echo '</dependencies></project>'
  } >pom.xml
  # With no Maven installed, the project's wrapper does it.
  command -v mvn >/dev/null 2>&1 || cd "$OLDPWD" || exit
  unset MAVEN_PROJECTBASEDIR MAVEN_CMD_LINE_ARGS
  if ! "$(dirname "$0")/postern-maven" -f "$draft/pom.xml" dependency:copy-dependencies -DoutputDirectory="$draft/jars" >"$draft/log" 2>&1; then
    cat "$draft/log" >&2
    exit 1
  fi
  [ -d "$wanted" ] || mv "$draft/jars" "$wanted" || exit
  rm -rf "$draft"
)

# Sets $wrapper to the nearest script named $1, if it can get the distribution that the file $2 names.
# The directory above the home holds the checkout, so the search ends there.
find_wrapper() {
  wrapper=
  top=$PWD
  while [ ! -f "$top/$1" ]; do
    top=${top%/*}
    [ -n "$top" ] && [ "$top" != "${HOME%/*}" ] || return 0
  done
  [ -f "$top/$2" ] || return 0
  wrapper=$top/$1
  if said=$(run_wrapper --version 2>&1 </dev/null); then return 0; fi
  echo "$1 could not get its distribution, so the installed one is used. It said:"
  printf '%s\n' "$said" | grep -v -e '^Picked up' -e '^[[:space:]]*at ' | tail -n 3
  wrapper=
}

# Git may have left a wrapper without its execute bit, or with Windows's line ends.
run_wrapper() {
  shell='sh'
  if command -v bash >/dev/null 2>&1; then shell=bash; fi
  "$shell" -c "$(tr -d '\r' <"$wrapper")" "$wrapper" "$@"
}

# Sets $largest to that of a build's archives which holds its dependencies.
find_largest() {
  largest=
  size=0
  for archive; do
    case ${archive##*/} in original-* | *-plain.?ar | *-sources.jar | *-javadoc.jar | *-tests.jar) continue ;; esac
    if [ -f "$archive" ] && [ "$(wc -c <"$archive")" -gt "$size" ]; then
      # shellcheck disable=SC2034
      largest=$archive
      size=$(wc -c <"$archive")
    fi
  done
}

# A file for each directory in which the application was built. It holds the build's command, and is as old as the build's end.
record_of() {
  echo "$HOME/.postern-builds/$(printf %s "$1" | cksum | tr ' ' -)"
}

# To be called with the script's own arguments, before the build runs.
record_build() {
  case " $* " in *" package "* | *" install "* | *[Jj]"ar "* | *[Ww]"ar "* | *" installDist "* | *" quarkusBuild "*) ;; *) return ;; esac
  build=$(printf '%s\n' "$0" "$@" | sed "s/'/'\\\\''/g; s/.*/'&'/" | tr '\n' ' ')
  trap '[ $? != 0 ] || { mkdir -p "$HOME/.postern-builds" && printf "%s\n" "$build" >"$(record_of "$PWD")"; }' EXIT
}

# A session restarts the application after an edit, and does not run setup again.
rebuild_if_edited() {
  top=$PWD
  until [ -f "$(record_of "$top")" ]; do
    top=${top%/*}
    case $top in "" | "${HOME%/*}") return 0 ;; esac
  done
  record=$(record_of "$top")
  # The whole checkout, since the application may depend on a module beside it.
  checkout=$top
  while [ -n "${checkout%/*}" ] && [ "${checkout%/*}" != "${HOME%/*}" ]; do checkout=${checkout%/*}; done
  [ -n "${checkout%/*}" ] || checkout=$top
  edited=$(find "$checkout" \( -name .git -o -name node_modules \) -prune -o -type f -newer "$record" \
    \( -path '*/src/main/*' -o -name pom.xml -o -name '*.gradle' -o -name '*.gradle.kts' \) -print | head -n 1)
  [ -z "$edited" ] || (cd "$top" && echo "A source file has changed since the build." && sh -c "$(cat "$record")")
}
